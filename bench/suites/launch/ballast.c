// A launch with a built-in strategy opens this library, so that a plug-in is not alone in paying for dlopen.
#include <dispatchbench/strategy.h>

// Like a plug-in, it has code, data and a symbol to bind.
const db_strategy *(*const launch_ballast)(const char *) = db_strategy_named;

const db_strategy *launch_ballast_code(const char *name)
{
    return launch_ballast(name);
}
