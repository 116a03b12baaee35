# A user's project. It finds the installed library, or builds it from DISPATCHBENCH_SOURCE.
cmake_minimum_required(VERSION 3.22)
project(consumer C)

if(DISPATCHBENCH_SOURCE)
  add_subdirectory(${DISPATCHBENCH_SOURCE} dispatchbench)
else()
  find_package(dispatchbench 0.1 REQUIRED)
endif()

add_executable(consumer consumer.c)
target_link_libraries(consumer PRIVATE dispatchbench::dispatchbench)
