// Plays a workload once, in this process, and prints the nanoseconds. Usage: play PLAN CONTENDER METRIC
#include "common.h"
#include "contender.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum {
    MOST_NAMED = 20, // wrong answers
    WARMING_PASSES = 6
};

static const struct plan *plan;
static struct contender contender;
static uint32_t loaded, bound; // how many libraries, and how many messages
static void **instances;       // for each class, an object that is only its isa
static struct asked {
    void *receiver;
    const void *selector;
    method_body found;
    uint32_t body; // the right one
} * asked;
static struct call *calls;

static void open_plan(const char *path)
{
    struct stat status;
    int file = open(path, O_RDONLY);
    if (file < 0 || fstat(file, &status) != 0 ||
        (plan = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0)) == MAP_FAILED)
        fail("cannot read %s: %s", path, strerror(errno));
    if ((size_t)status.st_size < sizeof *plan ||
        (uint64_t)status.st_size <
            plan->arrays[PLAN_ANSWERS].offset + plan->arrays[PLAN_ANSWERS].count * sizeof(struct plan_answer))
        fail("%s is cut short", path);
    instances = allocate(plan_count(plan, PLAN_CLASSES), sizeof *instances);
    asked = allocate(plan_count(plan, PLAN_MESSAGES), sizeof *asked);
    calls = allocate(plan_count(plan, PLAN_CALLS), sizeof *calls);
}

// Only the loading is timed. The tables that follow it stand for values that a program has in its code.
static double load_leg(const struct plan_leg *leg)
{
    double time = 0;
    for (loaded = loaded ? loaded : (uint32_t)plan->main_library; loaded < leg->library_end; loaded++)
        time += contender_load(&contender, loaded);
    const struct plan_message *messages = plan_array(plan, PLAN_MESSAGES);
    for (; bound < leg->message_end; bound++) {
        void **instance = &instances[messages[bound].receiver];
        *instance = *instance ? *instance : contender_class(messages[bound].receiver);
        asked[bound].receiver = messages[bound].to_class ? *instance : (void *)instance;
        asked[bound].selector = contender.selectors[messages[bound].selector];
    }
    const struct plan_answer *answers = plan_array(plan, PLAN_ANSWERS);
    for (uint32_t index = leg->answers.first; index < leg->answers.first + leg->answers.count; index++)
        asked[answers[index].message].body = answers[index].body;
    return time;
}

// Calls are numbered in order of first use.
static void bind_calls(uint32_t first_send, uint32_t send_end)
{
    static uint32_t done;
    const uint32_t *sends = plan_array(plan, PLAN_SENDS);
    const struct plan_call *planned = plan_array(plan, PLAN_CALLS);
    const struct plan_message *messages = plan_array(plan, PLAN_MESSAGES);
    for (uint32_t send = first_send; send < send_end; send++) {
        if (sends[send] < done)
            continue;
        uint32_t message = planned[done].message;
        calls[done] = (struct call){asked[message].receiver, planned[done].site, messages[message].selector};
        done++;
    }
}

static double look_up_each(void)
{
    lookup_function lookup = contender.lookup;
    double started = now();
    for (struct asked *each = asked, *end = asked + bound; each < end; each++)
        each->found = lookup(each->receiver, each->selector);
    return now() - started;
}

static const char *holder_of(uintptr_t body)
{
    const uint32_t *holders = plan_array(plan, PLAN_BODIES);
    return body < plan_count(plan, PLAN_BODIES) ? plan_text(plan, holders[body]) : "nothing known";
}

static void check_found(void)
{
    const struct plan_message *messages = plan_array(plan, PLAN_MESSAGES);
    unsigned wrong = 0;
    for (uint32_t index = 0; index < bound; index++) {
        uintptr_t body = asked[index].found(asked[index].receiver, asked[index].selector) - 1;
        if (body != asked[index].body && wrong++ < MOST_NAMED)
            fprintf(stderr, "%s ran the method of %s, not of %s\n",
                    plan_text(plan, messages[index].description), holder_of(body),
                    holder_of(asked[index].body));
    }
    if (wrong > MOST_NAMED)
        fprintf(stderr, "and %u more\n", wrong - MOST_NAMED);
    if (wrong)
        exit(EXIT_WRONG_ANSWER);
}

static void check_sum(uint64_t sum, uint64_t expected)
{
    look_up_each();
    check_found();
    if (sum != expected) {
        fputs("the results of the sends add up to the wrong sum\n", stderr);
        exit(EXIT_WRONG_ANSWER);
    }
}

static double make_sends(uint32_t first, uint32_t end, uint64_t *sum)
{
    const uint32_t *sends = plan_array(plan, PLAN_SENDS);
    double started = now();
    *sum += contender.sites(calls, sends + first, end - first);
    return now() - started;
}

static double play_start(void)
{
    const struct plan_leg *legs = plan_array(plan, PLAN_LEGS);
    double time = 0;
    for (uint32_t leg = 0; leg < plan_count(plan, PLAN_LEGS); leg++)
        time += load_leg(&legs[leg]);
    time += look_up_each();
    check_found();
    return time;
}

static double play_whole_run(bool checks_each_leg)
{
    const struct plan_leg *legs = plan_array(plan, PLAN_LEGS);
    double time = 0;
    uint64_t sum = 0;
    for (uint32_t leg = 0, sent = 0; leg < plan_count(plan, PLAN_LEGS); sent = legs[leg++].send_end) {
        time += load_leg(&legs[leg]);
        bind_calls(sent, legs[leg].send_end);
        time += make_sends(sent, legs[leg].send_end, &sum);
        if (checks_each_leg)
            check_sum(0, 0);
    }
    check_sum(sum, plan->sum_of_run);
    return time;
}

// objc4's caches drop their entries as they grow, so warming takes several passes.
static double play_warm(void)
{
    uint32_t count = plan_count(plan, PLAN_SENDS);
    uint64_t sum = 0;
    play_start();
    for (int pass = 1; pass < WARMING_PASSES; pass++)
        look_up_each();
    bind_calls(0, count);
    make_sends(0, count, &sum);
    double time = make_sends(0, count, &sum);
    check_sum(sum, 2 * plan->sum_when_warm);
    return time / count;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        fail("usage: %s PLAN CONTENDER start|whole_run|site_send|check|launch", argv[0]);
    open_plan(argv[1]);
    contender_open(plan, argv[2]);
    if (strcmp(argv[3], "launch") == 0) {
        play_start();
        return 0;
    }
    touch(plan_text(plan, 0), plan_count(plan, PLAN_TEXT));
    double time = strcmp(argv[3], "start") == 0       ? play_start()
                  : strcmp(argv[3], "site_send") == 0 ? play_warm()
                                                      : play_whole_run(strcmp(argv[3], "check") == 0);
    printf("%.6g\n", time);
    return 0;
}
