// Generated call sites, on whichever machine this is built for. Each has a twin that goes through the
// library's own inline lookup with a twin selector, and the two must get the same answers and miss equally
// often.
#define db_site_miss counted_miss
#define db_versioned_site_miss counted_versioned_miss
#define db_hashed_site_miss counted_hashed_miss
#include "core/world.h"
#include "sites/code.h"
#undef db_site_miss
#undef db_versioned_site_miss
#undef db_hashed_site_miss

#include <stdlib.h>

static uint64_t twin_misses;

#define COUNT_MISSES(counted, real, type)                                                                    \
    db_imp real(db_object *receiver, type *site);   /* NOLINT(bugprone-macro-parentheses) */                 \
    db_imp counted(db_object *receiver, type *site) /* NOLINT(bugprone-macro-parentheses) */                 \
    {                                                                                                        \
        twin_misses++;                                                                                       \
        return real(receiver, site);                                                                         \
    }
COUNT_MISSES(counted_miss, db_site_miss, db_site)
COUNT_MISSES(counted_versioned_miss, db_versioned_site_miss, db_versioned_site)
COUNT_MISSES(counted_hashed_miss, db_hashed_site_miss, db_hashed_site)

enum {
    CLASSES = 12,
    RECEIVERS = CLASSES + 1, // the last is nil
    SELECTORS = 5,
    SITES = 70000, // so that numbers pass 16 bits, and branches pass the reach of AArch64's conditional ones
    BUSY_SITES = 40,
    SENDS = 1000,
    CHANGES = 40
};

static struct {
    unsigned seed;
    db_object objects[CLASSES];
    db_selector selectors[2 * SELECTORS]; // the twins' come second
    struct site sites[SITES];
    struct placement placements[SITES];
    struct {
        db_site last;
        db_versioned_site versioned;
        db_hashed_site hashed;
    } twins[BUSY_SITES];
    struct {
        db_object *receiver;
        db_selector selector;
    } calls[SELECTORS * RECEIVERS];
} program;

static uint32_t below(uint32_t limit)
{
    return (uint32_t)rand_r(&program.seed) % limit;
}

static uint32_t busy_site(uint32_t number)
{
    return number * (SITES / BUSY_SITES);
}

static void load_program(void)
{
    world_restart((struct db_runtime_options){0});
    program.seed = 1;
    db_image *app = new_image();
    struct db_names names = numbered_names(0, 2 * SELECTORS);
    program.objects[0].isa = new_numbered_class(app, "Root", NULL, names, 0);
    for (uint32_t index = 1; index < CLASSES; index++)
        program.objects[index].isa =
            new_class(app, text("C%u", index), program.objects[below(index)].isa, "");
    load(app);
    for (size_t index = 0; index < COUNT_OF(program.selectors); index++) {
        program.selectors[index] = selector(names.items[index]);
        assert_ok(db_class_replace_method(program.objects[0].isa, program.selectors[index],
                                          numbered_body(index % SELECTORS), NULL, NULL));
    }
    for (uint32_t index = 0; index < SITES; index++) {
        program.sites[index].successor_count = below(SITE_SUCCESSORS + 1);
        for (size_t next = 0; next < SITE_SUCCESSORS; next++)
            program.sites[index].successors[next] = busy_site(below(BUSY_SITES));
        program.placements[index] = (struct placement){SITES - 1 - index, below(16)};
    }
}

static void change_something(void)
{
    db_class *cls = program.objects[below(CLASSES)].isa, *other = program.objects[below(CLASSES)].isa;
    uint32_t kind = below(4), name = below(SELECTORS);
    db_imp imp = numbered_body(below(BODY_COUNT));
    if (kind == 0)
        db_class_set_superclass(cls, other, NULL); // which may well refuse
    for (; kind > 0 && name < 2 * SELECTORS; name += SELECTORS) {
        if (kind == 1)
            db_method_set_imp(method(cls, db_selector_name(runtime, program.selectors[name])), imp);
        else
            assert_ok(db_class_replace_method(cls, program.selectors[name], imp, NULL, NULL));
    }
}

static void set_calls(enum form form)
{
    for (size_t index = 0; index < COUNT_OF(program.calls); index++) {
        db_object *receiver = index % RECEIVERS < CLASSES ? &program.objects[index % RECEIVERS] : NULL;
        db_selector sent = program.selectors[index / RECEIVERS];
        program.calls[index].receiver = receiver;
        program.calls[index].selector = form == FORM_KNOWN ? (db_selector)db_lookup(receiver, sent) : sent;
    }
}

static db_imp twin_answer(enum form form, uint32_t number, db_object *receiver)
{
    return form == FORM_CACHED      ? db_site_lookup(receiver, &program.twins[number].last)
           : form == FORM_VERSIONED ? db_versioned_site_lookup(receiver, &program.twins[number].versioned)
           : form == FORM_HASHED    ? db_hashed_site_lookup(receiver, &program.twins[number].hashed)
                                    : db_lookup(receiver, program.twins[number].last.head.selector);
}

// Half of the sends come from one of the last site's successors, if it has any.
static void send_some(struct site_code *code, enum form form)
{
    uint32_t sites[SENDS], messages[SENDS], count = below(SENDS), site = 0;
    uintptr_t expected = 0;
    for (uint32_t send = 0; send < count; send++) {
        site =
            below(2) ? program.sites[site].successors[below(SITE_SUCCESSORS)] : busy_site(below(BUSY_SITES));
        uint32_t number = site / busy_site(1);
        sites[send] = site;
        messages[send] = number % SELECTORS * RECEIVERS + (below(4) ? number % CLASSES : below(RECEIVERS));
        expected += twin_answer(form, number, program.calls[messages[send]].receiver)(NULL, 0, 0);
    }
    assert_int_equal(site_code_run(code, (struct site_stream){sites, messages, count}, program.calls),
                     expected);
}

static void check_form(struct site_plan plan)
{
    load_program();
    plan.sites = program.sites;
    plan.site_count = SITES;
    plan.placements = program.placements;
    struct site_code *code = site_code_new(&plan);
    assert_non_null(code);
    for (uint32_t number = 0; number < BUSY_SITES; number++) {
        db_selector twin = program.selectors[SELECTORS + number % SELECTORS];
        site_code_bind(code, busy_site(number), program.selectors[number % SELECTORS]);
        db_site_init(&program.twins[number].last, twin);
        db_versioned_site_init(&program.twins[number].versioned, twin);
        db_hashed_site_init(&program.twins[number].hashed, twin);
    }
    twin_misses = 0;
    for (int turn = 0; turn < CHANGES; turn++) {
        set_calls(plan.form);
        send_some(code, plan.form);
        assert_int_equal(site_code_counts(code).misses, plan.counts_misses ? twin_misses : 0);
        change_something();
    }
    assert_int_equal(twin_misses > 0, form_has_cache(plan.form));
    site_code_free(code);
}

TEST(calls_and_stubs_reach_either_entry_point)
{
    for (enum form form = FORM_CALL; form <= FORM_STUB; form++) {
        check_form((struct site_plan){form, .send = strategy->send});
        check_form((struct site_plan){form, .lookup = strategy->lookup});
    }
    check_form((struct site_plan){.form = FORM_KNOWN});
}

TEST(generated_caches_hit_and_miss_as_the_librarys_do_through_changes)
{
    for (enum form form = FORM_CACHED; form <= FORM_HASHED; form++) {
        check_form((struct site_plan){form, .counts_misses = true});
        check_form((struct site_plan){form, .counts_misses = false});
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(calls_and_stubs_reach_either_entry_point),
        WORLD_TEST(generated_caches_hit_and_miss_as_the_librarys_do_through_changes),
    };
    return run_for_strategies("tuned", tests, COUNT_OF(tests)) |
           run_for_strategies("objc4-951", tests, COUNT_OF(tests));
}
