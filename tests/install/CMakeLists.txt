# A sanitizer's build is not one to install: other programs cannot link its library as it is.
if(NOT DISPATCHBENCH_SANITIZE)
  add_cmocka_test(install SOURCES test_install.c LIBRARIES test-support LABELS system)
  target_compile_definitions(test-install PRIVATE BUILD_FOLDER="${PROJECT_BINARY_DIR}")
endif()
