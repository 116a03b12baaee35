add_cmocka_test(spool SOURCES test_spool.c LIBRARIES test-support)
add_cmocka_test(record SOURCES test_record.c LIBRARIES test-support LABELS system)
