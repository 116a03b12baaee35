// Each side runs as a process of its own, so that it can be another build. run/serve.h has the exchange.
#include "versus/side.h"

#include "runner/protocol.h"
#include "support/error.h"

#include <errno.h>
#include <ftw.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// `dispatchbench run` for one round, with `more` last. With `only`, for that case's suite and metric alone.
static char **command_line(const struct side *side, const struct result_case *only, const char *const *more)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, side->program, "run", "--rounds=1", NULL);
    if (only)
        g_strv_builder_add_many(builder, only->suite, "--metric", only->metric, NULL);
    for (guint index = 0; index < side->words->len; index++) {
        struct run_word word = g_array_index(side->words, struct run_word, index);
        if (only && (!word.option || g_str_equal(word.option, "metric")))
            continue;
        g_autofree char *text =
            word.option ? g_strconcat("--", word.option, word.value ? "=" : NULL, word.value, NULL)
                        : g_strdup(word.value);
        g_strv_builder_add(builder, text);
    }
    g_strv_builder_addv(builder, (const char **)more);
    return g_strv_builder_end(builder);
}

static void end_with_parent(G_GNUC_UNUSED void *context)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

// Returns the status from waitpid(). An interruption is passed on.
static int wait_for(GPid process)
{
    int status = 0;
    do {
        if (interruption())
            kill(process, SIGTERM);
    } while (waitpid(process, &status, 0) < 0 && errno == EINTR);
    return status;
}

static int stop_serving(struct side *side, bool ended)
{
    if (!side->replies)
        return 0;
    fclose(g_steal_pointer(&side->replies));
    if (!side->result && !ended) // in the middle of its survey, it would not notice for a while
        kill(side->process, SIGTERM);
    return wait_for(side->process);
}

// A side that ends has said why on standard error.
static json_t *read_reply(struct side *side, GError **error)
{
    g_autofree char *line = NULL;
    size_t size = 0;
    json_t *reply =
        !interruption() && getline(&line, &size, side->replies) > 0 ? json_loads(line, 0, NULL) : NULL;
    if (reply)
        return reply;
    int status = stop_serving(side, true);
    bool is_bad_input = WIFEXITED(status) && WEXITSTATUS(status) == STATUS_BAD_INPUT;
    (is_bad_input ? bad_input : failure)(error, "cannot measure %s", side->typed);
    return NULL;
}

// A socket, since writing to a broken pipe would end this process.
bool side_start(struct side *side, GError **error)
{
    if (!side->serves)
        return true;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return failure(error, "cannot start %s: %s", side->program, g_strerror(errno));
    g_auto(GStrv) command = command_line(side, NULL, (const char *[]){"--serve", NULL});
    bool started = g_spawn_async_with_pipes_and_fds(
        NULL, (const char *const *)command, NULL, G_SPAWN_DO_NOT_REAP_CHILD, end_with_parent, NULL, ends[1],
        ends[1], -1, &side->turns, &(int){TURN_DESCRIPTOR}, 1, &side->process, NULL, NULL, NULL, error);
    close(ends[1]);
    if (!started) {
        close(ends[0]);
        return false;
    }
    side->replies = fdopen(ends[0], "r");
    return true;
}

void side_ask(const struct side *side, const struct result_case *entry, unsigned round, int processor)
{
    guint index = 0;
    g_ptr_array_find(side->result->cases, entry, &index);
    g_autofree char *request =
        g_strdup_printf("{\"case\":%u,\"round\":%u,\"processor\":%d}\n", index, round, processor);
    send(fileno(side->replies), request, strlen(request), MSG_NOSIGNAL);
}

json_t *side_answer(struct side *side, struct result_case *entry, GError **error)
{
    json_t *reply = read_reply(side, error);
    if (text_at(reply, "error"))
        case_fail(entry,
                  json_is_true(json_object_get(reply, "wrong_answer")) ? CASE_WRONG_ANSWER : CASE_FAILED,
                  text_at(reply, "error"));
    return reply;
}

bool sides_connect(struct side *old, struct side *new, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return failure(error, "cannot connect the two sides: %s", g_strerror(errno));
    old->turns = ends[0];
    new->turns = ends[1];
    return true;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int kind,
                        G_GNUC_UNUSED struct FTW *place)
{
    return remove(path);
}

// For a release that cannot serve. The error holds what it printed.
static struct result *run_whole(const struct side *side, const struct result_case *only, const char *seed,
                                GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("dispatchbench-versus-XXXXXX", error), *errors = NULL;
    if (!folder)
        return NULL;
    g_auto(GStrv) command = command_line(side, only, (const char *[]){"--out", folder, seed, NULL});
    struct result *result = NULL;
    if (g_spawn_sync(NULL, command, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, end_with_parent, NULL, NULL, &errors,
                     NULL, error) &&
        !(result = result_read(folder, NULL)))
        bad_input(error, "cannot measure %s: %s", side->typed, g_strstrip(errors));
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    return result;
}

// Drops a suite, metric or strategy that the release refused, unless the list would then be empty and mean
// all.
static bool drop_unknown_word(struct side *side, const char *message)
{
    g_auto(GStrv) parts =
        g_regex_split_simple("unknown (?:suite|metric|strategy)[^']*'([^']*)'", message, G_REGEX_RAW, 0);
    for (guint index = 0; g_strv_length(parts) > 1 && index < side->words->len; index++) {
        struct run_word word = g_array_index(side->words, struct run_word, index);
        if (g_strcmp0(word.value, parts[1]) != 0)
            continue;
        g_ptr_array_add(side->left_out, g_strdup(word.value));
        g_array_remove_index(side->words, index);
        for (guint other = 0; other < side->words->len; other++)
            if (g_strcmp0(g_array_index(side->words, struct run_word, other).option, word.option) == 0)
                return true;
        break;
    }
    return false;
}

bool side_survey(struct side *side, GError **error)
{
    if (side->serves) {
        g_autoptr(json_t) root = read_reply(side, error);
        side->result = root ? result_from_json(root, error) : NULL;
        return side->result != NULL;
    }
    g_autoptr(GError) cause = NULL;
    while (!(side->result = run_whole(side, NULL, NULL, &cause)) && drop_unknown_word(side, cause->message))
        g_clear_error(&cause);
    if (cause)
        g_propagate_error(error, g_steal_pointer(&cause));
    return side->result && !interruption();
}

bool side_measure(struct side *side, const GPtrArray *cases, uint64_t seed, unsigned round, double *samples,
                  GError **error)
{
    if (side->serves) {
        for (guint index = 0; index < cases->len; index++) {
            side_ask(side, cases->pdata[index], round, ALONE);
            g_autoptr(json_t) reply = side_answer(side, cases->pdata[index], error);
            if (!reply)
                return false;
            samples[index] = json_number_value(json_object_get(reply, "sample"));
        }
        return true;
    }
    // The round's seed at least gives it the same made-up data as the other side.
    g_autofree char *option = g_strdup_printf("--seed=%" PRIu64, round_seed(seed, round));
    g_autoptr(Result) result = run_whole(side, cases->pdata[0], option, error);
    if (!result || interruption())
        return false;
    for (guint index = 0; index < cases->len; index++) {
        const struct result_case *found = result_find(result, case_identity(cases->pdata[index]));
        if (found && found->status == CASE_OK)
            samples[index] = case_samples(found)[0];
        else
            case_fail(cases->pdata[index], found ? found->status : CASE_FAILED,
                      found ? found->error : "a later run left it out");
    }
    return true;
}

void side_clear(struct side *side)
{
    if (side->turns > 0) {
        turn_finish(side->turns); // in case the other side is waiting
        close(side->turns);
    }
    stop_serving(side, false);
    g_clear_pointer(&side->words, g_array_unref);
    g_clear_pointer(&side->left_out, g_ptr_array_unref);
    result_free(side->result);
}
