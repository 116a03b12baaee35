add_cmocka_test(real-runtimes SOURCES test_real_runtimes.c LIBRARIES test-support)
add_cmocka_test(rivals SOURCES test_rivals.c LIBRARIES dispatchbench-core PkgConfig::GLIB LABELS threads)
