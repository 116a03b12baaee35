pkg_check_modules(PLIST REQUIRED IMPORTED_TARGET GLOBAL libplist-2.0)

target_sources(bench PRIVATE binary.c bundles.c command.c link.c load_order.c macho.c pointers.c)
target_link_libraries(bench PUBLIC PkgConfig::PLIST)
