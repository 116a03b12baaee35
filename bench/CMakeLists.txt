pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET GLOBAL glib-2.0)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)

# The program finds its helpers and data beside itself, in the build tree and once installed.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Makes the library bench-FOLDER from the calling folder's sources, EXCEPT those with that prefix. Its include
# path has a link to the folder itself and to those that it USES, so no other folder's header can be found.
# A folder may use only those that come before it in the list below, and never a command's.
function(add_bench_folder)
  cmake_parse_arguments(FOLDER "" "EXCEPT" "USES;LIBRARIES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c *.cc)
  if(FOLDER_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "^${FOLDER_EXCEPT}")
  endif()
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)
  set(visible ${CMAKE_CURRENT_BINARY_DIR}/visible)
  file(MAKE_DIRECTORY ${visible})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${visible}/${name} SYMBOLIC)
  add_library(bench-${name} STATIC ${sources})
  target_include_directories(bench-${name} PUBLIC ${visible})
  target_compile_options(bench-${name} PRIVATE $<$<COMPILE_LANGUAGE:C>:-Werror=implicit-function-declaration>)
  target_link_libraries(bench-${name} PUBLIC ${FOLDER_LIBRARIES})
  foreach(used IN LISTS FOLDER_USES)
    if(NOT TARGET bench-${used} OR used IN_LIST commands)
      message(FATAL_ERROR "bench/${name} may not use bench/${used}; see docs/developing.md")
    endif()
    target_link_libraries(bench-${name} PUBLIC bench-${used})
  endforeach()
  target_link_libraries(bench INTERFACE bench-${name})
endfunction()

# Every folder, for main() and the tests.
add_library(bench INTERFACE)
add_executable(dispatchbench main.c)
target_link_libraries(dispatchbench PRIVATE bench)

set(commands audit compare explain export import list merge record report_command run versus)
foreach(folder support workload macho results contenders harness sites suites runner report comparison worker ${commands})
  add_subdirectory(${folder})
endforeach()
