pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# One cmocka program. It is built beside dispatchbench, so that it finds the same bundled files.
function(add_cmocka_test name)
  cmake_parse_arguments(TEST "" "" "SOURCES;LIBRARIES;LABELS" ${ARGN})
  add_executable(test-${name} ${TEST_SOURCES})
  set_target_properties(test-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_include_directories(test-${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(test-${name} PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
  target_link_libraries(test-${name} PRIVATE PkgConfig::CMOCKA ${TEST_LIBRARIES})
  add_test(NAME ${name} COMMAND test-${name})
  set_tests_properties(${name} PROPERTIES LABELS "${TEST_LABELS}" TIMEOUT 600
                                          ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache)
endfunction()

add_subdirectory(core)
if(DISPATCHBENCH_PROGRAM)
  foreach(folder support workload import record export audit explain results compare report contenders suites run install)
    add_subdirectory(${folder})
  endforeach()
endif()
