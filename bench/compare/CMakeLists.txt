add_bench_folder(USES comparison)
