// Tells a change in time from noise and from the machine's drift. All work is on logarithms.
#include "compare/comparison.h"
#include "results/format.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

static struct trimmed_mean log_mean(const struct result_case *entry)
{
    g_autofree double *logs = g_new(double, entry->samples->len);
    for (size_t index = 0; index < entry->samples->len; index++)
        logs[index] = log(fmax(case_samples(entry)[index], 1e-9));
    return trimmed_mean(logs, entry->samples->len);
}

void judge_samples(struct comparison *comparison, GPtrArray *rows)
{
    g_autofree double *shifts = g_new(double, rows->len);
    size_t references = 0;
    for (size_t index = 0; index < rows->len; index++) {
        struct row *row = rows->pdata[index];
        const char *kind = result_strategy_kind(comparison->new, row->new->strategy);
        if (strcmp(row->new->unit, "ns") == 0 && (strcmp(kind, "limit") == 0 || strcmp(kind, "runtime") == 0))
            shifts[references++] = log_mean(row->new).mean - log_mean(row->old).mean;
    }
    double limit = 1 + comparison->gate.threshold, common = references ? median(shifts, references) : 0;
    for (size_t index = 0; index < rows->len; index++) {
        struct row *row = rows->pdata[index];
        struct trimmed_mean old = log_mean(row->old), new = log_mean(row->new);
        bool timed = strcmp(row->new->unit, "ns") == 0;
        double drift = timed ? common : 0, shift = new.mean - old.mean - drift,
               freedom = fmin(old.freedom, new.freedom);
        double margin =
            freedom > 0 ? gsl_cdf_tdist_Qinv(0.025 / rows->len, freedom) * sqrt(old.variance + new.variance)
            : timed     ? INFINITY
                        : 0;
        row->drift = exp(drift);
        row->change = (struct estimate){exp(shift), exp(shift - margin), exp(shift + margin)};
        if (row->change.low > 1 && row->change.value > limit)
            row->verdict = VERDICT_SLOWER;
        else if (row->change.high < 1 && row->change.value < 1 / limit)
            row->verdict = VERDICT_FASTER;
        else if (row->change.high <= limit && row->change.low >= 1 / limit)
            row->verdict = VERDICT_UNCHANGED;
    }
}
