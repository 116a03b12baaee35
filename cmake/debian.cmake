# `cpack` in the build folder makes a package for the Debian or Ubuntu release that built it.
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The dispatchbench authors")
set(CPACK_PACKAGE_DESCRIPTION
    "Times method lookup, caching and category attachment under several designs,
on recorded or imported programs, and reports the results with plots.
Includes the dispatch library and its headers.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)

# dpkg-shlibdeps finds the linked libraries. The rest of what a default run needs is run, preloaded or opened.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "gnuplot-nox | gnuplot, hyperfine, libobjc4, libjemalloc2, libmimalloc2.0 | libmimalloc3, \
libtcmalloc-minimal4 | libtcmalloc-minimal4t64")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc | c-compiler, libc6-dev, valgrind") # for --plugin FILE.c and --simulate

include(CPack)
