// A recorded process can overwrite its spool, or die half-way through writing to it.
#include "record/convert.h"
#include "support/program.h"
#include "workload/prepare.h"

#include <sys/mman.h>

static struct spool *spool;
static struct recorded_process process = {.program_count = 1, .spool_size = SPOOL_SIZE};

static int map_spool(G_GNUC_UNUSED void **state)
{
    spool =
        mmap(NULL, SPOOL_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    process.spools[0] = spool;
    return spool == MAP_FAILED;
}

static void add_event(int kind, uint32_t number, const char *first, const char *second)
{
    char *event = spool->data + spool->journal_size;
    *event = (char)kind;
    memcpy(event + 1, &number, sizeof number);
    memcpy(event + 1 + sizeof number, &(uint64_t){number}, sizeof(uint64_t));
    char *end = stpcpy(stpcpy(event + EVENT_HEADER_SIZE, first) + 1, second) + 1;
    spool->journal_size = (unsigned)(end - spool->data);
}

TEST(gaps_are_filled_and_unfinished_messages_counted)
{
    add_event(EVENT_START_MODULE, 0, "app", "");
    add_event(EVENT_CLASS, 0, "Orphan", "Unseen");
    add_event(EVENT_CLASS, 0, "Orphan", "");
    add_event(EVENT_INSTANCE_METHOD, 0, "ofTheDuplicate", "");
    add_event(EVENT_MESSAGE, 0, "Stranger", "");
    add_event(EVENT_SELECTOR, 0, "run", "");
    add_event(EVENT_MESSAGE, 0, "Orphan", "Orphan");
    add_event(EVENT_CALL, 1, "", "");
    add_event(EVENT_CALL, 2, "", "");
    memcpy(spool_chunk(spool, SPOOL_SIZE, 0), (uint16_t[]){1, 0, 2, 1}, 4 * sizeof(uint16_t));
    spool->chunk_count = 1;

    uint64_t lost;
    g_autoptr(Workload) workload = spool_convert(&process, &lost, NULL);
    assert_non_null(workload);
    assert_int_equal(lost, 1);
    assert_int_equal(workload->send_count, 2);
    assert_int_equal(workload->class_count, 3);
    assert_int_equal(workload->classes[0].members[INSTANCE_METHODS].count, 0);
    assert_true(workload->classes[workload->classes[0].superclass].placeholder);
    assert_int_equal(workload->messages[0].receiver, workload_find_class(workload, "Stranger"));
}

TEST(a_category_waits_for_its_late_class)
{
    spool->journal_size = 0;
    add_event(EVENT_START_MODULE, 0, "app", "");
    add_event(EVENT_CATEGORY, 0, "Early", "Late");
    add_event(EVENT_INSTANCE_METHOD, 0, "run", "");
    add_event(EVENT_LATE_MODULE, 0, "plugin", "");
    add_event(EVENT_CLASS, 0, "Late", "");
    uint64_t lost;
    g_autoptr(Workload) workload = spool_convert(&process, &lost, NULL);
    assert_non_null(workload);
    assert_int_equal(workload->category_count, 2);
    assert_int_equal(workload->categories[0].class_index, NO_CLASS);
    assert_int_equal(workload->categories[1].class_index, 0);
    assert_int_equal(workload->categories[1].members[INSTANCE_METHODS].count, 1);
}

TEST(a_superclass_that_comes_too_late_is_loaded_at_start)
{
    spool->journal_size = 0;
    add_event(EVENT_LATE_MODULE, 0, "first", "");
    add_event(EVENT_CLASS, 0, "Sub", "Super");
    add_event(EVENT_LATE_MODULE, 0, "second", "");
    add_event(EVENT_CLASS, 0, "Super", "");
    uint64_t lost;
    g_autoptr(Workload) workload = spool_convert(&process, &lost, NULL);
    assert_non_null(workload);
    assert_true(workload->images[0].late && !workload->images[1].late);
}

TEST(a_file_is_one_image_whatever_happens_while_it_loads)
{
    spool->journal_size = 0;
    add_event(EVENT_LATE_MODULE, 0, "/one/plugin", "");
    add_event(EVENT_CLASS, 0, "Sub", "Super");
    add_event(EVENT_LATE_MODULE, 0, "/another/plugin", "");
    add_event(EVENT_LATE_MODULE, 0, "/one/plugin", "");
    add_event(EVENT_CLASS, 0, "Super", "");
    uint64_t lost;
    g_autoptr(Workload) workload = spool_convert(&process, &lost, NULL);
    assert_non_null(workload);
    assert_int_equal(workload->image_count, 2);
    assert_int_equal(workload->images[0].classes.count, 2);
    assert_string_equal(workload_name(workload, workload->images[1].name), "plugin (2)");
}

TEST(any_events_give_a_workload_that_reads_back_or_an_error)
{
    static const char *const names[] = {"", "A", "B", "C", "D", "\xFF"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int converted = 0;
    for (int round = 0; round < 300; round++) {
        spool->journal_size = 0;
        for (int index = 0; index < 30; index++) {
            int kind = g_rand_int_range(random, 0, EVENT_SELECTOR + 2);
            uint32_t draw = g_rand_int(random);
            add_event(kind, draw % 4, names[draw / 4 % 6], names[draw / 24 % 6]);
            spool_chunk(spool, SPOOL_SIZE, (size_t)index % 2)[index] = (uint16_t)(draw % 5);
        }
        spool->journal_size -= g_rand_int(random) % 8;
        spool->chunk_count = 2;
        process.spools[1] = spool;
        process.program_count = round % 3 ? 1 : 2;
        uint64_t lost;
        g_autoptr(GError) error = NULL;
        g_autoptr(Workload) workload = spool_convert(&process, &lost, &error);
        if (!workload) {
            assert_contains(error->message, "superclass cycle");
            continue;
        }
        converted++;
        assert_true(workload_write(workload, scratch_path("random.json"), NULL));
        g_autoptr(Workload) copy = workload_open(scratch_path("random.json"), 0, NULL);
        assert_non_null(copy);
        assert_int_equal(workload_digest(copy), workload_digest(workload));
    }
    assert_true(converted > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gaps_are_filled_and_unfinished_messages_counted),
        cmocka_unit_test(a_category_waits_for_its_late_class),
        cmocka_unit_test(a_superclass_that_comes_too_late_is_loaded_at_start),
        cmocka_unit_test(a_file_is_one_image_whatever_happens_while_it_loads),
        cmocka_unit_test(any_events_give_a_workload_that_reads_back_or_an_error),
    };
    return cmocka_run_group_tests(tests, map_spool, NULL);
}
