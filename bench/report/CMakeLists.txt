target_sources(bench PRIVATE command.c folder.c machine.c pool.c publish.c report.c
  content/about.c content/audit.c content/cells.c content/charts.c content/findings.c content/heat.c
  content/outline.c content/summary.c content/tables.c content/trends.c content/words.c
  formats/document.c formats/escape.c formats/exports.c formats/html.c formats/markdown.c formats/terminal.c
  plots/frame.c plots/gnuplot.c plots/look.c plots/scale.c plots/script.c plots/svg.c)

# html.c includes the page's style and script as lists of bytes, ended by a zero.
foreach(asset report.css report.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS formats/${asset})
  file(READ formats/${asset} digits HEX)
  string(REGEX REPLACE ".." "0x\\0," bytes "${digits}")
  file(CONFIGURE OUTPUT embedded/${asset}.inc CONTENT "${bytes}0\n")
endforeach()
target_include_directories(bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
