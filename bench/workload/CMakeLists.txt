pkg_check_modules(YAJL REQUIRED IMPORTED_TARGET GLOBAL yajl)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET GLOBAL libzstd)

target_sources(bench PRIVATE builder.c describe.c digest.c infer.c log.c made_up_app.c made_up_names.c
               made_up_trace.c memory.c open.c prepare.c random.c reader.c resolver.c sends.c tokens.c
               validate.c writer.c)
target_link_libraries(bench PUBLIC PkgConfig::YAJL PkgConfig::ZSTD)

foreach(file family.json textedit.json.gz)
  configure_file(${PROJECT_SOURCE_DIR}/workloads/${file} ${PROJECT_BINARY_DIR}/workloads/${file} COPYONLY)
endforeach()
