add_library(dispatchbench-dispatch OBJECT
  arena.c class_tree.c heap.c initialize.c messaging.c method_lists.c name_set.c observer.c pointer_array.c
  pointer_map.c readers.c reclaim.c runtime_state.c selectors.c site_entries.c sites.c status.c
  strategies.c traits.c
  strategies/tuned.c
  strategies/linear.c
  strategies/binary.c
  strategies/global_cache.c
  strategies/merged_table.c
  strategies/row_displacement.c
  strategies/objc4.c)
target_include_directories(dispatchbench-dispatch PUBLIC include .)
target_compile_definitions(dispatchbench-dispatch PUBLIC _GNU_SOURCE DB_BUILT_IN)
target_compile_options(dispatchbench-dispatch PUBLIC -fno-semantic-interposition -fno-plt)
