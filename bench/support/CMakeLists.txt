pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET GLOBAL zlib)

add_bench_folder(LIBRARIES PkgConfig::GLIB PkgConfig::JANSSON PkgConfig::ZLIB m ${CMAKE_DL_LIBS})
target_compile_definitions(bench-support PUBLIC _GNU_SOURCE DISPATCHBENCH_VERSION="${PROJECT_VERSION}")
