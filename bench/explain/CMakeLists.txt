target_sources(bench PRIVATE check.c command.c narrate.c parse.c playback.c random.c script.c)
target_link_options(dispatchbench PRIVATE LINKER:-u,command_explain LINKER:-u,check_strategy)
