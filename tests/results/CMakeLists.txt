add_cmocka_test(statistics SOURCES test_statistics.c LIBRARIES test-support)
add_cmocka_test(result-file SOURCES test_result_file.c LIBRARIES test-support)
add_cmocka_test(merge SOURCES test_merge.c LIBRARIES test-support)
add_cmocka_test(hosts SOURCES test_hosts.c LIBRARIES test-support LABELS system)
