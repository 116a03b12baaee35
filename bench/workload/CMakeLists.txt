pkg_check_modules(YAJL REQUIRED IMPORTED_TARGET GLOBAL yajl)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET GLOBAL libzstd)

add_bench_folder(USES support LIBRARIES PkgConfig::YAJL PkgConfig::ZSTD)

foreach(file family.json textedit.json.gz autogsdoc.json.gz gnumail.json.gz steptalk.json.gz)
  configure_file(${PROJECT_SOURCE_DIR}/workloads/${file} ${PROJECT_BINARY_DIR}/workloads/${file} COPYONLY)
endforeach()
