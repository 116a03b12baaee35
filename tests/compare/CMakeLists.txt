add_cmocka_test(compare SOURCES test_compare.c LIBRARIES test-support)
