#include "suites/planning.h"

#include <dlfcn.h>

struct axis axis_of(const struct plan *plan, size_t first, size_t last)
{
    struct axis axis = {0};
    size_t count = 0;
    for (size_t point = first; point < last; point *= plan->mode == MODE_QUICK ? 16 : 4)
        axis.points[count++] = point;
    axis.points[count] = last;
    return axis;
}

bool entrant_is_featured(const struct plan *plan, const struct entrant *entrant)
{
    return plan->mode == MODE_FULL || plan->entrants_chosen || entrant->kind != ENTRANT_BASELINE;
}

bool entrant_plays_variants(const struct plan *plan, const struct entrant *entrant)
{
    return plan->mode != MODE_QUICK || entrant_is_featured(plan, entrant);
}

bool entrant_sweeps_allocators(const struct plan *plan, const struct entrant *entrant)
{
    if (entrant->kind == ENTRANT_LIMIT)
        return false;
    return plan->mode == MODE_FULL || plan->entrants_chosen || plan->allocators_chosen ||
           entrant->kind == ENTRANT_OURS || entrant->kind == ENTRANT_PLUGIN ||
           strcmp(entrant->name, "objc4-951") == 0;
}

// A runtime cannot be unloaded, so the library stays open.
static bool runtime_exports(const struct entrant *entrant, const char *symbol)
{
    void *library =
        entrant->kind == ENTRANT_RUNTIME ? dlopen(entrant->library, RTLD_LAZY | RTLD_LOCAL) : NULL;
    return library && dlsym(library, symbol);
}

bool entrant_has(const struct entrant *entrant, const char *function)
{
    return entrant_is_strategy(entrant) || runtime_exports(entrant, function);
}

bool entrant_is_gcc(const struct entrant *entrant)
{
    return runtime_exports(entrant, "__objc_uninstalled_dtable");
}
