pkg_check_modules(GSL REQUIRED IMPORTED_TARGET GLOBAL gsl)

target_sources(bench PRIVATE format.c read.c result.c statistics.c write.c merge.c)
target_link_libraries(bench PRIVATE PkgConfig::GSL)
