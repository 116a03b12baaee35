#include "runner/progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    TERMINAL_INTERVAL = G_USEC_PER_SEC / 10,
    LOG_INTERVAL = 10 * G_USEC_PER_SEC,
    JOBS_BEFORE_ESTIMATE = 5
};

struct progress progress_start(const struct run *run)
{
    unsigned cases = run->result->cases->len, rounds = run->options.rounds;
    if (!run->options.is_side)
        run_note(run, "Measuring %u case%s in %u round%s.", cases, cases == 1 ? "" : "s", rounds,
                 rounds == 1 ? "" : "s");
    return (struct progress){.is_terminal =
                                 isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0};
}

// A job is expected to take as long as it did last time, or in the first round as long as the others have.
static double seconds_left(const struct run *run, const GPtrArray *order, size_t next)
{
    double done = 0, to_do = 0;
    for (size_t index = 0; index < order->len; index++)
        *(index < next ? &done : &to_do) += ((const struct planned_job *)order->pdata[index])->seconds;
    if (run->finished_rounds == 0)
        to_do = done / (double)next * (double)(order->len - next);
    return to_do + (done + to_do) * (run->options.rounds - run->finished_rounds - 1);
}

static GString *describe(const struct run *run, const GPtrArray *order, size_t next)
{
    GString *line = g_string_new(NULL);
    size_t done = (size_t)run->finished_rounds * order->len + next;
    g_string_printf(line, "Round %u of %u, %zu%% done", run->finished_rounds + 1, run->options.rounds,
                    100 * done / ((size_t)run->options.rounds * order->len));
    if (run->finished_rounds > 0 || next >= JOBS_BEFORE_ESTIMATE) {
        unsigned seconds = (unsigned)seconds_left(run, order, next) + 1;
        g_string_append(line, ", about ");
        if (seconds >= 60)
            g_string_append_printf(line, "%u min ", seconds / 60);
        g_string_append_printf(line, "%u s left", seconds % 60);
    }
    return line;
}

void progress_show(struct progress *progress, const struct run *run, const GPtrArray *order, size_t next)
{
    int64_t now = g_get_monotonic_time();
    bool is_due = now - progress->shown_at >= (progress->is_terminal ? TERMINAL_INTERVAL : LOG_INTERVAL);
    if (run->options.quiet || run->options.is_side || (next > 0 && !is_due))
        return;
    progress->shown_at = now;
    g_autoptr(GString) line = describe(run, order, next);
    if (!progress->is_terminal) {
        fprintf(stderr, "%s\n", line->str);
        return;
    }
    g_string_append_printf(line, ": %s", ((const struct planned_job *)order->pdata[next])->suite->name);
    // A line that wrapped could not be redrawn.
    struct winsize window = {0};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0)
        g_string_truncate(line, window.ws_col - 1U);
    fprintf(stderr, "\r%s\033[K", line->str);
    progress->is_drawn = true;
}

void progress_clear(struct progress *progress)
{
    if (progress->is_drawn)
        fputs("\r\033[K", stderr);
    progress->is_drawn = false;
}
