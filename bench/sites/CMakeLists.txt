add_bench_folder(USES harness)
