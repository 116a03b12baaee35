// The launched program uses this too, so it needs nothing but the C library.
#include "support/active_allocator.h"

#include <dlfcn.h>
#include <link.h>
#include <stddef.h>

// &malloc and RTLD_DEFAULT can give a stub in the program itself.
static const struct link_map *library_defining(const char *symbol)
{
    Dl_info information;
    void *library = NULL;
    return dladdr1(dlsym(RTLD_NEXT, symbol), &information, &library, RTLD_DL_LINKMAP) ? library : NULL;
}

const char *active_allocator(void)
{
    const struct link_map *library = library_defining("malloc");
    return library ? library->l_name : "an unknown library";
}

bool allocator_is_active(const char *preload)
{
    const struct link_map *server = library_defining("malloc");
    if (!preload) // in a sanitizer build, the sanitizer is the system's allocator
        return server == library_defining("gnu_get_libc_version") ||
               server == library_defining("__sanitizer_get_allocated_size");
    void *handle = dlopen(preload, RTLD_LAZY | RTLD_NOLOAD);
    const struct link_map *library = NULL;
    return handle && dlinfo(handle, RTLD_DI_LINKMAP, &library) == 0 && library == server;
}
