target_sources(bench PRIVATE
  about.c audit.c cells.c charts.c command.c document.c escape.c exports.c findings.c folder.c frame.c gnuplot.c
  heat.c html.c look.c machine.c markdown.c outline.c pool.c publish.c report.c scale.c script.c summary.c svg.c
  tables.c terminal.c trends.c words.c)

# html.c includes the page's style and script as lists of bytes, ended by a zero.
foreach(asset report.css report.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${asset})
  file(READ ${asset} digits HEX)
  string(REGEX REPLACE ".." "0x\\0," bytes "${digits}")
  file(CONFIGURE OUTPUT embedded/${asset}.inc CONTENT "${bytes}0\n")
endforeach()
target_include_directories(bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
