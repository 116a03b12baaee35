// Estimates from a few noisy rounds. Noise multiplies a time, so the work is done on logarithms. A far-off
// round may be a stall, which should not count, or an unlucky layout, which should. So an interval holds both
// Student's for the mean and Tukey and McLaughlin's for the mean with a fifth trimmed from each end. Nothing
// here is random.
#pragma once

#include "results/result.h"

// A value and its 95% interval. One timed round says nothing of its noise: then low is 0 and high is
// INFINITY. All three are NAN if there is nothing to estimate, as for a failed case.
struct estimate {
    double value, low, high;
};

// The median of the samples. A slow spell of the machine cancels out of a ratio but not out of a time, so
// this interval also holds the sign test's, which for seven rounds is their whole range. The interval of
// equal samples, or of one sample of bytes, is that value.
struct estimate case_median(const struct result_case *entry);

// The ratio of the two medians, so that it agrees with them when they are printed. Its interval comes from
// the ratios within each round that both cases have. Below 1, the numerator is better. NAN if either case is
// NULL or failed, or if a denominator is 0 and its numerator is not.
struct estimate case_ratio(const struct result_case *numerator, const struct result_case *denominator);

// The geometric mean of `count` such ratios, as over several workloads. NAN if any of them is.
struct estimate cases_ratio(const struct result_case *const *numerators,
                            const struct result_case *const *denominators, size_t count);

// Whether a ratio's interval leaves out 1. If not, the difference is within noise.
bool ratio_is_clear(struct estimate ratio);

// How far a time typically strays from round to round, as a fraction: the scaled median absolute deviation of
// its logarithms, and for a result the median of that over its cases. NAN if no time has two rounds.
double case_noise(const struct result_case *entry);
double result_noise(const struct result *result);

// NAN if `count` is 0.
double median(const double *values, size_t count);

// A trimmed mean, and the square of its standard error with that error's degrees of freedom.
struct trimmed_mean {
    double mean, variance, freedom;
};

// `count` must be at least 1. One value gives no degrees of freedom and a variance of 0.
struct trimmed_mean trimmed_mean(const double *values, size_t count);
