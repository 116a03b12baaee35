add_bench_folder(USES macho)
