#include "workload/made_up.h"

GRand *random_stream(uint64_t seed, const char *purpose)
{
    const guint32 words[] = {(guint32)seed, (guint32)(seed >> 32), g_str_hash(purpose)};
    return g_rand_new_with_seed_array(words, G_N_ELEMENTS(words));
}

uint32_t random_below(GRand *random, uint32_t limit)
{
    return (uint32_t)((uint64_t)g_rand_int(random) * limit >> 32);
}

uint32_t random_rank(GRand *random, uint32_t limit)
{
    // Each power of two is as likely as the next.
    for (;;) {
        uint32_t octave = 1U << random_below(random, g_bit_storage(limit));
        uint32_t rank = octave - 1 + random_below(random, octave);
        if (rank < limit)
            return rank;
    }
}

void random_shuffle(GRand *random, uint32_t *values, uint32_t count)
{
    for (; count > 1; count--) {
        uint32_t other = random_below(random, count), value = values[other];
        values[other] = values[count - 1];
        values[count - 1] = value;
    }
}

uint32_t *random_spread(GRand *random, const struct quantile *quantiles, uint32_t count)
{
    uint32_t *values = g_new(uint32_t, count);
    for (uint32_t index = 0; index < count; index++) {
        double share = (double)index / (count - 1);
        while (quantiles[1].share < share)
            quantiles++;
        double part = (share - quantiles[0].share) / (quantiles[1].share - quantiles[0].share);
        values[index] =
            (uint32_t)(quantiles[0].value + part * (quantiles[1].value - quantiles[0].value) + 0.5);
    }
    random_shuffle(random, values, count);
    return values;
}
