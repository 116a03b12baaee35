// Expected values are SciPy 1.10's: trim_mean, mstats.winsorize, t.interval and median_abs_deviation.
#include "results/format.h"
#include "results/statistics.h"
#include "support/program.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

static const double WITH_OUTLIER[] = {10.2, 9.8, 10.5, 10.1, 31.0, 9.9, 10.3};
static const double STEADY[] = {5.0, 5.1, 5.2, 4.9, 5.3, 5.0, 4.8};

static struct result_case *make_case(struct result *result, const char *unit, const double *samples,
                                     size_t count)
{
    g_autoptr(json_t) params = json_pack("{si}", "number", result->cases->len);
    struct result_case *entry = result_add(result, (struct case_identity){.params = params}, unit);
    for (size_t index = 0; index < count; index++)
        case_add_sample(entry, samples[index]);
    return entry;
}

static void assert_near(double actual, double expected)
{
    if (actual != expected && !(fabs(actual - expected) < 1e-8))
        fail_msg("%.10g is not %.10g", actual, expected);
}

static void assert_estimate(struct estimate actual, double value, double low, double high)
{
    assert_near(actual.value, value);
    assert_near(actual.low, low);
    assert_near(actual.high, high);
}

TEST(an_outlier_widens_the_interval_and_leaves_the_figure)
{
    g_autoptr(Result) result = result_new();
    struct result_case *slow = make_case(result, "ns", WITH_OUTLIER, 7);
    assert_estimate(case_median(slow), 10.2, 8.034847490, 31);
    assert_near(result_noise(result), 0.042976986);
    assert_estimate(case_ratio(slow, make_case(result, "ns", STEADY, 7)), 2.04, 1.625875537, 3.420106669);
}

TEST(a_time_spares_its_outliers_only_when_it_has_rounds_enough)
{
    const double samples[] = {1, 10, 10, 10, 10, 10, 10, 10, 100};
    g_autoptr(Result) result = result_new();
    assert_estimate(case_median(make_case(result, "ns", samples, 8)), 10, 1, 14.810783425);
    assert_estimate(case_median(make_case(result, "ns", samples, 9)), 10, 4.127299430, 24.228918133);
}

TEST(three_rounds_give_students_interval)
{
    g_autoptr(Result) result = result_new();
    struct result_case *slow = make_case(result, "ns", WITH_OUTLIER, 3);
    assert_estimate(case_median(slow), 10.2, 9.32461578, 11.075910011);
    assert_estimate(case_ratio(slow, make_case(result, "ns", STEADY, 7)), 2.04, 1.840689658, 2.157748265);
}

TEST(several_ratios_have_a_geometric_mean)
{
    g_autoptr(Result) result = result_new();
    const struct result_case *above[] = {make_case(result, "ns", (double[]){2, 4, 6}, 3),
                                         make_case(result, "ns", (double[]){80, 8, 16}, 3)};
    const struct result_case *below[] = {make_case(result, "ns", (double[]){1, 2, 3}, 3),
                                         make_case(result, "ns", (double[]){10, 1, 2}, 3)};
    assert_estimate(cases_ratio(above, below, 2), 4, 4, 4);
    below[1] = NULL;
    assert_true(isnan(cases_ratio(above, below, 2).value));
}

TEST(one_timed_round_settles_nothing)
{
    g_autoptr(Result) result = result_new();
    struct estimate ratio =
        case_ratio(make_case(result, "ns", WITH_OUTLIER, 1), make_case(result, "ns", STEADY, 1));
    assert_estimate(ratio, 2.04, 0, INFINITY);
    assert_false(ratio_is_clear(ratio));
    assert_true(isnan(result_noise(result)));
}

TEST(bytes_are_exact)
{
    g_autoptr(Result) result = result_new();
    struct result_case *small = make_case(result, "bytes", (double[]){300, 300, 300}, 3);
    struct result_case *none = make_case(result, "bytes", (double[]){0, 0, 0}, 3);
    assert_estimate(case_median(small), 300, 300, 300);
    assert_estimate(case_ratio(small, make_case(result, "bytes", (double[]){400}, 1)), 0.75, 0.75, 0.75);
    assert_estimate(case_ratio(none, small), 0, 0, 0);
    assert_estimate(case_ratio(none, none), 1, 1, 1);
    assert_true(isnan(case_ratio(small, none).value));
}

TEST(a_failed_case_has_no_figure)
{
    g_autoptr(Result) result = result_new();
    struct result_case *failed = make_case(result, "ns", (double[]){1, NAN, 2}, 3);
    assert_int_equal(failed->status, CASE_FAILED);
    assert_true(isnan(case_median(failed).value));
    assert_false(ratio_is_clear(case_ratio(failed, make_case(result, "ns", STEADY, 7))));
}

static double noisy_time(GRand *random, double time)
{
    double stall = g_rand_double(random) < 0.05 ? 3 : 1;
    return time * stall * exp(gsl_cdf_gaussian_Pinv(g_rand_double_range(random, 1e-9, 1), 0.05));
}

TEST(intervals_cover_the_true_ratio_on_a_drifting_machine)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int rounds = 3; rounds <= 11; rounds += 4) {
        g_autoptr(Result) result = result_new();
        int covered = 0;
        for (int trial = 0; trial < 2000; trial++) {
            struct result_case *above = make_case(result, "ns", NULL, 0),
                               *below = make_case(result, "ns", NULL, 0);
            for (int round = 0; round < rounds; round++) {
                double speed = g_rand_double_range(random, 1, 2);
                case_add_sample(above, noisy_time(random, 3 * speed));
                case_add_sample(below, noisy_time(random, speed));
            }
            struct estimate ratio = case_ratio(above, below);
            covered += ratio.low <= 3 && 3 <= ratio.high;
        }
        assert_in_range(covered, 1880, 1990);
    }
}

TEST(numbers_are_written_for_people)
{
    assert_string_equal(format_time(1.786).text, "1.79 ns");
    assert_string_equal(format_time(99.96).text, "100 ns");
    assert_string_equal(format_time(999.6).text, "1.00 µs");
    assert_string_equal(format_time(2e9).text, "2.00 s");
    assert_string_equal(format_time(NAN).text, "n/a");
    assert_string_equal(format_bytes(96).text, "96 B");
    assert_string_equal(format_value(462849, "bytes").text, "452 KiB");
    assert_string_equal(format_ratio(0.4821).text, "0.482x");
    assert_string_equal(format_ratio(1250.2).text, "1250x");
    assert_string_equal(format_change(1.2).text, "+20.0%");
    assert_string_equal(format_change(INFINITY).text, "∞");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_outlier_widens_the_interval_and_leaves_the_figure),
        cmocka_unit_test(a_time_spares_its_outliers_only_when_it_has_rounds_enough),
        cmocka_unit_test(three_rounds_give_students_interval),
        cmocka_unit_test(several_ratios_have_a_geometric_mean),
        cmocka_unit_test(one_timed_round_settles_nothing),
        cmocka_unit_test(bytes_are_exact),
        cmocka_unit_test(a_failed_case_has_no_figure),
        cmocka_unit_test(intervals_cover_the_true_ratio_on_a_drifting_machine),
        cmocka_unit_test(numbers_are_written_for_people),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
