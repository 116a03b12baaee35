#include "harness/candidate.h"

bool is_main_model(const struct contender *contender)
{
    return g_str_equal(contender->name, "objc4-951");
}

bool is_featured(const struct candidate *candidate)
{
    const struct contender *contender = candidate->contender;
    if (candidate->mode == MODE_FULL || candidate->contenders_named)
        return true;
    return contender->kind == KIND_MODEL ? candidate->mode != MODE_QUICK || is_main_model(contender)
                                         : contender->kind != KIND_BASELINE;
}

bool plays_variants(const struct candidate *candidate)
{
    return candidate->mode != MODE_QUICK || is_featured(candidate);
}

bool plays_allocator(const struct candidate *candidate)
{
    const struct contender *contender = candidate->contender;
    return candidate->is_main_allocator || candidate->mode == MODE_FULL || candidate->contenders_named ||
           candidate->allocators_named || contender->kind & (KIND_OURS | KIND_PLUGIN) ||
           is_main_model(contender);
}

bool plays_caches(const struct candidate *candidate)
{
    return candidate->contenders_named || contender_can(candidate->contender, CAN_CACHE);
}

static bool is_swept(const struct candidate *candidate, const struct axis *axis)
{
    return json_object_get(candidate->sweeps, axis->name) != NULL;
}

bool is_at_centre(const struct candidate *candidate, const struct axis *axis)
{
    const json_t *value = json_object_get(candidate->params, axis->name);
    g_autoptr(json_t) centre = axis_centre(axis);
    return is_swept(candidate, axis) || !value || json_equal(value, centre);
}

bool is_within(const struct candidate *candidate, const struct axis *axis, size_t most)
{
    return is_swept(candidate, axis) || axis_number(axis, candidate->params) <= most;
}
