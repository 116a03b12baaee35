# Symbols are bound at start-up, so that no binding falls inside a measurement.
add_executable(dispatchbench-worker main.c)
target_link_libraries(dispatchbench-worker PRIVATE bench-runner)
target_link_options(dispatchbench-worker PRIVATE LINKER:--as-needed LINKER:-z,now)
add_dependencies(dispatchbench dispatchbench-worker)
