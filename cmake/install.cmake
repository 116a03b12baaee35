include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The library, with its headers and the files that let other projects find it.

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/dispatchbench)
install(TARGETS dispatchbench-core EXPORT dispatchbench INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY dispatch/include/ attach/include/ TYPE INCLUDE)
install(EXPORT dispatchbench NAMESPACE dispatchbench:: FILE dispatchbench-config.cmake
        DESTINATION ${package_folder})
write_basic_package_version_file(dispatchbench-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/dispatchbench-config-version.cmake DESTINATION ${package_folder})

# Every path between installed files is relative, so the tree works wherever it is put.
file(RELATIVE_PATH libraries_to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/dispatchbench.pc.in dispatchbench.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/dispatchbench.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(NOT DISPATCHBENCH_PROGRAM)
  return()
endif()

# The program finds its helpers and data beside itself, so they share a folder, and bin/ gets a link.

set(program_folder ${CMAKE_INSTALL_LIBDIR}/dispatchbench)

function(install_programs_of source_folder)
  get_directory_property(targets DIRECTORY ${source_folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type MATCHES "EXECUTABLE|SHARED_LIBRARY|MODULE_LIBRARY")
      set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/..")
      install(TARGETS ${target} DESTINATION ${program_folder})
    endif()
  endforeach()
  get_directory_property(children DIRECTORY ${source_folder} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    install_programs_of(${child})
  endforeach()
endfunction()

function(install_link name target folder)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links/${folder})
  file(CREATE_LINK ${target} ${PROJECT_BINARY_DIR}/links/${folder}/${name} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/links/${folder}/${name} DESTINATION ${folder})
endfunction()

install_programs_of(${PROJECT_SOURCE_DIR}/bench)
install(DIRECTORY workloads DESTINATION ${program_folder})
install(DIRECTORY bench/export/carried/ DESTINATION ${program_folder}/export/program)
install(DIRECTORY dispatch attach DESTINATION ${program_folder}/export/library FILES_MATCHING PATTERN *.[ch])
install(FILES LICENSE DESTINATION ${program_folder}/export/library)
file(RELATIVE_PATH programs_to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
install_link(dispatchbench ${programs_to_libraries}/dispatchbench/dispatchbench ${CMAKE_INSTALL_BINDIR})
install_link(dispatchbench ../../${libraries_to_headers}/dispatchbench ${program_folder}/include)

install(FILES docs/dispatchbench.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES README.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs examples TYPE DOC PATTERN dispatchbench.1 EXCLUDE)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/debian.cmake)
endif()
