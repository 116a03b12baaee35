#include "internal.h"

#include <string.h>

extern DB_STRATEGY(linear);
extern DB_STRATEGY(binary);
extern DB_STRATEGY(objc4_680);
extern DB_STRATEGY(objc4_951);
extern DB_STRATEGY(objc4_951_arm64);
extern DB_STRATEGY(objc4_951_small);
extern DB_STRATEGY(global_cache);
extern DB_STRATEGY(merged);
extern DB_STRATEGY(row_displacement);
extern DB_STRATEGY(tuned);

const db_strategy *const db_strategies[] = {
    &db_strategy_linear,
    &db_strategy_binary,
    &db_strategy_objc4_680,
    &db_strategy_objc4_951,
    &db_strategy_objc4_951_arm64,
    &db_strategy_objc4_951_small,
    &db_strategy_global_cache,
    &db_strategy_merged,
    &db_strategy_row_displacement,
    &db_strategy_tuned,
    NULL,
};

// NULL means both "no such strategy" and, in a runtime's options, "the default". Only this tells them apart.
static _Thread_local bool met_unknown_name;

const db_strategy *db_strategy_named(const char *name)
{
    for (const db_strategy *const *strategy = db_strategies; name && *strategy; strategy++)
        if (strcmp((*strategy)->name, name) == 0)
            return *strategy;
    met_unknown_name = true;
    return NULL;
}

bool db_take_unknown_strategy_name(void)
{
    bool met = met_unknown_name;
    met_unknown_name = false;
    return met;
}
