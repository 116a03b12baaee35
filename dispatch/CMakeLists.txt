add_library(dispatchbench-core INTERFACE)
add_library(dispatchbench::dispatchbench ALIAS dispatchbench-core)
target_include_directories(dispatchbench-core INTERFACE include ../attach/include)
