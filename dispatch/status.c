#include <dispatchbench/types.h>

const char *db_status_text(db_status status)
{
    switch (status) {
    case DB_OK:
        return "success";
    case DB_NO_MEMORY:
        return "out of memory";
    case DB_INVALID_ARGUMENT:
        return "invalid argument";
    case DB_DUPLICATE_CLASS:
        return "a class of that name is already loaded";
    case DB_MISSING_SUPERCLASS:
        return "a superclass is not loaded";
    case DB_SUPERCLASS_CYCLE:
        return "a class would be its own ancestor";
    case DB_CATEGORY_HAS_VARIABLES:
        return "a category cannot declare instance variables, since its class's layout is already fixed; "
               "keep the values in associated objects";
    case DB_METHOD_EXISTS:
        return "the class already has that method";
    case DB_UNRECOGNIZED_SELECTOR:
        return "unrecognized selector";
    case DB_UNKNOWN_STRATEGY:
        return "db_strategy_named was given a name that no strategy has";
    }
    return "unknown status";
}
