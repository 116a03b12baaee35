add_bench_folder(USES sites EXCEPT launch/)

add_executable(dispatchbench-launch launch/program.c ../support/active_allocator.c)
target_include_directories(dispatchbench-launch PRIVATE ..)
target_compile_definitions(dispatchbench-launch PRIVATE _GNU_SOURCE)
target_link_libraries(dispatchbench-launch PRIVATE dispatchbench-core ${CMAKE_DL_LIBS})

add_library(dispatchbench-launch-ballast MODULE launch/ballast.c)
set_target_properties(dispatchbench-launch-ballast PROPERTIES PREFIX "")
target_include_directories(dispatchbench-launch-ballast PRIVATE ${PROJECT_SOURCE_DIR}/dispatch/include)

add_dependencies(dispatchbench dispatchbench-launch dispatchbench-launch-ballast)
