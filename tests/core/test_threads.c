// Sends beside changes on other threads. A number in a test's name is that of the behaviour in
// docs/dispatch.md. cmocka's assertions work only on the main thread, so the others count their faults.
#include "core/world.h"

#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    THREAD_LIMIT = 10,
    SENDERS = 3,
    SUBCLASSES = 8,
    STEADY = 40,
    VERSIONS = 400
};

typedef void thread_job(size_t index, db_thread *thread);

// A bit for each thread that registers, by its index.
static unsigned registering;
static bool with_sites;

static struct {
    thread_job *job;
    pthread_t threads[THREAD_LIMIT];
    size_t count;
    pthread_barrier_t start;
    atomic_size_t faults, rounds, version, calls;
    atomic_bool stop;
} crew;

static db_class *root, *subclasses[SUBCLASSES];

static void expect(bool condition)
{
    if (!condition)
        crew.faults++;
}

static void *run_job(void *index)
{
    db_thread *thread = registering >> (size_t)index & 1 ? db_thread_register(runtime) : NULL;
    pthread_barrier_wait(&crew.start);
    crew.job((size_t)index, thread);
    db_thread_unregister(thread);
    return NULL;
}

static void start_threads(size_t count, thread_job *job)
{
    memset(&crew, 0, sizeof crew);
    crew.job = job;
    crew.count = count;
    pthread_barrier_init(&crew.start, NULL, (unsigned)count);
    for (size_t index = 0; index < count; index++)
        assert_int_equal(pthread_create(&crew.threads[index], NULL, run_job, (void *)index), 0);
}

static void finish_threads(void)
{
    crew.stop = true;
    for (size_t index = 0; index < crew.count; index++)
        pthread_join(crew.threads[index], NULL);
    pthread_barrier_destroy(&crew.start);
    assert_int_equal(crew.faults, 0);
}

static void load_family(const char *root_members)
{
    db_image *app = new_image();
    root = new_class(app, "Root", NULL, root_members);
    for (size_t index = 0; index < SUBCLASSES; index++)
        subclasses[index] =
            new_class(app, text("Sub%zu", index), index % 2 ? subclasses[index - 1] : root, "");
    load(app);
}

// One site of each kind, which all threads share.
static struct {
    db_site last;
    db_versioned_site versioned;
    db_hashed_site hashed;
} sites;

static void init_sites(db_selector sent)
{
    db_site_init(&sites.last, sent);
    db_versioned_site_init(&sites.versioned, sent);
    db_hashed_site_init(&sites.hashed, sent);
}

static db_imp ask_site(size_t which, db_object *receiver)
{
    return which % 3 == 0   ? db_site_lookup(receiver, &sites.last)
           : which % 3 == 1 ? db_versioned_site_lookup(receiver, &sites.versioned)
                            : db_hashed_site_lookup(receiver, &sites.hashed);
}

ACTION(initialize_slowly)
{
    // A send from here must not leave a cached answer that lets the other threads past the wait.
    expect(db_lookup(&(db_object){subclasses[1]}, selector("run")) != db_forward);
    for (size_t which = 0; which < 3; which++)
        expect(ask_site(which, &(db_object){subclasses[1]}) != db_forward);
    for (int turn = 0; turn < 20; turn++)
        sched_yield();
    crew.calls++;
    return 0;
}

static void send_first_message(size_t index, db_thread *thread __attribute__((unused)))
{
    if (index % 2)
        expect(try_send(subclasses[1], "-run") == DB_OK);
    else
        expect(ask_site(index, &(db_object){subclasses[1]}) != db_forward);
    expect(crew.calls == 3);
}

TEST(initialize_runs_once_and_racing_senders_wait_for_it)
{
    for (int round = 0; round < 10; round++) {
        world_restart((struct db_runtime_options){0});
        load_family("+initialize -run");
        set_action("+[Root initialize]", initialize_slowly);
        init_sites(selector("run"));
        start_threads(6, send_first_message);
        finish_threads();
        assert_int_equal(crew.calls, 3);
    }
}

static db_image *libraries[THREAD_LIMIT];

static void load_library(size_t index, db_thread *thread __attribute__((unused)))
{
    expect(db_runtime_load(runtime, &libraries[index], 1) == DB_OK);
}

TEST(behaviour_12_ten_threads_load_a_library_each)
{
    load_family("");
    for (size_t index = 0; index < THREAD_LIMIT; index++) {
        libraries[index] = new_image();
        for (size_t member = 0; member < 20; member++) {
            new_class(libraries[index], text("C%zu.%zu", index, member), root, "+load");
            new_category(libraries[index], text("%zu.%zu", index, member), root, "+load");
        }
    }
    start_threads(THREAD_LIMIT, load_library);
    finish_threads();
    const char *calls = take_calls();
    for (size_t index = 0; index < THREAD_LIMIT * 40; index++) {
        const char *label =
            text(index % 2 ? "+[C%zu.%zu load]" : "+[Root(%zu.%zu) load]", index / 40, index % 40 / 2);
        const char *first = strstr(calls, label);
        assert_true(first && !strstr(first + 1, label));
    }
}

static db_selector changing, steady[STEADY];

// The changing method's body is its version. A send must reach one at least as new as the last that was
// complete when it began, and no newer than the one in progress when it ended.
static void send_until_stopped(size_t index, db_thread *thread)
{
    for (size_t turn = index; !crew.stop; turn++) {
        db_class *cls = subclasses[turn % SUBCLASSES];
        db_object *receiver = turn % 3 ? &(db_object){cls} : db_class_object(cls);
        size_t before = crew.version;
        uintptr_t reached = (thread ? strategy->send : db_lookup(receiver, changing))(receiver, changing, 0);
        expect(reached >= before && reached <= crew.version + 1);
        if (with_sites) {
            before = crew.version;
            reached = ask_site(turn / 7, receiver)(receiver, changing, 0);
            expect(reached >= before && reached <= crew.version + 1);
        }
        size_t which = turn / SUBCLASSES % STEADY;
        expect(db_lookup(receiver, steady[which]) == numbered_body(which + 1));
        if (turn % 64 == 0) {
            db_thread_checkpoint(thread);
            crew.rounds++;
            sched_yield();
        }
    }
}

static void start_senders(void)
{
    load_family("");
    changing = selector("changing");
    assert_ok(db_class_add_method(root, changing, numbered_body(0), NULL));
    for (size_t index = 0; index < STEADY; index++) {
        steady[index] = selector(text("steady%zu", index));
        assert_ok(db_class_add_method(root, steady[index], numbered_body(index + 1), NULL));
    }
    init_sites(changing);
    start_threads(SENDERS, send_until_stopped);
}

static void change_beside_senders(void (*change)(size_t version))
{
    start_senders();
    db_thread *thread = registering == UINT_MAX ? db_thread_register(runtime) : NULL;
    for (size_t version = 1; version <= (thread ? VERSIONS : VERSIONS / 8); version++) {
        change(version);
        crew.version = version;
        db_thread_checkpoint(thread);
        for (size_t rounds = crew.rounds; crew.rounds == rounds;)
            sched_yield();
    }
    db_thread_unregister(thread);
    finish_threads();
}

// Each image also brings new selectors, which makes some strategies move their tables.
static void attach_version(size_t version)
{
    db_image *bundle = new_image();
    const db_selector *references = NULL;
    struct db_description description = {
        .name = "Bundle", .instance_methods = DB_METHOD_ARRAY({"changing", NULL, numbered_body(version)})};
    assert_ok(db_image_add_category(bundle, root, &description, NULL));
    assert_ok(db_image_set_selector_references(bundle, numbered_names(version * 200, 200), &references));
    load(bundle);
}

TEST(behaviour_6_no_send_after_a_load_reaches_the_hidden_method)
{
    change_beside_senders(attach_version);
}

static void swizzle_version(size_t version)
{
    db_selector spare = selector("spare");
    db_method_handle handle = method(root, "changing");
    if (version % 3 == 0) {
        db_method_set_imp(handle, numbered_body(version));
    } else if (version % 3 == 1) {
        assert_ok(db_class_replace_method(root, changing, numbered_body(version), NULL, NULL));
    } else {
        assert_ok(db_class_replace_method(root, spare, numbered_body(version), NULL, NULL));
        db_method_exchange(handle, method(root, "spare"));
    }
}

TEST(no_send_after_a_swizzle_reaches_the_old_body)
{
    change_beside_senders(swizzle_version);
}

// New classes and selectors take part in sends, so that shared tables grow under the readers.
static void grow_and_flush(size_t version)
{
    db_image *bundle = new_image();
    db_class *cls = new_class(bundle, text("New%zu", version), subclasses[version % SUBCLASSES], "");
    load(bundle);
    for (size_t index = 0; index < STEADY; index++) {
        expect(db_lookup_from(cls, steady[index]) == numbered_body(index + 1));
        expect(db_lookup_from(subclasses[0], selector(text("new%zu.%zu", version, index % 8))) == db_forward);
    }
    db_flush_caches(runtime, version % 2 ? root : NULL);
    db_method_set_imp(method(root, "changing"), numbered_body(version));
}

TEST(sends_stay_right_while_tables_grow_and_are_flushed)
{
    change_beside_senders(grow_and_flush);
}

enum {
    WIDE_CLASSES = 40,
    WIDE_METHODS = 300
};
static db_class *wide_classes[WIDE_CLASSES];
static const db_selector *wide_selectors;

static void send_ever_more_selectors(size_t index, db_thread *thread)
{
    unsigned seed = (unsigned)index + 1;
    for (size_t number = 0; number < WIDE_CLASSES; number++) {
        for (size_t turn = 0; turn < 3 * WIDE_METHODS; turn++) {
            size_t which = (size_t)rand_r(&seed) % (1 + turn / 3);
            uintptr_t result = 0;
            expect(db_send(&(db_object){wide_classes[number]}, wide_selectors[which], 0, &result) == DB_OK);
            expect(result == (number / 2 + which) % BODY_COUNT);
        }
        db_thread_checkpoint(thread);
    }
}

// Every other class inherits, so that a miss also reads a table that other threads are filling.
TEST(threads_that_only_send_get_right_answers_while_caches_grow)
{
    db_image *app = new_image();
    struct db_names names = numbered_names(0, WIDE_METHODS);
    for (size_t number = 0; number < WIDE_CLASSES; number++)
        wide_classes[number] = number % 2
                                   ? new_class(app, text("C%zu", number), wide_classes[number - 1], "")
                                   : new_numbered_class(app, text("C%zu", number), NULL, names, number / 2);
    assert_ok(db_image_set_selector_references(app, names, &wide_selectors));
    load(app);
    start_threads(4, send_ever_more_selectors);
    finish_threads();
}

// Each body that class n ever has returns n, plus a multiple of SUBCLASSES.
static void send_to_every_class(size_t index, db_thread *thread __attribute__((unused)))
{
    for (size_t turn = index; !crew.stop; turn++) {
        size_t number = turn * (2 * index + 1) % SUBCLASSES;
        expect(ask_site(turn, &(db_object){subclasses[number]})(NULL, 0, 0) % SUBCLASSES == number);
        if (turn % 256 == 0) {
            crew.rounds++;
            sched_yield();
        }
    }
}

TEST(a_shared_site_never_pairs_a_class_with_the_method_of_another)
{
    load_family("");
    db_selector own = selector("own");
    for (size_t number = 0; number < SUBCLASSES; number++)
        assert_ok(db_class_add_method(subclasses[number], own, numbered_body(number), NULL));
    init_sites(own);
    start_threads(SENDERS, send_to_every_class);
    for (size_t version = 0; version < VERSIONS; version++) {
        size_t number = version % SUBCLASSES;
        db_imp imp = numbered_body(version);
        assert_ok(db_class_replace_method(subclasses[number], own, imp, NULL, NULL));
        for (size_t rounds = crew.rounds; crew.rounds == rounds;)
            sched_yield();
        expect(ask_site(version, &(db_object){subclasses[number]}) == imp);
    }
    finish_threads();
}

// Checkpoints only when asked: once for each step of `version`.
static void checkpoint_on_request(size_t index __attribute__((unused)), db_thread *thread)
{
    for (crew.calls++; !crew.stop; sched_yield()) {
        if (crew.rounds < crew.version) {
            db_thread_checkpoint(thread);
            crew.rounds++;
        }
    }
}

// Returns the garbage that is left.
static uint64_t churn(db_selector sent)
{
    for (size_t change = 0; change < 1000; change++) {
        db_lookup_from(subclasses[change % SUBCLASSES], sent);
        db_flush_caches(runtime, root);
    }
    return db_runtime_usage(runtime).garbage_bytes;
}

TEST(old_tables_wait_for_a_checkpoint_and_no_longer)
{
    load_family("-run");
    db_selector run = selector("run");
    start_threads(1, checkpoint_on_request);
    while (!crew.calls)
        sched_yield();
    uint64_t held = 0;
    for (int round = 0; round < 10; round++) {
        uint64_t garbage = churn(run);
        expect(garbage >= held);
        held = garbage;
    }
    // Ten times the changes, and less garbage at the end.
    uint64_t garbage = 0;
    for (int round = 0; round < 100; round++) {
        for (crew.version++; crew.rounds < crew.version;)
            sched_yield();
        garbage = churn(run);
    }
    finish_threads();
    assert_in_range(garbage, 0, held / 2);
    if (strategy->rules != DB_RULES_DEFAULT)
        assert_true(held >= 10 * 1000 * 16);
}

static _Atomic db_selector agreed[3000];

static void register_selectors(size_t index, db_thread *thread __attribute__((unused)))
{
    for (size_t turn = 0; turn < COUNT_OF(agreed); turn++) {
        size_t number = index % 2 ? turn : COUNT_OF(agreed) - 1 - turn;
        char name[32];
        snprintf(name, sizeof name, "racing%zu", number);
        db_selector registered = db_selector_register(runtime, name);
        expect(strcmp(db_selector_name(runtime, registered), name) == 0);
        db_selector earlier = atomic_exchange(&agreed[number], registered);
        expect(!earlier || earlier == registered);
    }
}

TEST(racing_threads_agree_on_selectors)
{
    memset(agreed, 0, sizeof agreed);
    start_threads(4, register_selectors);
    finish_threads();
}

static void swap_associations(size_t index __attribute__((unused)), db_thread *thread __attribute__((unused)))
{
    for (int turn = 0; turn < 2000; turn++) {
        db_object *value = db_object_create(root), *got = NULL;
        db_pool pool = {0};
        expect(db_association_set(db_class_object(root), &crew, value, DB_ASSOCIATE_RETAIN) == DB_OK);
        db_release(value);
        expect(db_association_get(db_class_object(root), &crew, &pool, &got) == DB_OK && got->isa == root);
        db_pool_drain(&pool);
    }
}

ACTION(count_call)
{
    return crew.calls++;
}

TEST(an_atomic_association_outlives_its_replacement_by_another_thread)
{
    load_family("-dealloc");
    set_action("-[Root dealloc]", count_call);
    start_threads(4, swap_associations);
    finish_threads();
    db_associations_remove(db_class_object(root));
    assert_int_equal(crew.calls, 4 * 2000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(initialize_runs_once_and_racing_senders_wait_for_it),
        WORLD_TEST(behaviour_12_ten_threads_load_a_library_each),
        WORLD_TEST(a_shared_site_never_pairs_a_class_with_the_method_of_another),
        WORLD_TEST(old_tables_wait_for_a_checkpoint_and_no_longer),
        WORLD_TEST(racing_threads_agree_on_selectors),
        WORLD_TEST(an_atomic_association_outlives_its_replacement_by_another_thread),
    };
    const struct CMUnitTest sending[] = {
        WORLD_TEST(behaviour_6_no_send_after_a_load_reaches_the_hidden_method),
        WORLD_TEST(no_send_after_a_swizzle_reaches_the_old_body),
        WORLD_TEST(sends_stay_right_while_tables_grow_and_are_flushed),
        WORLD_TEST(threads_that_only_send_get_right_answers_while_caches_grow),
    };
    registering = UINT_MAX;
    int failed = run_for_strategies("", tests, COUNT_OF(tests));
    const unsigned all_some_and_none[] = {UINT_MAX, 1, 0};
    for (size_t index = 0; index < COUNT_OF(all_some_and_none); index++) {
        registering = all_some_and_none[index];
        with_sites = registering != 1;
        failed |= run_for_strategies("", sending, COUNT_OF(sending));
    }
    return failed;
}
