add_cmocka_test(scenarios SOURCES test_scenarios.c LIBRARIES test-support)
add_cmocka_test(suites SOURCES test_suites.c ../run/runs.c LIBRARIES test-support)

add_library(careless-plugin MODULE careless_plugin.c)
set_target_properties(careless-plugin PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(careless-plugin PRIVATE ${PROJECT_BINARY_DIR}/include)
add_dependencies(test-suites careless-plugin)
