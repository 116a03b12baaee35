target_sources(bench PRIVATE audit.c baseline.c command.c conflicts.c cost.c loads.c merged.c suite.c text.c)
