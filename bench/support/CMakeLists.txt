target_sources(bench PRIVATE error.c files.c options.c suggest.c)
