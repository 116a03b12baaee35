target_sources(bench PRIVATE check.c command.c narrate.c parse.c playback.c random.c script.c)
