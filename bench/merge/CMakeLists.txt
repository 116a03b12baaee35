add_bench_folder(USES results)
