#include "harness/loops.h"

// A fixed alignment keeps a change elsewhere in the program from moving the figures.
#define LOOP __attribute__((aligned(64), noinline))

LOOP void loop_each(lookup_function lookup, const struct call *calls, size_t count, db_imp *answers)
{
    for (size_t index = 0; index < count; index++)
        answers[index] = lookup(calls[index].receiver, calls[index].selector);
}

LOOP uintptr_t loop_lookups(lookup_function lookup, struct stretch stretch)
{
    uintptr_t sum = 0;
    for (const uint32_t *next = stretch.order, *end = next + stretch.count; next < end; next++) {
        struct call call = stretch.calls[*next];
        sum += (uintptr_t)lookup(call.receiver, call.selector);
    }
    return sum;
}

LOOP uintptr_t loop_searches(struct stretch stretch)
{
    uintptr_t sum = 0;
    for (const uint32_t *next = stretch.order, *end = next + stretch.count; next < end; next++) {
        struct call call = stretch.calls[*next];
        sum += (uintptr_t)db_search(call.receiver->isa, call.selector);
    }
    return sum;
}

// A processor predicts an indirect jump from the conditional branches before it. In a program those are the
// callers'. In a loop with one call site there are none but the lookup's own, so collisions would make a
// design faster than a vtable. Each message therefore has one of four call sites, reached by two branches.
// The comments in assembly differ, which keeps the compiler from merging the sites.
#define AT_FOUR_SITES(message, send)                                                                         \
    do {                                                                                                     \
        uint32_t hash = (message)*0x9e3779b1;                                                                \
        if (hash >> 29 & 1) {                                                                                \
            if (hash >> 28 & 1)                                                                              \
                AT_SITE(0, send);                                                                            \
            else                                                                                             \
                AT_SITE(1, send);                                                                            \
        } else {                                                                                             \
            if (hash >> 28 & 1)                                                                              \
                AT_SITE(2, send);                                                                            \
            else                                                                                             \
                AT_SITE(3, send);                                                                            \
        }                                                                                                    \
    } while (0)
#define AT_SITE(number, send)                                                                                \
    do {                                                                                                     \
        (send);                                                                                              \
        __asm__ volatile("/* call site " #number " */");                                                     \
    } while (0)

LOOP void loop_sends_by_entry(const struct stage *stage, struct stretch stretch)
{
    db_imp send = stage->send;
    for (const uint32_t *next = stretch.order, *end = next + stretch.count; next < end; next++) {
        struct call call = stretch.calls[*next];
        AT_FOUR_SITES(*next, send(call.receiver, call.selector, 0));
    }
}

LOOP void loop_sends_by_lookup(const struct stage *stage, struct stretch stretch)
{
    lookup_function lookup = stage->lookup;
    for (const uint32_t *next = stretch.order, *end = next + stretch.count; next < end; next++) {
        struct call call = stretch.calls[*next];
        AT_FOUR_SITES(*next, lookup(call.receiver, call.selector)(call.receiver, call.selector, 0));
    }
}
