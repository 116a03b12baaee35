target_sources(bench PRIVATE command.c comparison.c json.c print.c timing.c)
