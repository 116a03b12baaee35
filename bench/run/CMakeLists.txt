pkg_check_modules(BENCHMARK REQUIRED IMPORTED_TARGET GLOBAL benchmark)

target_sources(bench PRIVATE
  arguments.c catalog.c checks.c command_list.c command_run.c context.c field.c launch/launch.c output.c plan.c
  plugin.c process.c progress.c protocol.c rounds.c run.c timer.cc worker/job.c)
target_link_libraries(bench PRIVATE PkgConfig::BENCHMARK ${CMAKE_DL_LIBS})

# Symbols are bound at start-up, so that no binding falls inside a measurement.
add_executable(dispatchbench-worker worker/main.c worker/malloc_server.c)
target_link_libraries(dispatchbench-worker PRIVATE bench)
target_link_options(dispatchbench-worker PRIVATE LINKER:--as-needed LINKER:-z,now)

add_executable(dispatchbench-launch launch/program.c worker/malloc_server.c)
target_include_directories(dispatchbench-launch PRIVATE ..)
target_compile_definitions(dispatchbench-launch PRIVATE _GNU_SOURCE)
target_link_libraries(dispatchbench-launch PRIVATE dispatchbench-core ${CMAKE_DL_LIBS})

add_library(dispatchbench-launch-ballast MODULE launch/ballast.c)
set_target_properties(dispatchbench-launch-ballast PROPERTIES PREFIX "")
target_include_directories(dispatchbench-launch-ballast PRIVATE ${PROJECT_SOURCE_DIR}/dispatch/include)

add_dependencies(dispatchbench dispatchbench-worker dispatchbench-launch dispatchbench-launch-ballast)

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
configure_file(build_settings.h.in ${PROJECT_BINARY_DIR}/generated/run/build_settings.h @ONLY ESCAPE_QUOTES)
target_include_directories(bench PRIVATE ${PROJECT_BINARY_DIR}/generated)
