add_library(test-support STATIC program.c)
target_include_directories(test-support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test-support PUBLIC bench PkgConfig::CMOCKA)
add_dependencies(test-support dispatchbench)

add_cmocka_test(command-line SOURCES test_command_line.c LIBRARIES test-support)
add_cmocka_test(file-output SOURCES test_file_output.c LIBRARIES test-support)
add_cmocka_test(private-paths SOURCES test_private_paths.c LIBRARIES test-support)
