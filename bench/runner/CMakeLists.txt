add_bench_folder(USES suites results)
