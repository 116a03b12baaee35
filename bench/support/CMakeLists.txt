target_sources(bench PRIVATE error.c file_output.c files.c markdown.c options.c print.c private_paths.c suggest.c)
