#include "report/plots/scale.h"

#include <math.h>

// Beyond these no measurement lies, and gnuplot's arithmetic overflows.
static const double SMALLEST = 1e-9, LARGEST = 1e30;

// An interval may stretch the axis this far from its value. A wider one runs off the edge.
static const double WIDEST_INTERVAL = 2;

void scale_offer(struct scale *scale, struct estimate estimate)
{
    scale->has_zero |= estimate.value <= 0;
    if (!(estimate.value > 0))
        return;
    double value = CLAMP(estimate.value, SMALLEST, LARGEST);
    bool known = isfinite(estimate.high);
    double low = known ? CLAMP(estimate.low, value / WIDEST_INTERVAL, value) : value;
    double high = known ? CLAMP(estimate.high, value, value * WIDEST_INTERVAL) : value;
    scale->least = scale->least > 0 ? MIN(scale->least, low) : low;
    scale->most = MAX(scale->most, high);
}

// Round values are the powers of `base`, each times the first `count` steps.
struct ladder {
    double base;
    int count;
    double steps[10];
};

static double rung(const struct ladder *ladder, int index)
{
    double power = floor((double)index / ladder->count);
    return pow(ladder->base, power) * ladder->steps[index - (int)power * ladder->count];
}

// Lists the rungs inside the range, and says whether they are few enough.
static bool choose_ticks(struct scale *scale, const struct ladder *ladder, int most_ticks)
{
    scale->tick_count = 0;
    for (int index = (int)floor(log(scale->low) / log(ladder->base)) * ladder->count;; index++) {
        double tick = rung(ladder, index);
        if (tick > scale->high)
            return true;
        if (scale->tick_count == most_ticks)
            return false;
        if (tick >= scale->low && (tick >= 1 || *scale->unit))
            scale->ticks[scale->tick_count++] = tick;
    }
}

void scale_finish(struct scale *scale, int most_ticks)
{
    static const struct ladder decimal[] = {{10, 10, {1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8}},
                                            {10, 6, {1, 1.5, 2, 3, 5, 7}},
                                            {10, 3, {1, 2, 5}},
                                            {10, 2, {1, 3}},
                                            {10, 1, {1}},
                                            {100, 1, {1}},
                                            {1e6, 1, {1}}};
    static const struct ladder binary[] = {
        {2, 1, {1}}, {4, 1, {1}}, {16, 1, {1}}, {1024, 1, {1}}, {0x1p20, 1, {1}}};
    if (scale->least == 0)
        scale->least = scale->most = 1;

    // An axis spans a factor of two at least, so that noise does not look like a trend.
    double spread = scale->most / scale->least;
    double margin = MAX(pow(spread, 0.05), sqrt(2.2 / spread));
    scale->low = scale->least / margin;
    scale->high = scale->most * margin;

    bool time = strcmp(scale->unit, "ns") == 0;
    size_t count = time ? G_N_ELEMENTS(decimal) : G_N_ELEMENTS(binary);
    for (size_t index = 0; index < count; index++)
        if (choose_ticks(scale, time ? &decimal[index] : &binary[index], MIN(most_ticks, MOST_TICKS)))
            break;

    if (scale->has_zero) {
        double step = pow(scale->high / scale->low, 0.05);
        scale->zero = scale->ticks[scale->tick_count++] = scale->low / (step * step);
        scale->low = scale->zero / step;
    }
}

double scale_place(const struct scale *scale, double value)
{
    return value <= 0 && scale->has_zero ? scale->zero : CLAMP(value, scale->low, scale->high);
}

double scale_fraction(const struct scale *scale, double value)
{
    return log(scale_place(scale, value) / scale->low) / log(scale->high / scale->low);
}

struct formatted scale_tick_text(const struct scale *scale, double tick)
{
    if (tick == scale->zero || !*scale->unit)
        return format_count(tick == scale->zero ? 0 : tick);

    // A round value needs no trailing zeros: "2 ns" rather than "2.00 ns".
    struct formatted padded = format_value(tick, scale->unit), result;
    if (*padded.text == '<')
        return padded;
    char *suffix;
    double number = g_ascii_strtod(padded.text, &suffix);
    g_snprintf(result.text, sizeof result.text, "%g%s", number, suffix);
    return result;
}
