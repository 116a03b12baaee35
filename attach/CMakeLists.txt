add_library(dispatchbench-attach OBJECT
  associations.c attach_lists.c categories.c class_table.c image.c introspection.c load_methods.c loader.c
  mutation.c objects.c realize.c runtime.c small_list_linker.c unattached.c)
target_include_directories(dispatchbench-attach PRIVATE include)
target_link_libraries(dispatchbench-attach PRIVATE dispatchbench-dispatch)

# Shared, like the real runtimes and plug-ins, so that all are called on equal terms.
add_library(dispatchbench-core SHARED
  $<TARGET_OBJECTS:dispatchbench-dispatch> $<TARGET_OBJECTS:dispatchbench-attach>)
add_library(dispatchbench::dispatchbench ALIAS dispatchbench-core)
set_target_properties(dispatchbench-core PROPERTIES
  OUTPUT_NAME dispatchbench EXPORT_NAME dispatchbench SOVERSION 0
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(dispatchbench-core INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/dispatch/include>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/attach/include>)
target_compile_features(dispatchbench-core INTERFACE c_std_11)
# It is never unloaded, because each thread that has sent a message calls it when it exits.
target_link_options(dispatchbench-core PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,now LINKER:-z,nodelete)
target_link_libraries(dispatchbench-core PRIVATE Threads::Threads)
