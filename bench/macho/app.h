// Reads Apple binaries, and the folders that hold them, into a workload.
#pragma once

#include "macho/binary.h"
#include "macho/bundles.h"

struct app {
    struct workload *workload; // its last images are the binaries
    GPtrArray *binaries;       // of struct binary, in load order
    GPtrArray *inputs;         // the path of every file that belongs to the input, ended by NULL
    GPtrArray *renamed;        // see link_binaries()
    GPtrArray *absent;         // the install names of libraries that should be embedded, and are not
    struct found_files found;
    const char *stand_in_base; // the base's name, if it is a bundled workload
};

// `paths` ends with NULL. `architecture` and `base`, which names a workload, may be NULL.
struct app *app_read(char *const *paths, const char *architecture, const char *base, GError **error);
void app_free(struct app *app);
typedef struct app App;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(App, app_free)

// Printable lines that name whatever was left out, is unknown or had to be renamed.
char *app_describe_gaps(const struct app *app);
