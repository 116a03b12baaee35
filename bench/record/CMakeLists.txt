add_bench_folder(USES workload EXCEPT preload/)

# Preloaded into other people's programs, which have no sanitizer's runtime. Their exceptions pass through it.
add_library(dispatchbench-record MODULE preload/hooks.c preload/journal.c preload/processes.c preload/sends.c)
target_include_directories(dispatchbench-record PRIVATE ${PROJECT_SOURCE_DIR}/bench)
target_compile_definitions(dispatchbench-record PRIVATE _GNU_SOURCE)
target_compile_options(dispatchbench-record PRIVATE -fvisibility=hidden -fexceptions -fno-sanitize=all)
target_link_options(dispatchbench-record PRIVATE -fno-sanitize=all)
target_link_libraries(dispatchbench-record PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(dispatchbench dispatchbench-record)
