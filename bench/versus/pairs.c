#include "versus/pairs.h"

#include "report/pool.h"
#include "versus/stopping.h"

#include <sched.h>

// The default time is a second for each case, within these bounds.
enum {
    LEAST_SECONDS = 16,
    MOST_SECONDS = 150,
    SECONDS_BETWEEN_NOTES = 5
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

struct contest {
    struct comparison *comparison;
    struct side *sides[2];
    uint64_t seed;
    unsigned round;
    GPtrArray *open; // the rows that are still measured
    GTimer *clock;
    double seconds;
    bool waits_for_first_look;
};

static struct result_case *case_on(const struct row *row, size_t side)
{
    return (struct result_case *)(side ? row->new : row->old);
}

static bool both_serve(const struct contest *contest)
{
    return contest->sides[0]->serves && contest->sides[1]->serves;
}

// One case, unless a release can only be asked for a whole metric.
static guint batch_end(const struct contest *contest, guint first)
{
    const struct result_case *leader = row_case(contest->open->pdata[first]);
    guint end = first + 1;
    while (end < contest->open->len && !both_serve(contest) &&
           row_case(contest->open->pdata[end])->metric == leader->metric &&
           row_case(contest->open->pdata[end])->suite == leader->suite)
        end++;
    return end;
}

static bool measure_in_turns(const struct contest *contest, const struct row *row, double samples[static 2],
                             GError **error)
{
    struct side *const *sides = contest->sides;
    turn_reset(sides[0]->turns);
    turn_reset(sides[1]->turns);
    turn_give(sides[1 - contest->round % 2]->turns);
    int processor = sched_getcpu(); // the scheduler has likely found this process a free one
    for (size_t side = 0; side < 2; side++)
        side_ask(sides[side], case_on(row, side), contest->round, MAX(processor, 0));
    g_autoptr(json_t) old = side_answer(sides[0], case_on(row, 0), error);
    g_autoptr(json_t) new = old ? side_answer(sides[1], case_on(row, 1), error) : NULL;
    samples[0] = json_number_value(json_object_get(old, "sample"));
    samples[1] = json_number_value(json_object_get(new, "sample"));
    choose_middle_slices(json_object_get(old, "slices"), json_object_get(new, "slices"), samples);
    return new != NULL;
}

static bool measure_apart(const struct contest *contest, struct row **rows, guint count, double *samples,
                          GError **error)
{
    for (size_t turn = 0; turn < 2; turn++) {
        size_t side = (turn + contest->round) % 2;
        g_autoptr(GPtrArray) cases = g_ptr_array_new();
        for (guint index = 0; index < count; index++)
            g_ptr_array_add(cases, case_on(rows[index], side));
        if (!side_measure(contest->sides[side], cases, contest->seed, contest->round, samples + side * count,
                          error))
            return false;
    }
    return true;
}

// Each side goes first in every second round. The first pair replaces the survey's samples, which are not
// one.
static bool measure_batch(const struct contest *contest, struct row **rows, guint count, GError **error)
{
    g_autofree double *samples = g_new0(double, 2 * (size_t)count);
    if (!(both_serve(contest) ? measure_in_turns(contest, *rows, samples, error)
                              : measure_apart(contest, rows, count, samples, error)))
        return false;
    for (size_t index = 0; index < 2 * (size_t)count; index++) {
        struct result_case *entry = case_on(rows[index % count], index / count);
        if (contest->round == 0)
            g_array_set_size(entry->samples, 0);
        case_add_sample(entry, samples[index]);
    }
    return true;
}

static bool has_time(const struct contest *contest)
{
    return !interruption() && (g_timer_elapsed(contest->clock, NULL) < contest->seconds ||
                               (contest->waits_for_first_look && contest->round < FIRST_LOOK));
}

static bool measure_round(const struct contest *contest, GError **error)
{
    for (guint first = 0, end; first < contest->open->len && has_time(contest); first = end) {
        end = batch_end(contest, first);
        if (!measure_batch(contest, (struct row **)contest->open->pdata + first, end - first, error))
            return false;
    }
    return true;
}

static void close_settled_rows(struct contest *contest, struct rule rule, bool looks)
{
    for (guint index = contest->open->len; index-- > 0;) {
        struct row *row = contest->open->pdata[index];
        if (row->old->status != CASE_OK || row->new->status != CASE_OK)
            comparison_reset_row(contest->comparison, row);
        else if (looks)
            judge_pairs(row, rule);
        if (row->verdict != VERDICT_INCONCLUSIVE)
            g_ptr_array_remove_index(contest->open, index);
    }
}

static void conclude(struct contest *contest, struct budget budget)
{
    unsigned rounds = 1;
    FOR_EACH (struct row, row, contest->comparison->rows)
        rounds = MAX(rounds, row_case(row)->samples->len);
    for (size_t side = 0; side < 2; side++)
        json_object_update_new(
            contest->sides[side]->result->context,
            json_pack("{si sb}", "rounds", (int)rounds, "interrupted", interruption() != 0));
    if (budget.rounds > 1)
        comparison_note(contest->comparison, "Measured in up to %u pair%s for each case, in %.0f s.", rounds,
                        rounds == 1 ? "" : "s", g_timer_elapsed(contest->clock, NULL));
    if (interruption())
        comparison_note(contest->comparison, "It was interrupted.");
    else if (contest->open->len > 0 && contest->comparison->gate.times)
        comparison_note(
            contest->comparison,
            "An inconclusive case is too noisy, or too near the threshold; a higher %s may settle it.",
            contest->round >= budget.rounds ? "--rounds" : "--time-limit");
}

bool pairs_measure(struct comparison *comparison, struct side *old, struct side *new, uint64_t seed,
                   struct budget budget, GError **error)
{
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    FOR_EACH (struct row, row, comparison->rows)
        if (row_is_measured(row))
            g_ptr_array_add(open, row);
    g_autoptr(GTimer) clock = g_timer_new();
    struct contest contest = {comparison,
                              {old, new},
                              seed,
                              .open = open,
                              .clock = clock,
                              .seconds = budget.seconds ? budget.seconds
                                                        : CLAMP(open->len, LEAST_SECONDS, MOST_SECONDS),
                              .waits_for_first_look = !budget.seconds};
    struct rule rule = {comparison->gate.threshold, open->len, count_looks(budget.rounds)};
    double noted_at = 0;
    while (budget.rounds > 1 && contest.round < budget.rounds && open->len > 0 && has_time(&contest)) {
        if (!measure_round(&contest, error) && !interruption())
            return false;
        close_settled_rows(&contest, rule, is_look(++contest.round) && has_time(&contest));
        if (g_timer_elapsed(clock, NULL) >= noted_at + SECONDS_BETWEEN_NOTES) {
            noted_at = g_timer_elapsed(clock, NULL);
            fprintf(stderr, "Round %u, %.0f s of %.0f: %u of %zu cases undecided\n", contest.round, noted_at,
                    contest.seconds, open->len, rule.cases);
        }
    }
    g_clear_error(error); // which the interruption caused
    close_settled_rows(&contest, rule, true);
    conclude(&contest, budget);
    return true;
}
