target_sources(bench PRIVATE command.c comparison.c json.c print.c timing.c)
target_link_options(dispatchbench PRIVATE LINKER:-u,command_compare)
