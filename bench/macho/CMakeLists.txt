pkg_check_modules(PLIST REQUIRED IMPORTED_TARGET GLOBAL libplist-2.0)

add_bench_folder(USES workload LIBRARIES PkgConfig::PLIST)
