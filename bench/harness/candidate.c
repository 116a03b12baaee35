#include "harness/candidate.h"

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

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

// Asked in another process, since a runtime cannot be unloaded and may crash or hang as it starts.
static bool runtime_exports(const struct entrant *entrant, const char *symbol)
{
    if (entrant->kind != ENTRANT_RUNTIME)
        return false;
    pid_t child = fork();
    if (child == 0) {
        alarm(10);
        void *library = dlopen(entrant->library, RTLD_LAZY | RTLD_LOCAL);
        _exit(library && dlsym(library, symbol) ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status = 0;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

bool entrant_has(const struct entrant *entrant, const char *function)
{
    return entrant_is_strategy(entrant) || runtime_exports(entrant, function);
}

bool entrant_is_gcc(const struct entrant *entrant)
{
    return runtime_exports(entrant, "__objc_uninstalled_dtable");
}
