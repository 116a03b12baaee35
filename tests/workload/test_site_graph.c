#include "support/unit.h"
#include "workload/site_graph.h"
#include "workload/support.h"

// Site 0 sends selector 7 to three classes, and sites 1 to 5 each send selector 8 to one.
static struct trace_message messages[] = {{.receiver = 0, .selector = 7},
                                          {.receiver = 0, .selector = 8},
                                          {.receiver = 0, .selector = 7, .to_class = true},
                                          {.receiver = 1, .selector = 7}};
static uint32_t sites[] = {0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 5, 0, 5, 0, 3, 0, 0, 0, 0};
static uint32_t sends[] = {0, 1, 0, 1, 2, 1, 0, 1, 3, 1, 2, 1, 2, 1, 3, 1, 3, 3, 3, 3};
static const struct workload small = {.messages = messages,
                                      .message_count = 4,
                                      .sends = sends,
                                      .send_count = 20,
                                      .sites = sites,
                                      .site_count = 6};

TEST(a_site_has_its_selector_its_sends_and_its_commonest_successors)
{
    g_autoptr(SiteGraph) graph = site_graph_new(&small, EVERY_SEND);
    assert_int_equal(graph->counted_sends, 20);
    const struct site expected[] = {{7, 0, 12, {5, 0, 3, 1}, 4}, {8, 1, 1, {0}, 1}, {8, 1, 1, {0}, 1},
                                    {8, 1, 2, {0}, 1},           {8, 1, 1, {0}, 1}, {8, 1, 3, {0}, 1}};
    assert_int_equal(graph->site_count, G_N_ELEMENTS(expected));
    assert_memory_equal(graph->sites, expected, sizeof expected);
}

TEST(polymorphism_is_counted_exactly)
{
    struct site_polymorphism counts = site_polymorphism(&small);
    assert_int_equal(counts.sites_for_90_percent, 4);
    assert_int_equal(counts.one_class_sends, 8);
    assert_int_equal(counts.same_as_last_sends, 6 + 3);
    assert_int_equal(counts.among_last_two_sends, 8 + 3);
}

TEST(a_sample_of_a_recording_describes_every_site_and_finds_the_usual_branches)
{
    g_autoptr(Workload) workload = prepared("autogsdoc", NULL, &(struct preparation){0});
    g_autoptr(SiteGraph) whole = site_graph_new(workload, EVERY_SEND);
    g_autoptr(SiteGraph) sample = site_graph_new(workload, 1 << 18);
    assert_int_equal(sample->counted_sends, 1 << 18);
    size_t agreeing_sends = 0;
    for (uint32_t site = 0; site < workload->site_count; site++) {
        assert_int_equal(sample->sites[site].selector, whole->sites[site].selector);
        if (sample->sites[site].successors[0] == whole->sites[site].successors[0])
            agreeing_sends += whole->sites[site].sends;
    }
    assert_in_range(agreeing_sends, workload->send_count * 9 / 10, workload->send_count);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_site_has_its_selector_its_sends_and_its_commonest_successors),
        cmocka_unit_test(polymorphism_is_counted_exactly),
        cmocka_unit_test(a_sample_of_a_recording_describes_every_site_and_finds_the_usual_branches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
