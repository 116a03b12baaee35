#include "versus/pairs.h"

#include "report/pool.h"
#include "versus/stopping.h"

#include <sched.h>

// The default time is a second for each case, within these bounds.
enum {
    LEAST_SECONDS = 16,
    MOST_SECONDS = 160,
    SECONDS_BETWEEN_NOTES = 10
};

// What a case has in common with its counterpart.
static char *pairing_key(const struct comparison *comparison, const struct side *side,
                         const struct side *other, const struct result_case *entry)
{
    g_autoptr(json_t) params = json_copy(entry->params);
    json_t *macros = json_object_get(side->result->context, "definitions");
    if (comparison->is_one_pair && !json_object_get(other->result->context, "definitions"))
        for (void *at = json_object_iter(macros); at; at = json_object_iter_next(macros, at))
            if (json_array_size(json_object_iter_value(at)) == 1)
                json_object_del(params, json_object_iter_key(at));
    struct case_identity identity = case_identity(entry);
    identity.params = params;
    identity.strategy = comparison->is_one_pair ? NULL : identity.strategy;
    return case_key(identity);
}

static void note_unpaired(struct comparison *comparison, const struct side *side, const GPtrArray *cases)
{
    g_autoptr(Pool) pool = pool_new();
    GPtrArray *metrics = pool_list(pool);
    FOR_EACH (struct result_case, entry, cases)
        list_add_once(metrics, entry->metric);
    const char *list = "", *unknown = "";
    FOR_EACH (char, metric, metrics)
        list = pool_join(pool, list, ", ", metric);
    FOR_EACH (char, word, side->left_out)
        unknown = pool_join(pool, unknown, ", ", word);
    if (cases->len > 0)
        comparison_note(comparison, "Only %s has %u case%s of %s, so there is nothing to pair.", side->typed,
                        cases->len, cases->len == 1 ? "" : "s", list);
    if (*unknown)
        comparison_note(comparison, "%s does not know %s.", side->typed, unknown);
    if (!side->serves)
        comparison_note(
            comparison,
            "%s is a release without versus. Its layouts cannot be paired: it keeps one, whose luck is in "
            "every figure. It is run anew for each metric, and may time a metric in another way.",
            side->typed);
}

// Two designs differ in what they can do. Only a build that drops a case has lost it.
void pairs_match(struct comparison *comparison, const struct side *old, const struct side *new)
{
    bool lists_unpaired = !comparison->is_one_pair && old->serves && new->serves;
    g_autoptr(GHashTable) waiting = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) only_old = g_ptr_array_new(), only_new = g_ptr_array_new();
    FOR_EACH (struct result_case, entry, old->result->cases) {
        if (side_owns(old, entry)) {
            g_hash_table_insert(waiting, pairing_key(comparison, old, new, entry), entry);
            g_ptr_array_add(only_old, entry);
        }
    }
    FOR_EACH (struct result_case, entry, new->result->cases) {
        if (!side_owns(new, entry))
            continue;
        g_autofree char *key = pairing_key(comparison, new, old, entry);
        struct result_case *counterpart = g_hash_table_lookup(waiting, key);
        g_ptr_array_remove(only_old, counterpart);
        if (counterpart || lists_unpaired)
            comparison_add(comparison, counterpart, entry);
        else
            g_ptr_array_add(only_new, entry);
    }
    while (lists_unpaired && only_old->len > 0)
        comparison_add(comparison, g_ptr_array_steal_index(only_old, 0), NULL);
    note_unpaired(comparison, old, only_old);
    note_unpaired(comparison, new, only_new);
}

// A row that is still measured.
struct open_row {
    struct row *row;
    unsigned pairs; // so far, which is also the number of its next round
    double seconds;
};

struct contest {
    struct comparison *comparison;
    struct side *sides[2];
    uint64_t seed;
    struct budget budget;
    struct rule rule;
    GPtrArray *open; // of struct open_row
    GTimer *clock;
};

static struct result_case *case_on(const struct open_row *open, size_t side)
{
    return (struct result_case *)(side ? open->row->new : open->row->old);
}

static bool both_serve(const struct contest *contest)
{
    return contest->sides[0]->serves && contest->sides[1]->serves;
}

static bool measure_in_turns(const struct contest *contest, const struct open_row *open,
                             double samples[static 2], GError **error)
{
    struct side *const *sides = contest->sides;
    turn_reset(sides[0]->turns);
    turn_reset(sides[1]->turns);
    turn_give(sides[1 - open->pairs % 2]->turns);
    int processor = sched_getcpu(); // the scheduler has likely found this process a free one
    for (size_t side = 0; side < 2; side++)
        side_ask(sides[side], case_on(open, side), open->pairs, MAX(processor, 0));
    g_autoptr(json_t) old = side_answer(sides[0], case_on(open, 0), error);
    g_autoptr(json_t) new = old ? side_answer(sides[1], case_on(open, 1), error) : NULL;
    samples[0] = json_number_value(json_object_get(old, "sample"));
    samples[1] = json_number_value(json_object_get(new, "sample"));
    choose_middle_slices(json_object_get(old, "slices"), json_object_get(new, "slices"), samples);
    return new != NULL;
}

static bool measure_apart(const struct contest *contest, const GPtrArray *batch, unsigned round,
                          double *samples, GError **error)
{
    for (size_t turn = 0; turn < 2; turn++) {
        size_t side = (turn + round) % 2;
        g_autoptr(GPtrArray) cases = g_ptr_array_new();
        FOR_EACH (struct open_row, open, batch)
            g_ptr_array_add(cases, case_on(open, side));
        if (!side_measure(contest->sides[side], cases, contest->seed, round, samples + side * batch->len,
                          error))
            return false;
    }
    return true;
}

// Each side goes first in every second round. The first pair replaces the survey's samples, which are not
// one.
static bool measure_batch(const struct contest *contest, const GPtrArray *batch, GError **error)
{
    const struct open_row *leader = batch->pdata[0];
    g_autofree double *samples = g_new0(double, 2 * (size_t)batch->len);
    g_autoptr(GTimer) clock = g_timer_new();
    if (!(both_serve(contest) ? measure_in_turns(contest, leader, samples, error)
                              : measure_apart(contest, batch, leader->pairs, samples, error)))
        return false;
    for (size_t index = 0; index < batch->len; index++) {
        struct open_row *open = batch->pdata[index];
        for (size_t side = 0; side < 2; side++) {
            if (open->pairs == 0)
                g_array_set_size(case_on(open, side)->samples, 0);
            case_add_sample(case_on(open, side), samples[side * batch->len + index]);
        }
        open->pairs++;
        open->seconds += g_timer_elapsed(clock, NULL) / batch->len;
    }
    return true;
}

static double seconds_allowed(const struct contest *contest)
{
    return contest->budget.seconds ? contest->budget.seconds
                                   : CLAMP((double)contest->rule.cases, LEAST_SECONDS, MOST_SECONDS);
}

// Every row gets to its first look. After that they share the time evenly, so a slow one cannot starve the
// rest.
static bool is_more_urgent(const struct open_row *one, const struct open_row *other)
{
    return MIN(one->pairs, other->pairs) < FIRST_LOOK ? one->pairs < other->pairs
                                                      : one->seconds < other->seconds;
}

// One row, unless a release can only be asked for a whole metric. None once the time is up.
static GPtrArray *next_batch(const struct contest *contest)
{
    GPtrArray *batch = g_ptr_array_new();
    struct open_row *leader = NULL;
    FOR_EACH (struct open_row, open, contest->open)
        leader = !leader || is_more_urgent(open, leader) ? open : leader;
    bool is_late = g_timer_elapsed(contest->clock, NULL) >= seconds_allowed(contest);
    if (!leader || interruption() || contest->budget.rounds == 1 ||
        (is_late && (contest->budget.seconds || leader->pairs >= FIRST_LOOK)))
        return batch;
    const struct result_case *first = case_on(leader, 0);
    FOR_EACH (struct open_row, open, contest->open)
        if (open == leader || (!both_serve(contest) && case_on(open, 0)->suite == first->suite &&
                               case_on(open, 0)->metric == first->metric))
            g_ptr_array_add(batch, open);
    return batch;
}

// Closes the row if it has a verdict or a failure, or if this is its last look.
static void look_at(struct contest *contest, struct open_row *open, bool is_last)
{
    struct row *row = open->row;
    if (row->old->status != CASE_OK || row->new->status != CASE_OK)
        comparison_reset_row(contest->comparison, row);
    else if (is_last || is_look(open->pairs))
        judge_pairs(row, contest->rule);
    if (is_last || row->verdict != VERDICT_INCONCLUSIVE)
        g_ptr_array_remove(contest->open, open);
}

static void conclude(const struct contest *contest, bool is_out_of_time)
{
    struct comparison *comparison = contest->comparison;
    unsigned rounds = 1, undecided = 0;
    FOR_EACH (struct row, row, comparison->rows) {
        rounds = MAX(rounds, row_case(row)->samples->len);
        undecided += row->verdict == VERDICT_INCONCLUSIVE;
    }
    for (size_t side = 0; side < 2; side++)
        json_object_update_new(
            contest->sides[side]->result->context,
            json_pack("{si sb}", "rounds", (int)rounds, "interrupted", interruption() != 0));
    if (rounds > 1)
        comparison_note(comparison, "Measured in up to %u pairs for each case, in %.0f s.", rounds,
                        g_timer_elapsed(contest->clock, NULL));
    if (interruption())
        comparison_note(comparison, "It was interrupted.");
    else if (undecided > 0 && comparison->gate.times)
        comparison_note(
            comparison,
            "An inconclusive case is too noisy, or too near the threshold; a higher %s may settle it.",
            is_out_of_time ? "--time-limit" : "--rounds");
}

bool pairs_measure(struct comparison *comparison, struct side *old, struct side *new, uint64_t seed,
                   struct budget budget, GError **error)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH (struct row, row, comparison->rows)
        if (row_is_measured(row))
            g_ptr_array_add(rows, g_memdup2(&(struct open_row){.row = row}, sizeof(struct open_row)));
    g_autoptr(GTimer) clock = g_timer_new();
    struct contest contest = {comparison,
                              {old, new},
                              seed,
                              budget,
                              {comparison->gate.threshold, rows->len, count_looks(budget.rounds)},
                              rows,
                              clock};
    for (double noted_at = 0;;) {
        g_autoptr(GPtrArray) batch = next_batch(&contest);
        if (batch->len == 0 || !measure_batch(&contest, batch, error))
            break;
        FOR_EACH (struct open_row, open, batch)
            look_at(&contest, open, open->pairs == budget.rounds);
        if (g_timer_elapsed(clock, NULL) >= noted_at + SECONDS_BETWEEN_NOTES) {
            noted_at = g_timer_elapsed(clock, NULL);
            fprintf(stderr, "After %.0f s of %.0f, %u of %zu cases are undecided.\n", noted_at,
                    seconds_allowed(&contest), rows->len, contest.rule.cases);
        }
    }
    if (interruption())
        g_clear_error(error); // which the signal is likely to have caused
    bool is_out_of_time = rows->len > 0 && budget.rounds > 1;
    while (rows->len > 0)
        look_at(&contest, rows->pdata[0], true);
    conclude(&contest, is_out_of_time);
    return !*error;
}
