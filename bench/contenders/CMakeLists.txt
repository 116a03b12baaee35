# The limits are reached like every other contender: through a pointer into a shared library.
add_library(dispatchbench-limits SHARED limit_entries.c)
target_include_directories(dispatchbench-limits PRIVATE ${PROJECT_SOURCE_DIR}/dispatch/include)

add_bench_folder(USES workload results LIBRARIES dispatchbench-core dispatchbench-limits EXCEPT limit_entries)

# A plug-in is compiled as the built-in strategies are, against a copy of the headers beside the program.
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/dispatch/include/dispatchbench/*.h
     ${PROJECT_SOURCE_DIR}/attach/include/dispatchbench/*.h)
foreach(header ${headers})
  cmake_path(GET header FILENAME name)
  configure_file(${header} ${PROJECT_BINARY_DIR}/include/dispatchbench/${name} COPYONLY)
endforeach()

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
get_target_property(options dispatchbench-dispatch COMPILE_OPTIONS)
list(FILTER options EXCLUDE REGEX "^-W[^,]*$")
string(JOIN " " strategy_flags ${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${build_type}} -std=gnu${CMAKE_C_STANDARD} -fPIC ${options})
string(REGEX REPLACE " -Werror[^ ]*" "" strategy_flags " ${strategy_flags}")
string(STRIP "${strategy_flags}" strategy_flags)
configure_file(build_settings.h.in ${PROJECT_BINARY_DIR}/generated/contenders/build_settings.h @ONLY ESCAPE_QUOTES)
target_include_directories(bench-contenders PUBLIC ${PROJECT_BINARY_DIR}/generated)
