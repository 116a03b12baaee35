target_sources(bench PRIVATE error.c files.c markdown.c options.c print.c suggest.c)
