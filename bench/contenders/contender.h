// A contender is anything that can be timed: a strategy, a plug-in, a limit or a real runtime. It states what
// it can do, and a metric states what it needs.
#pragma once

#include "contenders/stage.h"
#include "results/result.h"

enum ability {
    CAN_ANSWER = 1 << 0,           // finds the right method; `empty-call` does not
    CAN_CACHE = 1 << 1,            // a repeated send needs no search
    CAN_LOAD = 1 << 2,             // loads images; a limit has its answers beforehand
    CAN_USE_LIBRARY = 1 << 3,      // is a db_strategy, so it can be searched, flushed, observed and torn down
    CAN_OVERRIDE = 1 << 4,         // a category hides the methods of a class that is in use
    CAN_ADD_METHOD = 1 << 5,       // class_addMethod
    CAN_REPLACE_METHOD = 1 << 6,   // class_replaceMethod
    CAN_EXCHANGE = 1 << 7,         // method_exchangeImplementations
    CAN_REACH_SUBCLASSES = 1 << 8, // an exchange reaches every subclass, whatever methods that has of its own
    CAN_ATTACH_BESIDE_SENDERS = 1 << 9,
    CAN_ASSOCIATE = 1 << 10
};

// Every string lasts as long as the process.
struct contender {
    const char *name, *summary;
    enum contender_kind kind;
    unsigned abilities;
    const char *library;         // what to dlopen, for a real runtime or a plug-in; otherwise NULL
    const char *source;          // a plug-in's path, as the user typed it
    json_t *definitions;         // the macros that a plug-in was built with, or NULL
    const db_strategy *strategy; // with CAN_USE_LIBRARY, but for a plug-in only once it is opened
};

static inline bool contender_can(const struct contender *contender, unsigned abilities)
{
    return (contender->abilities & abilities) == abilities;
}

// The limit of call sites: its selectors are the methods themselves. It takes part only as a metric's
// companion.
extern const struct contender known_imp;

static inline bool is_known_imp(const struct contender *contender)
{
    return g_str_equal(contender->name, known_imp.name);
}

// An array of struct contender: the library's strategies, the limits and GCC's runtime. The abilities of
// a real runtime are known only once it is opened.
GPtrArray *built_in_contenders(void);
#define GCC_RUNTIME_PACKAGE "libobjc4"

// Appends a copy, which owns `definitions`.
struct contender *contenders_add(GPtrArray *contenders, struct contender contender);

unsigned strategy_abilities(const db_strategy *strategy);

// Finds out by trying, which leaves the runtime loaded in this process for good.
unsigned real_runtime_abilities(const char *library, GError **error);

// `choice` is for a strategy, and its `strategy` is filled in.
struct stage *contender_stage_new(const struct contender *contender, struct strategy_choice choice,
                                  const struct workload *workload, const struct bodies *bodies,
                                  GError **error);
