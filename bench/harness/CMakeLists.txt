pkg_check_modules(BENCHMARK REQUIRED IMPORTED_TARGET GLOBAL benchmark)

add_bench_folder(USES contenders LIBRARIES PkgConfig::BENCHMARK)
