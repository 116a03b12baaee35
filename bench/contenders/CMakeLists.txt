target_sources(bench PRIVATE bodies.c images.c limit_stages.c packed_names.c strategy_stage.c)

# The limits are reached like every other contender: through a pointer into a shared library.
add_library(dispatchbench-limits SHARED limit_entries.c)
target_include_directories(dispatchbench-limits PRIVATE ${PROJECT_SOURCE_DIR}/dispatch/include)
target_link_libraries(bench PUBLIC dispatchbench-limits)

target_sources(bench PRIVATE real_modules.c real_runtime.c)
target_link_libraries(bench PUBLIC ${CMAKE_DL_LIBS})
