add_bench_folder(USES suites results)

# html.c includes the page's style and scripts as lists of bytes.
foreach(asset page.css page.js page_plots.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS formats/${asset})
  file(READ formats/${asset} digits HEX)
  string(REGEX REPLACE ".." "0x\\0," bytes "${digits}")
  file(CONFIGURE OUTPUT embedded/${asset}.inc CONTENT "${bytes}\n")
endforeach()
target_include_directories(bench-report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
