#include "contenders/contender.h"

const struct contender known_imp = {"known-imp",
                                    "each call site is handed its method: the limit of the suite sites",
                                    KIND_LIMIT, .abilities = CAN_ANSWER | CAN_CACHE};

static void contender_free(void *contender)
{
    json_decref(((struct contender *)contender)->definitions);
    g_free(contender);
}

struct contender *contenders_add(GPtrArray *contenders, struct contender contender)
{
    struct contender *copy = g_memdup2(&contender, sizeof contender);
    g_ptr_array_add(contenders, copy);
    return copy;
}

unsigned strategy_abilities(const db_strategy *strategy)
{
    return strategy->fill || strategy->invalidate ? ~0U : ~(unsigned)CAN_CACHE;
}

GPtrArray *built_in_contenders(void)
{
    GPtrArray *contenders = g_ptr_array_new_with_free_func(contender_free);
    for (const db_strategy *const *each = db_strategies; *each; each++)
        contenders_add(contenders,
                       (struct contender){(*each)->name, (*each)->summary, kind_of_name((*each)->name),
                                          strategy_abilities(*each), .strategy = *each});
    contenders_add(contenders,
                   (struct contender){"floor", "a vtable with slots resolved beforehand: the limit",
                                      KIND_LIMIT, .abilities = CAN_ANSWER | CAN_CACHE});
    contenders_add(contenders, known_imp);
    contenders_add(contenders,
                   (struct contender){"empty-call", "a call that looks nothing up: the cost of measuring",
                                      KIND_LIMIT, .abilities = CAN_CACHE});
    contenders_add(contenders,
                   (struct contender){"gcc-libobjc", "GCC's Objective-C runtime, the real library",
                                      KIND_RUNTIME, .library = "libobjc.so.4"});
    return contenders;
}

struct stage *contender_stage_new(const struct contender *contender, struct strategy_choice choice,
                                  const struct workload *workload, const struct bodies *bodies,
                                  GError **error)
{
    choice.strategy = contender->strategy;
    if (choice.strategy)
        return strategy_stage_new(choice, workload, bodies);
    if (contender->library)
        return real_runtime_stage_new(contender->library, workload, bodies, error);
    if (is_known_imp(contender))
        return known_imp_stage_new(workload, bodies);
    return contender_can(contender, CAN_ANSWER) ? floor_stage_new(workload, bodies)
                                                : empty_call_stage_new(workload);
}
