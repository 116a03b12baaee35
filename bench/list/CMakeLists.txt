add_bench_folder(USES runner)
