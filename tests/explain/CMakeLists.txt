add_library(explain-faulty-plugin MODULE faulty_strategy.c)
target_link_libraries(explain-faulty-plugin PRIVATE dispatchbench-core)

add_cmocka_test(explain SOURCES test_explain.c LIBRARIES test-support)
add_cmocka_test(check SOURCES test_check.c faulty_strategy.c LIBRARIES test-support)
foreach(test test-explain test-check)
  target_compile_definitions(${test} PRIVATE FAULTY_PLUGIN="$<TARGET_FILE:explain-faulty-plugin>")
  add_dependencies(${test} explain-faulty-plugin)
endforeach()

add_cmocka_test(against-gcc SOURCES test_against_gcc.c LIBRARIES test-support)
