add_cmocka_test(import SOURCES test_import.c support.c LIBRARIES test-support)
add_cmocka_test(macho SOURCES test_macho.c fuzz_macho.c support.c LIBRARIES test-support)

if(DISPATCHBENCH_FUZZ)
  # The reader is compiled again here, with the coverage that guides the fuzzer.
  set(reader binary.c exports.c link.c load_order.c macho.c pointers.c)
  list(TRANSFORM reader PREPEND ${PROJECT_SOURCE_DIR}/bench/macho/)
  add_executable(fuzz-macho fuzz_macho.c ${reader})
  set_target_properties(fuzz-macho PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_compile_options(fuzz-macho PRIVATE -fsanitize=fuzzer)
  target_link_options(fuzz-macho PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz-macho PRIVATE bench)
endif()
