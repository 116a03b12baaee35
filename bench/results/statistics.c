#include "results/statistics.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>
#include <math.h>
#include <stdint.h>

static const struct estimate NO_ESTIMATE = {NAN, NAN, NAN};

static double *sorted_copy(const double *values, size_t count)
{
    double *copy = g_memdup2(values, count * sizeof *values);
    gsl_sort(copy, 1, count);
    return copy;
}

double median(const double *values, size_t count)
{
    if (count == 0)
        return NAN;
    g_autofree double *sorted = sorted_copy(values, count);
    return gsl_stats_median_from_sorted_data(sorted, 1, count);
}

struct trimmed_mean trimmed_mean(const double *values, size_t count)
{
    if (count == 1)
        return (struct trimmed_mean){.mean = values[0]};
    g_autofree double *sorted = sorted_copy(values, count);
    size_t cut = count / 5, kept = count - 2 * cut;
    for (size_t index = 0; index < cut; index++) {
        sorted[index] = sorted[cut];
        sorted[count - 1 - index] = sorted[count - 1 - cut];
    }
    // Yuen's form of the standard error, from the winsorized sum of squares.
    double freedom = (double)kept - 1;
    return (struct trimmed_mean){gsl_stats_mean(sorted + cut, 1, kept),
                                 gsl_stats_tss(sorted, 1, count) / ((double)kept * freedom), freedom};
}

static double *logarithms(const double *values, size_t count)
{
    double *result = g_new(double, count);
    for (size_t index = 0; index < count; index++)
        result[index] = log(values[index]);
    return result;
}

static struct estimate hold_interval(struct estimate estimate, struct trimmed_mean logarithm)
{
    double margin = gsl_cdf_tdist_Pinv(0.975, logarithm.freedom) * sqrt(logarithm.variance);
    return (struct estimate){estimate.value, fmin(estimate.low, exp(logarithm.mean - margin)),
                             fmax(estimate.high, exp(logarithm.mean + margin))};
}

static struct estimate estimate(const double *values, size_t count, const char *unit)
{
    if (count == 0)
        return NO_ESTIMATE;
    double middle = median(values, count), least, most;
    if (count == 1 && strcmp(unit, "bytes") != 0)
        return (struct estimate){middle, 0, INFINITY};
    gsl_stats_minmax(&least, &most, values, 1, count);
    if (least == most || least == 0) // 0 has no logarithm
        return (struct estimate){middle, least, most};

    g_autofree double *logs = logarithms(values, count);
    struct trimmed_mean whole = {gsl_stats_mean(logs, 1, count),
                                 gsl_stats_variance(logs, 1, count) / (double)count, (double)count - 1};
    return hold_interval(hold_interval((struct estimate){middle, middle, middle}, whole),
                         trimmed_mean(logs, count));
}

// How many samples can be dropped from each end while the rest still hold the true median 95% of the time,
// whatever their distribution.
static size_t samples_to_spare(size_t count)
{
    size_t spare = 0;
    while (gsl_cdf_binomial_P((unsigned)spare + 1, 0.5, (unsigned)count) <= 0.025)
        spare++;
    return spare;
}

struct estimate case_median(const struct result_case *entry)
{
    size_t count = entry ? entry->samples->len : 0;
    if (count == 0)
        return NO_ESTIMATE;
    struct estimate own = estimate(case_samples(entry), count, entry->unit);
    g_autofree double *sorted = sorted_copy(case_samples(entry), count);
    size_t spare = samples_to_spare(count);
    return (struct estimate){own.value, fmin(own.low, sorted[spare]),
                             fmax(own.high, sorted[count - 1 - spare])};
}

static double quotient(double above, double below)
{
    return above == below ? 1 : below == 0 ? NAN : above / below;
}

static double middle_of(const struct result_case *entry)
{
    return median(case_samples(entry), entry->samples->len);
}

static double root(double value, size_t degree)
{
    return degree == 1 ? value : pow(value, 1 / (double)degree);
}

struct estimate cases_ratio(const struct result_case *const *numerators,
                            const struct result_case *const *denominators, size_t count)
{
    size_t rounds = count ? SIZE_MAX : 0;
    for (size_t index = 0; index < count; index++)
        rounds = numerators[index] && denominators[index]
                     ? MIN(rounds, MIN(numerators[index]->samples->len, denominators[index]->samples->len))
                     : 0;
    if (rounds == 0)
        return NO_ESTIMATE;
    double value = 1;
    for (size_t index = 0; index < count; index++)
        value *= root(quotient(middle_of(numerators[index]), middle_of(denominators[index])), count);
    g_autofree double *ratios = g_new(double, rounds);
    for (size_t round = 0; round < rounds; round++) {
        ratios[round] = 1;
        for (size_t index = 0; index < count; index++)
            ratios[round] *= root(
                quotient(case_samples(numerators[index])[round], case_samples(denominators[index])[round]),
                count);
        if (isnan(ratios[round]))
            return NO_ESTIMATE;
    }
    struct estimate paired = estimate(ratios, rounds, numerators[0]->unit);
    return (struct estimate){value, fmin(value, paired.low), fmax(value, paired.high)};
}

struct estimate case_ratio(const struct result_case *numerator, const struct result_case *denominator)
{
    return cases_ratio(&numerator, &denominator, 1);
}

bool ratio_is_clear(struct estimate ratio)
{
    return ratio.low > 1 || ratio.high < 1;
}

double case_noise(const struct result_case *entry)
{
    size_t count = entry->samples->len;
    if (count < 2 || strcmp(entry->unit, "ns") != 0 || gsl_stats_min(case_samples(entry), 1, count) == 0)
        return NAN;
    g_autofree double *logs = logarithms(case_samples(entry), count);
    g_autofree double *work = g_new(double, count);
    return gsl_stats_mad(logs, 1, count, work);
}

double result_noise(const struct result *result)
{
    g_autofree double *noises = g_new(double, result->cases->len);
    size_t count = 0;
    for (size_t index = 0; index < result->cases->len; index++) {
        double noise = case_noise(result_case_at(result, index));
        if (!isnan(noise))
            noises[count++] = noise;
    }
    return median(noises, count);
}
