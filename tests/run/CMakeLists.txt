add_cmocka_test(run SOURCES test_run.c runs.c LIBRARIES test-support)
add_cmocka_test(run-failures SOURCES test_failures.c runs.c LIBRARIES test-support)
add_cmocka_test(run-parts SOURCES test_parts.c LIBRARIES test-support)
target_compile_definitions(test-run PRIVATE SANITIZED=$<BOOL:${DISPATCHBENCH_SANITIZE}>)

# As a user would build them: against the headers beside the program, and linked with nothing.
add_library(example-plugin MODULE ${PROJECT_SOURCE_DIR}/examples/plugin.c)
add_library(faulty-plugin MODULE faulty_plugin.c)
foreach(plugin example-plugin faulty-plugin)
  set_target_properties(${plugin} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_include_directories(${plugin} PRIVATE ${PROJECT_BINARY_DIR}/include)
endforeach()
add_dependencies(test-run example-plugin)
add_dependencies(test-run-failures faulty-plugin)
