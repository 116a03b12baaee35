add_bench_folder(USES report runner EXCEPT carried/)

# What an exported folder carries as it is. cmake/install.cmake puts copies where these links are.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/export/library)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/carried ${PROJECT_BINARY_DIR}/export/program SYMBOLIC)
foreach(part dispatch attach LICENSE)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${part} ${PROJECT_BINARY_DIR}/export/library/${part} SYMBOLIC)
endforeach()

# Compiled here only for the warnings and for clang-tidy.
if(DISPATCHBENCH_TESTS)
  file(GLOB carried CONFIGURE_DEPENDS carried/*.c)
  add_library(export-carried OBJECT ${carried})
  target_compile_definitions(export-carried PRIVATE _GNU_SOURCE)
  target_link_libraries(export-carried PRIVATE dispatchbench-core)
endif()
