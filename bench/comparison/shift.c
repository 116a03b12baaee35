#include "comparison/shift.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

static const double ERROR_ON_EACH_SIDE = 0.025;

size_t log_ratios(const struct row *row, double **ratios)
{
    size_t count = MIN(row->old->samples->len, row->new->samples->len);
    *ratios = g_new(double, count);
    for (size_t round = 0; round < count; round++)
        (*ratios)[round] =
            log(fmax(case_samples(row->new)[round], 1e-9) / fmax(case_samples(row->old)[round], 1e-9));
    return count;
}

// The chance of an error is shared out evenly among the `chances` to make one (Bonferroni). The interval is
// stretched to hold the ratio of the printed values.
static struct estimate interval(const struct row *row, struct shift shift, double chances)
{
    double value = (row->new_value == row->old_value ? 1 : row->new_value / row->old_value) / row->drift;
    struct trimmed_mean centre = shift.centre;
    if (!row_is_time(row) && centre.variance == 0) // bytes need no second round
        return (struct estimate){value, value, value};
    double margin = centre.freedom > 0 ? sqrt(centre.variance) *
                                             gsl_cdf_tdist_Qinv(ERROR_ON_EACH_SIDE / chances, centre.freedom)
                                       : INFINITY;
    return (struct estimate){value, fmin(value, exp(centre.mean - shift.below - margin)),
                             fmax(value, exp(centre.mean + shift.above + margin))};
}

void row_judge(struct row *row, struct shift shift, struct rule rule)
{
    struct estimate own = row->change = interval(row, shift, rule.looks),
                    among_all = interval(row, shift, (double)rule.cases * rule.looks);
    double limit = 1 + rule.threshold;
    if (own.low > limit && among_all.low > 1)
        row->verdict = VERDICT_SLOWER;
    else if (own.high < 1 / limit && among_all.high < 1)
        row->verdict = VERDICT_FASTER;
    else
        row->verdict = own.low >= 1 / limit && own.high <= limit ? VERDICT_UNCHANGED : VERDICT_INCONCLUSIVE;
}
