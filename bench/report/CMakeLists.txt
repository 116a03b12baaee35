add_bench_folder(USES suites results)

# html.c includes the page's style and script as lists of bytes, ended by a zero.
foreach(asset report.css report.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS formats/${asset})
  file(READ formats/${asset} digits HEX)
  string(REGEX REPLACE ".." "0x\\0," bytes "${digits}")
  file(CONFIGURE OUTPUT embedded/${asset}.inc CONTENT "${bytes}0\n")
endforeach()
target_include_directories(bench-report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
