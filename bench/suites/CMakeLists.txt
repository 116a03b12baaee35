target_sources(bench PRIVATE experiment.c loops.c planning.c process.c scenario.c session.c trace.c
               attach.c cache.c lookup.c mutate.c mutate_associations.c mutate_methods.c replay.c threads.c)
target_link_libraries(bench PRIVATE PkgConfig::GSL)
