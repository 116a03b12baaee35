add_library(test-report-support STATIC samples.c)
target_link_libraries(test-report-support PUBLIC test-support)

add_cmocka_test(report-content SOURCES test_content.c LIBRARIES test-report-support)
add_cmocka_test(report-files SOURCES test_files.c LIBRARIES test-report-support)
add_cmocka_test(report-folders SOURCES test_folders.c LIBRARIES test-report-support)
add_cmocka_test(report-browser SOURCES test_browser.c browser.c LIBRARIES test-report-support LABELS system)
add_cmocka_test(report-readers SOURCES test_readers.c LIBRARIES test-report-support LABELS system)
