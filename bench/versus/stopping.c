#include "versus/stopping.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

// Even, so that each side has gone first equally often.
static unsigned next_look(unsigned rounds)
{
    return rounds + rounds / 4 * 2;
}

bool is_look(unsigned rounds)
{
    unsigned look = FIRST_LOOK;
    while (look < rounds)
        look = next_look(look);
    return look == rounds;
}

unsigned count_looks(unsigned most_rounds)
{
    unsigned count = 1;
    for (unsigned look = FIRST_LOOK; look < most_rounds; look = next_look(look))
        count++;
    return count;
}

// Times are geometric means over the pairs that the trimmed mean keeps, so their ratio is the paired
// estimate.
void judge_pairs(struct row *row, struct rule rule)
{
    g_autofree double *ratios = NULL;
    size_t count = log_ratios(row, &ratios), cut = count / 5;
    struct trimmed_mean centre = trimmed_mean(ratios, count);
    row->old_value = case_median(row->old).value;
    row->new_value = case_median(row->new).value;
    if (centre.variance > 0) {
        g_autofree size_t *order = g_new(size_t, count);
        gsl_sort_index(order, ratios, 1, count);
        double sum = 0;
        for (size_t rank = cut; rank < count - cut; rank++)
            sum += log(fmax(case_samples(row->old)[order[rank]], 1e-9));
        row->old_value = exp(sum / (double)(count - 2 * cut));
        row->new_value = row->old_value * exp(centre.mean);
    }
    row_judge(row, (struct shift){.centre = centre}, rule);
}

void choose_middle_slices(const json_t *old, const json_t *new, double samples[static 2])
{
    size_t count = MIN(json_array_size(old), json_array_size(new));
    if (count == 0)
        return;
    g_autofree double *ratios = g_new(double, count);
    g_autofree size_t *order = g_new(size_t, count);
    for (size_t index = 0; index < count; index++)
        ratios[index] = json_number_value(json_array_get(new, index)) /
                        fmax(json_number_value(json_array_get(old, index)), 1e-9);
    gsl_sort_index(order, ratios, 1, count);
    for (size_t side = 0; side < 2; side++)
        samples[side] = sqrt(json_number_value(json_array_get(side ? new : old, order[(count - 1) / 2])) *
                             json_number_value(json_array_get(side ? new : old, order[count / 2])));
}
