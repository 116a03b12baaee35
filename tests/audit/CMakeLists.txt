add_cmocka_test(audit-findings SOURCES test_findings.c LIBRARIES test-support)
add_cmocka_test(audit-random SOURCES test_random.c LIBRARIES test-support)
add_cmocka_test(audit-cost SOURCES test_cost.c LIBRARIES test-support)
