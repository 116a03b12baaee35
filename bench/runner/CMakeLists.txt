add_bench_folder(USES suites results)

# The commit goes in a file beside the program, so that a new one does not relink everything.
if(EXISTS ${PROJECT_SOURCE_DIR}/.git)
  add_custom_target(
    commit-file
    COMMAND sh -c "git describe --always --dirty --abbrev=12 '--exclude=*' >\"$0\" 2>/dev/null || true"
            ${PROJECT_BINARY_DIR}/commit
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMENT "Noting the commit"
    VERBATIM)
  add_dependencies(dispatchbench commit-file)
endif()
