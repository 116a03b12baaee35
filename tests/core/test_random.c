// Drives random hierarchies through loads, sends and changes. The same seeds run under every strategy,
// `linear` among them, and each answer must be that of the plain arrays kept here.
#include "core/parts.h"
#include "core/world.h"

#include <stdlib.h>
#include <string.h>

enum {
    SEEDS = 8,
    STEPS = 500,
    CLASS_LIMIT = 40,
    SELECTOR_LIMIT = 1500,
    BIG_LIST = 300,
    ENTRY_LIMIT = 1500,
    RECENT = 32
};

// Classes have even indexes, and each is followed by its metaclass.
struct model_class {
    db_class *cls;
    struct model_class *superclass;
    struct entry {
        size_t name;
        db_imp imp;
    } entries[ENTRY_LIMIT]; // in search order
    size_t count;
};

static struct model_class classes[2 * CLASS_LIMIT];
static struct {
    uint64_t seed, random;
    size_t step, class_count, selector_count, body_count;
    const char *names[SELECTOR_LIMIT];
    const db_selector *references[SELECTOR_LIMIT];
    struct {
        size_t cls, name;
    } recent[RECENT];
    struct model_sites {
        db_site last;
        db_versioned_site versioned;
        db_hashed_site hashed;
    } sites[SELECTOR_LIMIT][2];
} model;

static uint64_t gate_random;

// SplitMix64.
static uint64_t next_random(uint64_t *state)
{
    uint64_t value = *state += 0x9e3779b97f4a7c15;
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
    return value ^ (value >> 31);
}

static size_t below(size_t limit)
{
    assert_true(limit > 0);
    return (size_t)(next_random(&model.random) % limit);
}

static bool allow_most(void *context __attribute__((unused)), size_t bytes __attribute__((unused)))
{
    return next_random(&gate_random) % 8 != 0;
}

#define RETRY(status, call)                                                                                  \
    do                                                                                                       \
        (status) = (call);                                                                                   \
    while ((status) == DB_NO_MEMORY)

// Mostly one of a few, so that methods often hide and override each other.
static size_t any_name(void)
{
    return below(below(4) ? 10 : model.selector_count);
}

static struct model_class *any_class(void)
{
    return &classes[below(model.class_count)];
}

static struct model_class *any_instance_side(void)
{
    return &classes[below(model.class_count / 2) * 2];
}

// Few bodies on some seeds, so that different methods share one.
static db_imp any_body(void)
{
    return numbered_body(model.seed % 4 == 3 ? below(5) : model.body_count++);
}

static db_selector selector_of(size_t name)
{
    db_selector result = model.references[name] ? *model.references[name] : 0;
    while (!result)
        result = db_selector_register(runtime, model.names[name]);
    return result;
}

// Some long names differ only near the end, which a careless hash or comparison would miss.
static void add_names(size_t count)
{
    for (; count && model.selector_count < SELECTOR_LIMIT; count--, model.selector_count++)
        model.names[model.selector_count] =
            text("%.*s%zu:", (int)below(48), "tableView:willDisplayCell:forRowAtIndexPath:with",
                 model.selector_count);
}

static struct entry *own_entry(struct model_class *owner, size_t name, size_t skipped)
{
    for (size_t index = 0; index < owner->count; index++)
        if (owner->entries[index].name == name && skipped-- == 0)
            return &owner->entries[index];
    return NULL;
}

static struct entry *inherited_entry(struct model_class *start, size_t name)
{
    struct entry *entry = NULL;
    for (; start && !entry; start = start->superclass)
        entry = own_entry(start, name, 0);
    return entry;
}

static struct entry *prepend(struct model_class *owner, size_t count)
{
    assert_true(owner->count + count <= ENTRY_LIMIT);
    memmove(owner->entries + count, owner->entries, owner->count * sizeof *owner->entries);
    owner->count += count;
    return owner->entries;
}

static void link_superclass(struct model_class *pair, struct model_class *superclass)
{
    pair[0].superclass = superclass;
    pair[1].superclass = superclass ? superclass + 1 : pair;
}

// Prepends a random list to the model and describes it. Names may repeat within it.
static struct db_methods make_list(struct model_class *owner, db_method *methods)
{
    bool big = below(16) == 0 && owner->count < ENTRY_LIMIT / 3;
    size_t count = below(big ? BIG_LIST : 6);
    struct entry *entries = prepend(owner, count);
    for (size_t index = 0; index < count; index++) {
        size_t name = big ? below(model.selector_count) : any_name();
        entries[index] = (struct entry){name, any_body()};
        methods[index] = (db_method){text("%s", model.names[name]), NULL, entries[index].imp};
    }
    return (struct db_methods){methods, count};
}

static struct db_description describe(struct model_class *pair)
{
    static db_method methods[2][BIG_LIST];
    struct db_description description = {.name = text("Class%td", pair - classes)};
    description.instance_methods = make_list(pair, methods[0]);
    description.class_methods = make_list(pair + 1, methods[1]);
    return description;
}

static void add_class(db_image *image)
{
    struct model_class *pair = &classes[model.class_count];
    bool root = model.class_count == 0 || below(12) == 0;
    link_superclass(pair, root ? NULL : below(2) ? pair - 2 : any_instance_side());
    pair[0].count = pair[1].count = 0;
    struct db_description description = describe(pair);
    assert_ok(db_image_add_class(image, root ? NULL : pair->superclass->cls, &description, &pair->cls));
    pair[1].cls = pair->cls + 1;
    model.class_count += 2;
}

static void load_image(size_t class_count, size_t category_count)
{
    db_image *image = new_image();
    for (; class_count && model.class_count < COUNT_OF(classes); class_count--)
        add_class(image);
    for (; category_count; category_count--) {
        struct model_class *pair = any_instance_side();
        struct db_description description = describe(pair);
        assert_ok(db_image_add_category(image, pair->cls, &description, NULL));
    }
    size_t first = below(model.selector_count), count = below(model.selector_count - first);
    const db_selector *references = NULL;
    assert_ok(
        db_image_set_selector_references(image, (struct db_names){model.names + first, count}, &references));
    db_status status;
    if (below(4) == 0) {
        RETRY(status, db_runtime_prelink(runtime, &image, 1));
        assert_ok(status);
    }
    RETRY(status, db_runtime_load(runtime, &image, 1));
    assert_ok(status);
    for (size_t index = 0; index < count; index++)
        model.references[first + index] = references + index;
}

// Sites come into use part of the way through, and on some seeds never. Each is often passed over, so that it
// can sleep through several changes.
static bool sites_give(db_imp expected, db_object *receiver, size_t name, db_selector sent)
{
    if (model.step < model.seed % 3 * STEPS / 2)
        return true;
    struct model_sites *sites = &model.sites[name][below(2)];
    if (!sites->last.head.selector) {
        db_site_init(&sites->last, sent);
        db_versioned_site_init(&sites->versioned, sent);
        db_hashed_site_init(&sites->hashed, sent);
    }
    return (below(2) || db_site_lookup(receiver, &sites->last) == expected) &&
           (below(2) || db_versioned_site_lookup(receiver, &sites->versioned) == expected) &&
           (below(2) || db_hashed_site_lookup(receiver, &sites->hashed) == expected);
}

static void check_send(struct model_class *start, size_t name)
{
    const struct entry *entry = inherited_entry(start, name);
    db_imp expected = entry ? entry->imp : db_forward, found;
    db_object instance = {start->cls};
    db_object *receiver = start->cls->is_metaclass ? db_class_object(start[-1].cls) : &instance;
    db_selector sent = selector_of(name);
    size_t way = below(8);
    do
        found = way == 0   ? db_search(start->cls, sent)
                : way == 1 ? db_lookup_from(start->cls, sent)
                           : db_lookup(receiver, sent);
    while (found == db_no_memory_method);
    db_imp cached = db_cached(start->cls, sent, NULL);
    // A body returns its number, and a forwarded send 0. The class is realized, so this cannot fail.
    bool send_is_right = way != 2 || strategy->send(receiver, sent, 0) == expected(receiver, sent, 0);
    if (found != expected || (cached && cached != expected) || !send_is_right ||
        !sites_give(expected, receiver, name, sent))
        fail_msg("seed %d, step %zu: wrong answer for %c[%s %s]", (int)model.seed, model.step,
                 start->cls->is_metaclass ? '+' : '-', start->cls->name, model.names[name]);
}

// Repeats the recent sends, whose answers are the ones a cache may have kept, and replaces a few of them.
static void check_sends(void)
{
    for (size_t index = 0; index < RECENT; index++) {
        if (below(8) == 0) {
            struct model_class *start = any_class();
            model.recent[index].cls = (size_t)(start - classes);
            model.recent[index].name =
                start->count && below(3) == 0 ? start->entries[below(start->count)].name : any_name();
        }
        check_send(&classes[model.recent[index].cls], model.recent[index].name);
    }
}

static void add_or_replace(bool replace)
{
    struct model_class *owner = any_class();
    struct entry added = {.name = any_name()};
    added.imp = any_body();
    struct entry *entry = own_entry(owner, added.name, 0);
    db_selector name = selector_of(added.name);
    db_imp old = NULL;
    db_status status;
    RETRY(status, replace ? db_class_replace_method(owner->cls, name, added.imp, "v@:", &old)
                          : db_class_add_method(owner->cls, name, added.imp, NULL));
    assert_int_equal(status, entry && !replace ? DB_METHOD_EXISTS : DB_OK);
    assert_ptr_equal(old, entry && replace ? entry->imp : NULL);
    if (!entry || replace)
        *(entry ? entry : prepend(owner, 1)) = added;
}

// The entry that a send would reach, or sometimes one that a category hides.
static struct entry *any_method(db_method_handle *handle)
{
    static db_method_handle handles[ENTRY_LIMIT + 1];
    struct model_class *start = any_class();
    size_t name = any_name(), count = 0;
    struct entry *entry = below(2) ? own_entry(start, name, 1) : NULL;
    db_status status;
    if (entry) {
        RETRY(status, db_class_list_methods(start->cls, handles, COUNT_OF(handles), &count));
        for (size_t index = 0, seen = 0; index < count && seen < 2; index++) {
            *handle = handles[index];
            seen += strcmp(handle->method->name, model.names[name]) == 0;
        }
    } else {
        entry = inherited_entry(start, name);
        RETRY(status, db_class_get_method(start->cls, selector_of(name), handle));
    }
    assert_ok(status);
    assert_ptr_equal(db_method_imp(*handle), entry ? entry->imp : NULL);
    return entry;
}

static void set_body(void)
{
    db_method_handle handle = {0};
    struct entry *entry = any_method(&handle);
    db_imp imp = any_body();
    assert_ptr_equal(db_method_set_imp(handle, imp), entry ? entry->imp : NULL);
    if (entry)
        entry->imp = imp;
}

static void exchange(void)
{
    db_method_handle handles[2] = {0};
    struct entry *first = any_method(&handles[0]), *second = any_method(&handles[1]);
    db_method_exchange(handles[0], handles[1]);
    if (first && second) {
        db_imp imp = first->imp;
        first->imp = second->imp;
        second->imp = imp;
    }
}

static void change_superclass(void)
{
    struct model_class *pair = any_instance_side(), *superclass = any_instance_side(), *above = superclass;
    if (!pair->superclass)
        return;
    while (above && above != pair)
        above = above->superclass;
    db_status status;
    RETRY(status, db_class_set_superclass(pair->cls, superclass->cls, NULL));
    assert_int_equal(status, above ? DB_SUPERCLASS_CYCLE : DB_OK);
    if (!above)
        link_superclass(pair, superclass);
}

static void register_many(void)
{
    size_t first = model.selector_count;
    add_names(below(200));
    struct model_class *start = any_class();
    for (size_t name = below(2) ? first : 0; name < model.selector_count; name += 1 + below(8))
        check_send(start, name);
}

static void take_step(void)
{
    size_t kind = below(32);
    if (kind < 8) {
        size_t class_count = below(3) ? 0 : below(3);
        load_image(class_count, below(4));
    } else if (kind < 18) {
        add_or_replace(kind % 2);
    } else if (kind < 22) {
        set_body();
    } else if (kind < 27) {
        exchange();
    } else if (kind < 29) {
        change_superclass();
    } else if (kind < 31) {
        db_flush_caches(runtime, below(4) ? any_class()->cls : NULL);
    } else {
        register_many();
    }
}

static void run_seed(uint64_t seed, struct db_runtime_options options)
{
    db_status status;
    options.hash_seed = seed / 2 * UINT64_C(0xD1342543DE82EF95);
    RETRY(status, world_try_restart(options));
    assert_ok(status);
    memset(&model, 0, sizeof model);
    model.seed = model.random = seed;
    add_names(40);
    size_t class_count = 1 + below(20);
    load_image(class_count, below(seed % 8 ? 20 : 200));
    for (model.step = 0; model.step < STEPS; model.step++) {
        check_sends();
        take_step();
    }
}

// Set DISPATCHBENCH_TEST_SEEDS for a longer hunt after changing a strategy.
static uint64_t seed_count(void)
{
    const char *wanted = getenv("DISPATCHBENCH_TEST_SEEDS");
    return wanted ? strtoull(wanted, NULL, 10) : SEEDS;
}

TEST(every_policy_gives_the_answers_of_the_model)
{
    for (uint64_t seed = 0; seed < 3 * seed_count(); seed++)
        run_seed(seed,
                 (struct db_runtime_options){.policy = (db_policy)(DB_POLICY_REALLOC_MEMMOVE + seed % 3)});
}

TEST(answers_stay_right_when_one_allocation_in_eight_fails)
{
    for (uint64_t seed = 0; seed < seed_count(); seed++) {
        gate_random = seed;
        run_seed(seed, (struct db_runtime_options){.gate = {allow_most, NULL}});
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(every_policy_gives_the_answers_of_the_model),
        WORLD_TEST(answers_stay_right_when_one_allocation_in_eight_fails),
    };
    int failures = run_for_strategies("", tests, COUNT_OF(tests));
    for (size_t index = 0; index < COUNT_OF(tuned_variants); index++) {
        strategy = tuned_variants[index];
        print_message("tuned without %zu of its parts\n", index);
        failures += cmocka_run_group_tests(tests, NULL, NULL);
    }
    return failures != 0;
}
