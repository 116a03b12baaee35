// When tables are freed while threads do not register. A strategy whose probe can be held in mid-read makes
// each race happen every time.
#include "core/world.h"

#include <pthread.h>
#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TABLE_BYTES = 40000, // enough that each retirement tries a collection
    LEVEL_BYTES = 64 * 1024
};

static db_class *root;
static db_selector run;
static sem_t arrived, resumed;
static _Thread_local bool holds_probe;
static atomic_bool out_of_memory;

static void pause_thread(void)
{
    sem_post(&arrived);
    sem_wait(&resumed);
}

struct table {
    db_selector selector;
    db_imp imp;
};

DB_INLINE bool probe(const db_class *cls, db_selector sent, db_imp *imp, size_t *probes)
{
    const struct table *table = (const struct table *)cls->cache[0];
    ++*probes;
    if (!table || table->selector != sent)
        return false;
    if (holds_probe)
        pause_thread();
    *imp = table->imp;
    return true;
}

DB_DEFINE_ENTRY_POINTS(probe)

static void drop_table(db_class *cls)
{
    db_shared_retire(cls->runtime, (void *)atomic_exchange(&cls->cache[0], 0), TABLE_BYTES);
}

static void fill(db_class *cls, db_selector sent, db_imp imp)
{
    drop_table(cls);
    struct table *table = db_shared_allocate(cls->runtime, TABLE_BYTES);
    if (table)
        *table = (struct table){sent, imp};
    cls->cache[0] = (uintptr_t)table;
}

static void invalidate(db_runtime *changed, const struct db_change *change)
{
    db_visit_affected(changed, change, drop_table);
}

static const db_strategy holding = {.name = "holding",
                                    DB_ENTRY_POINTS(probe),
                                    .fill = fill,
                                    .invalidate = invalidate,
                                    .release_class = drop_table};

static bool allow(void *context __attribute__((unused)), size_t bytes __attribute__((unused)))
{
    if (!out_of_memory)
        return true;
    sem_post(&resumed);
    return false;
}

static void start(void)
{
    world_restart((struct db_runtime_options){.gate = {allow, NULL}});
    db_image *app = new_image();
    root = new_numbered_class(app, "Root", NULL, DB_NAME_ARRAY("run"), 7);
    load(app);
    run = selector("run");
    assert_ptr_equal(db_lookup_from(root, run), numbered_body(7));
}

static pthread_t spawn(void *(*job)(void *))
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, job, NULL), 0);
    return thread;
}

// A job returns something if all its answers were right.
static void join(pthread_t thread)
{
    void *right = NULL;
    pthread_join(thread, &right);
    assert_non_null(right);
}

static void *look_up(void)
{
    return db_lookup_from(root, run) == numbered_body(7) ? root : NULL;
}

// Its only call is a cache hit.
static void *hit_slowly(void *unused __attribute__((unused)))
{
    holds_probe = true;
    return look_up();
}

TEST(a_table_outlives_a_hit_that_is_under_way_and_no_more)
{
    start();
    pthread_t reader = spawn(hit_slowly);
    sem_wait(&arrived);
    for (uint64_t tables = 1; tables <= 3; tables++) {
        db_flush_caches(runtime, NULL);
        assert_int_equal(db_runtime_usage(runtime).garbage_bytes, tables * TABLE_BYTES);
        assert_non_null(look_up());
    }
    sem_post(&resumed);
    join(reader);
    db_flush_caches(runtime, NULL);
    assert_int_equal(db_runtime_usage(runtime).garbage_bytes, 0);
}

// The refused allocation resumes the reader. Not waiting for it is a race, which ThreadSanitizer reports.
TEST(with_no_memory_to_list_a_table_the_writer_waits_for_the_hit)
{
    start();
    uint64_t before = db_runtime_usage(runtime).heap.live_bytes;
    pthread_t reader = spawn(hit_slowly);
    sem_wait(&arrived);
    out_of_memory = true;
    db_flush_caches(runtime, root);
    out_of_memory = false;
    join(reader);
    assert_int_equal(db_runtime_usage(runtime).heap.live_bytes, before - TABLE_BYTES);
}

#ifndef DB_SANITIZED // a sanitizer's own threads do not survive a fork
TEST(a_forked_child_does_not_wait_for_its_parent_s_threads)
{
    start();
    pthread_t reader = spawn(hit_slowly);
    sem_wait(&arrived);
    pid_t child = fork();
    if (!child) {
        db_flush_caches(runtime, NULL);
        _exit(db_runtime_usage(runtime).garbage_bytes != 0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    sem_post(&resumed);
    join(reader);
    assert_int_equal(status, 0);
}
#endif

static void *churn(void *unused __attribute__((unused)))
{
    for (int change = 0; change < 5000; change++) {
        db_flush_caches(runtime, root);
        if (!look_up() || db_runtime_usage(runtime).garbage_bytes > LEVEL_BYTES)
            return NULL;
    }
    return root;
}

static void *churn_and_sleep(void *unused)
{
    void *right = churn(unused);
    pause_thread();
    return right;
}

TEST(memory_stays_level_as_threads_take_turns_and_sleep_or_exit)
{
    start();
    pthread_t sleepers[3];
    for (size_t turn = 0; turn < COUNT_OF(sleepers); turn++) {
        sleepers[turn] = spawn(churn_and_sleep);
        sem_wait(&arrived);
        join(spawn(churn));
    }
    void *right = churn(NULL);
    for (size_t turn = 0; turn < COUNT_OF(sleepers); turn++)
        sem_post(&resumed);
    for (size_t turn = 0; turn < COUNT_OF(sleepers); turn++)
        join(sleepers[turn]);
    assert_non_null(right);
}

static pthread_key_t farewell;
static atomic_int right_farewells;

// Sets its key again once, so that it also runs after the library has seen the thread end.
static void send_farewell(void *again)
{
    right_farewells += look_up() != NULL;
    if (again == root)
        pthread_setspecific(farewell, &farewell);
}

static void *send_and_exit(void *unused __attribute__((unused)))
{
    pthread_setspecific(farewell, root);
    return look_up();
}

TEST(a_thread_may_send_while_it_exits)
{
    start();
    right_farewells = 0;
    assert_int_equal(pthread_key_create(&farewell, send_farewell), 0);
    for (int turn = 0; turn < 3; turn++)
        join(spawn(send_and_exit));
    pthread_key_delete(farewell);
    assert_int_equal(right_farewells, 6);
    assert_non_null(churn(NULL));
}

int main(void)
{
    sem_init(&arrived, 0, 0);
    sem_init(&resumed, 0, 0);
    const struct CMUnitTest held[] = {
        WORLD_TEST(a_table_outlives_a_hit_that_is_under_way_and_no_more),
        WORLD_TEST(with_no_memory_to_list_a_table_the_writer_waits_for_the_hit),
#ifndef DB_SANITIZED
        WORLD_TEST(a_forked_child_does_not_wait_for_its_parent_s_threads),
#endif
    };
    const struct CMUnitTest tests[] = {
        WORLD_TEST(memory_stays_level_as_threads_take_turns_and_sleep_or_exit),
        WORLD_TEST(a_thread_may_send_while_it_exits),
    };
    strategy = &holding;
    int failed = cmocka_run_group_tests(held, NULL, NULL);
    return run_for_strategies("", tests, COUNT_OF(tests)) || failed;
}
