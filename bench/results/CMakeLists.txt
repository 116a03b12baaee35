pkg_check_modules(GSL REQUIRED IMPORTED_TARGET GLOBAL gsl)

add_bench_folder(USES support LIBRARIES PkgConfig::GSL)
