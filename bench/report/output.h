// The folder that a run writes to.
#pragma once

#include "results/result.h"

struct output {
    struct folder *held;
    const char *folder;
    bool has_saved;
    char *earlier_folder; // where an earlier run's files went, or NULL
};

// Makes sure that the results and the report of the cases in `plan` can be written, without harm to a file of
// the user's or to one of `inputs`, which ends with NULL. With `folder` NULL, it is a new one under results/.
struct output *output_open(const char *folder, const char *const *inputs, const struct result *plan,
                           GError **error);

// Writes results.json. The first time, what an earlier run left in the folder moves to a subfolder.
bool output_save(struct output *output, const struct result *result, GError **error);

// Removes a new folder that is still empty.
void output_close(struct output *output);
typedef struct output Output;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Output, output_close)
