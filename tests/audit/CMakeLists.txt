add_cmocka_test(audit-findings SOURCES test_findings.c LIBRARIES test-support)
