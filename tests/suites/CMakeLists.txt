add_cmocka_test(scenarios SOURCES test_scenarios.c LIBRARIES test-support)
add_cmocka_test(apple-counts SOURCES test_apple_counts.c LIBRARIES test-support)
add_cmocka_test(suites SOURCES test_suites.c ../run/runs.c LIBRARIES test-support)
add_cmocka_test(sites-suite SOURCES test_sites_suite.c ../run/runs.c LIBRARIES test-support)

foreach(fault careless tearing)
  add_library(${fault}-plugin MODULE ${fault}_plugin.c)
  set_target_properties(${fault}-plugin PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_include_directories(${fault}-plugin PRIVATE ${PROJECT_BINARY_DIR}/include)
  add_dependencies(test-suites ${fault}-plugin)
endforeach()
add_dependencies(test-sites-suite careless-plugin)

# A folder finds the headers of those below it, and no others.
set(compile_in_harness ${CMAKE_C_COMPILER} -fsyntax-only -x c /dev/null
    "-I$<JOIN:$<TARGET_PROPERTY:bench-harness,INCLUDE_DIRECTORIES>,$<SEMICOLON>-I>" -include)
add_test(NAME use-downwards COMMAND ${compile_in_harness} contenders/contender.h COMMAND_EXPAND_LISTS)
add_test(NAME use-upwards COMMAND ${compile_in_harness} suites/suites.h COMMAND_EXPAND_LISTS)
set_tests_properties(use-upwards PROPERTIES PASS_REGULAR_EXPRESSION "suites.h(: No such file|' file not found)")
