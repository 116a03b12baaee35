// The stopping rule of `versus`, on made-up pairs in which the truth is known.
#include "support/unit.h"
#include "versus/stopping.h"

#include <math.h>

enum {
    MOST_ROUNDS = 200
};

struct truth {
    double slowdown, noise;
    double stalls; // the chance that a sample takes up to five times as long
};

static double sample(GRand *random, struct truth truth)
{
    double normal = sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
    return exp(normal * truth.noise) *
           (g_rand_double(random) < truth.stalls ? g_rand_double_range(random, 1, 5) : 1);
}

static enum verdict play(GRand *random, struct truth truth, double threshold, size_t cases)
{
    g_autoptr(Result) result = result_new();
    struct result_case *old = result_add(result, (struct case_identity){.strategy = "old"}, "ns");
    struct result_case *new = result_add(result, (struct case_identity){.strategy = "new"}, "ns");
    struct row row = {old, new, VERDICT_INCONCLUSIVE, .drift = 1};
    for (unsigned round = 1; round <= MOST_ROUNDS && row.verdict == VERDICT_INCONCLUSIVE; round++) {
        double shared = g_rand_double_range(random, 5, 10); // the layout's luck and the machine's speed
        case_add_sample(old, shared * sample(random, truth));
        case_add_sample(new, shared * sample(random, truth) * (1 + truth.slowdown));
        if (is_look(round) || round == MOST_ROUNDS)
            judge_pairs(&row, (struct rule){threshold, cases, count_looks(MOST_ROUNDS)});
    }
    assert_true(fabs(row.new_value / row.old_value / row.change.value - 1) < 1e-12);
    return row.verdict;
}

static unsigned count_verdicts(enum verdict verdict, unsigned trials, struct truth truth, double threshold,
                               size_t cases)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned count = 0;
    while (trials-- > 0)
        count += play(random, truth, threshold, cases) == verdict;
    return count;
}

TEST(the_looks_are_counted_as_they_are_taken)
{
    unsigned looks = 0;
    for (unsigned rounds = 1; rounds <= 1000; rounds++) {
        assert_int_equal(count_looks(rounds), looks + 1);
        looks += is_look(rounds);
        assert_true(!is_look(rounds) || rounds % 2 == 0);
    }
    assert_int_equal(looks, 13);
}

// With a threshold of 0 no case is ever settled as unchanged, so each gets every look.
TEST(looking_again_and_again_keeps_the_error_rate)
{
    assert_in_range(count_verdicts(VERDICT_SLOWER, 1000, (struct truth){0, 0.02, 0}, 0, 1), 1, 25);
    assert_in_range(count_verdicts(VERDICT_SLOWER, 1000, (struct truth){0, 0.02, 0.3}, 0, 1), 0, 25);
}

TEST(many_cases_share_that_rate)
{
    assert_in_range(count_verdicts(VERDICT_SLOWER, 20 * 100, (struct truth){0, 0.02, 0.1}, 0, 100), 0, 1);
}

TEST(a_change_past_the_threshold_is_rarely_called_unchanged)
{
    assert_in_range(count_verdicts(VERDICT_UNCHANGED, 1000, (struct truth){0.051, 0.02, 0.1}, 0.05, 1), 0,
                    25);
}

TEST(small_changes_are_found)
{
    assert_in_range(count_verdicts(VERDICT_SLOWER, 200, (struct truth){0.02, 0.01, 0.05}, 0.01, 4), 195, 200);
    assert_in_range(count_verdicts(VERDICT_FASTER, 200, (struct truth){-0.02, 0.01, 0.05}, 0.01, 4), 195,
                    200);
    assert_in_range(count_verdicts(VERDICT_UNCHANGED, 200, (struct truth){0, 0.01, 0.05}, 0.01, 4), 195, 200);
}

// The machine slows between the two sides' third slices, which would move the median of only one.
TEST(a_change_of_speed_between_slices_cancels_out)
{
    g_autoptr(json_t) old = json_pack("[f f f f f]", 10., 10., 10., 15., 15.),
                      new = json_pack("[f f f f f f]", 11., 11., 16.5, 16.5, 16.5, 99.);
    double samples[] = {10, 16.5};
    choose_middle_slices(old, NULL, samples);
    assert_true(samples[0] == 10 && samples[1] == 16.5);
    choose_middle_slices(old, new, samples);
    assert_true(fabs(samples[1] / samples[0] - 1.1) < 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_looks_are_counted_as_they_are_taken),
        cmocka_unit_test(looking_again_and_again_keeps_the_error_rate),
        cmocka_unit_test(many_cases_share_that_rate),
        cmocka_unit_test(a_change_past_the_threshold_is_rarely_called_unchanged),
        cmocka_unit_test(small_changes_are_found),
        cmocka_unit_test(a_change_of_speed_between_slices_cancels_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
