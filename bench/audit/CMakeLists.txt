target_sources(bench PRIVATE audit.c baseline.c command.c conflicts.c cost.c loads.c merged.c suite.c text.c)
target_link_options(dispatchbench PRIVATE -Wl,--undefined=command_audit)
