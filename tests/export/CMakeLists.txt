add_cmocka_test(export SOURCES test_export.c support.c LIBRARIES test-support LABELS system)
add_cmocka_test(export-apple SOURCES test_apple.c support.c LIBRARIES test-support LABELS system)
