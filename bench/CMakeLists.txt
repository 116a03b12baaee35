pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET GLOBAL glib-2.0)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET GLOBAL zlib)

# Everything but main(), so that tests can link it. Each folder adds its own sources and libraries.
add_library(bench STATIC)
target_include_directories(bench PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(bench PUBLIC _GNU_SOURCE DISPATCHBENCH_VERSION="${PROJECT_VERSION}")
target_link_libraries(bench PUBLIC dispatchbench-core PkgConfig::GLIB PkgConfig::JANSSON PkgConfig::ZLIB m)

# The program finds its helpers and data beside itself, in the build tree and once installed.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(dispatchbench main.c)
target_link_libraries(dispatchbench PRIVATE bench)

foreach(folder support workload import record audit explain results compare report contenders suites run)
  add_subdirectory(${folder})
endforeach()
