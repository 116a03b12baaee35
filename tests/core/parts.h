// tuned.c built with each value of WITHOUT.
#pragma once

#include <dispatchbench/strategy.h>

extern const db_strategy without_nothing, without_invalidation, without_index, without_cache,
    without_selector_table;

static const db_strategy *const tuned_variants[] = {&without_nothing, &without_invalidation, &without_index,
                                                    &without_cache, &without_selector_table};
