#include "harness/loops.h"

#include "contenders/layout.h"

__attribute__((aligned(64))) static void each(lookup_function lookup, const struct call *calls, size_t count,
                                              db_imp *answers)
{
    for (size_t index = 0; index < count; index++)
        answers[index] = lookup(calls[index].receiver, calls[index].selector);
}

DB_INLINE uintptr_t lookups(const struct stage *stage, struct stretch stretch)
{
    lookup_function lookup = stage->lookup;
    uintptr_t sum = 0;
    for (const uint32_t *next = stretch.order, *end = next + stretch.count; next < end; next++) {
        struct call call = stretch.calls[*next];
        sum += (uintptr_t)lookup(call.receiver, call.selector);
    }
    return sum;
}

DB_INLINE uintptr_t searches(const struct stage *stage G_GNUC_UNUSED, struct stretch stretch)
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
        send;                                                                                                \
        __asm__ volatile("/* call site " #number " */");                                                     \
    } while (0)

DB_INLINE uintptr_t sends_by_entry(const struct stage *stage, struct stretch stretch)
{
    db_imp send = stage->send;
    uintptr_t sum = 0;
    for (const uint32_t *next = stretch.order, *end = next + stretch.count; next < end; next++) {
        struct call call = stretch.calls[*next];
        AT_FOUR_SITES(*next, sum += send(call.receiver, call.selector, 0));
    }
    return sum;
}

DB_INLINE uintptr_t sends_by_lookup(const struct stage *stage, struct stretch stretch)
{
    lookup_function lookup = stage->lookup;
    uintptr_t sum = 0;
    for (const uint32_t *next = stretch.order, *end = next + stretch.count; next < end; next++) {
        struct call call = stretch.calls[*next];
        AT_FOUR_SITES(*next, sum += lookup(call.receiver, call.selector)(call.receiver, call.selector, 0));
    }
    return sum;
}

// A fixed alignment keeps a change elsewhere in the program from moving the figures. The comment in assembly
// keeps the compiler from merging the copies.
#define COPY_LOOP(loop, copy)                                                                                \
    __attribute__((aligned(64))) static uintptr_t loop##copy(const struct stage *stage,                      \
                                                             struct stretch stretch)                         \
    {                                                                                                        \
        __asm__ volatile("/* copy " #copy " */");                                                            \
        return loop(stage, stretch);                                                                         \
    }
#define COPY_LOOPS(copy)                                                                                     \
    COPY_LOOP(lookups, copy)                                                                                 \
    COPY_LOOP(searches, copy) COPY_LOOP(sends_by_entry, copy) COPY_LOOP(sends_by_lookup, copy)
#define NAME_LOOPS(copy) {each, lookups##copy, searches##copy, sends_by_entry##copy, sends_by_lookup##copy},
#define EACH_COPY(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7)

EACH_COPY(COPY_LOOPS)

const struct loops *layout_loops(void)
{
    static const struct loops copies[] = {EACH_COPY(NAME_LOOPS)};
    return &copies[layout_number("loops", G_N_ELEMENTS(copies))];
}
