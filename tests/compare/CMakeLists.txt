add_cmocka_test(compare SOURCES test_compare.c LIBRARIES test-support)
add_cmocka_test(stopping SOURCES test_stopping.c LIBRARIES test-support)
add_cmocka_test(versus SOURCES test_versus.c ../run/runs.c LIBRARIES test-support)
add_dependencies(test-versus example-plugin)

# Valgrind cannot run a program that has a sanitizer.
if(NOT DISPATCHBENCH_SANITIZE)
  add_cmocka_test(simulate SOURCES test_simulate.c ../run/runs.c LIBRARIES test-support LABELS system)
endif()
