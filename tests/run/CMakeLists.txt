add_cmocka_test(run SOURCES test_run.c runs.c LIBRARIES test-support)
add_cmocka_test(run-failures SOURCES test_failures.c runs.c LIBRARIES test-support)
add_cmocka_test(sweeps SOURCES test_sweeps.c runs.c LIBRARIES test-support)
add_cmocka_test(run-parts SOURCES test_parts.c LIBRARIES test-support)
string(REPLACE "," " " sanitizers "${DISPATCHBENCH_SANITIZE}")
target_compile_definitions(test-run PRIVATE "SANITIZED=$<BOOL:${sanitizers}>")

# As a user would build them: against the headers beside the program, and linked with nothing.
add_library(example-plugin MODULE ${PROJECT_SOURCE_DIR}/examples/plugin.c)
add_library(faulty-plugin MODULE faulty_plugin.c)
add_library(stand-in-allocator MODULE stand_in_allocator.c)
foreach(plugin example-plugin faulty-plugin stand-in-allocator)
  set_target_properties(${plugin} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_include_directories(${plugin} PRIVATE ${PROJECT_BINARY_DIR}/include)
endforeach()
add_dependencies(test-run example-plugin stand-in-allocator)
add_dependencies(test-run-failures faulty-plugin)

# Built only so that the compilers and clang-tidy check it; the tests have `run` compile it.
add_library(evicting-example OBJECT ${PROJECT_SOURCE_DIR}/examples/evicting.c)
target_include_directories(evicting-example PRIVATE ${PROJECT_BINARY_DIR}/include)
