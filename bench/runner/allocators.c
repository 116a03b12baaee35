#include "runner/allocators.h"

#include "runner/protocol.h"
#include "support/error.h"
#include "support/suggest.h"

const struct allocator known_allocators[] = {
    {.name = SYSTEM_ALLOCATOR, .package = "libc6"},
    {.name = "jemalloc", .preload = "libjemalloc.so.2", .package = "libjemalloc-dev"},
    {.name = "mimalloc",
     .preload = "libmimalloc.so.3",
     .older_preload = "libmimalloc.so.2",
     .package = "libmimalloc-dev"},
    {.name = "tcmalloc", .preload = "libtcmalloc_minimal.so.4", .package = "libgoogle-perftools-dev"},
    {0}};

bool allocator_find(const char *typed, struct allocator *allocator, GError **error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (const struct allocator *candidate = known_allocators; candidate->name; candidate++) {
        if (strcmp(candidate->name, typed) == 0) {
            *allocator = *candidate;
            return true;
        }
        g_ptr_array_add(known, (char *)candidate->name);
    }
    bool is_file = strchr(typed, '/') || g_file_test(typed, G_FILE_TEST_IS_REGULAR);
    if (!is_file && !strstr(typed, ".so"))
        return unknown_name(error, "allocator", typed, known);
    g_autofree char *preload = is_file ? g_canonicalize_filename(typed, NULL) : g_strdup(typed);
    if (strpbrk(preload, " :"))
        return bad_input(error, "allocator %s: LD_PRELOAD cannot name a path with a space or a colon",
                         preload);
    g_autofree char *file = g_path_get_basename(typed);
    *allocator = (struct allocator){.name = distinct_name(file, known), .preload = g_intern_string(preload)};
    return true;
}

static json_t *ask_under(const char *preload, struct worker_limits limits, GError **error)
{
    g_autoptr(json_t) request =
        json_pack("{s:s, s:o}", "task", "allocator", "preload", bytes_to_json(preload));
    return worker_ask((struct worker_order){.request = request, .preload = preload, .limits = limits}, error);
}

bool allocator_probe(struct allocator *allocator, struct worker_limits limits, GError **error)
{
    g_autoptr(json_t) reply = ask_under(allocator->preload, limits, allocator->older_preload ? NULL : error);
    if (!reply && allocator->older_preload) {
        allocator->preload = allocator->older_preload;
        reply = ask_under(allocator->preload, limits, error);
    }
    if (!reply)
        g_prefix_error(error, "allocator %s did not load: ", allocator->name);
    allocator->version = g_intern_string(text_at(reply, "version"));
    allocator->hash = g_intern_string(text_at(reply, "hash"));
    return reply != NULL;
}
