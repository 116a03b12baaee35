add_bench_folder(USES report results)
