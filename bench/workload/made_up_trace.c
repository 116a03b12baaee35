// A trace with the locality of a recorded program.
//
// A program runs routines: short fixed sequences of messages, often in loops. Each window of sends has a
// working set of routines. A few are in use all the time, some stay from the window before, and the rest
// are new, which is how the trace comes to reach all of its classes.
#include "workload/builder.h"
#include "workload/made_up.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    WINDOW_SENDS = 10000,
    WINDOWS = 200,
    CLASSES = 1500,
    MESSAGES = 9000,
    ROUTINE_LENGTH = 4,
    STEADY_ROUTINES = 8,
    LONGEST_LOOP = 32
};

// Distinct messages in a window, as in a recording of TextEdit.
static const struct quantile working_set_sizes[] = {{0, 48},    {0.1, 81},   {0.5, 152}, {0.75, 260},
                                                    {0.9, 424}, {0.95, 470}, {1, 800}};

// Some of a class's methods are far more popular than others. Only the runtime calls +load and +initialize.
static const struct definition *pick_own_method(GRand *random, const struct resolver *resolver,
                                                struct span span)
{
    // A large prime scatters the popular ones over the lists.
    uint64_t start = span.count ? (uint64_t)(random_rank(random, span.count) + 1) * G_MAXINT32 : 0;
    for (uint32_t step = 0; step < span.count; step++) {
        const struct definition *method = &resolver->definitions[span.first + (start + step) % span.count];
        const char *name = workload_name(resolver->workload, method->selector);
        if (!method->class_method || (strcmp(name, "load") != 0 && strcmp(name, "initialize") != 0))
            return method;
    }
    return NULL;
}

// A method of the class or, half the time at each step, of a class further up.
static const struct definition *pick_method(GRand *random, const struct resolver *resolver, uint32_t receiver)
{
    const struct definition *picked = NULL;
    for (uint32_t index = receiver; index != NO_CLASS;
         index = resolver->workload->classes[index].superclass) {
        const struct definition *method = pick_own_method(random, resolver, resolver->of_class[index]);
        picked = method ? method : picked;
        if (method && g_rand_boolean(random))
            break;
    }
    return picked;
}

// Every chosen class gets one message, and a few busy ones get most of the others.
static void add_messages(struct workload *workload, const struct resolver *resolver, GRand *random)
{
    g_autofree uint32_t *classes = g_new(uint32_t, workload->class_count);
    for (uint32_t index = 0; index < workload->class_count; index++)
        classes[index] = index;
    random_shuffle(random, classes, workload->class_count);

    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    uint32_t chosen = 0, next = 0;
    for (uint32_t spare = 4 * MESSAGES; spare > 0 && workload->message_count < MESSAGES;) {
        bool choosing = chosen < CLASSES && next < workload->class_count;
        if (!choosing && chosen == 0)
            return;
        spare -= !choosing;
        uint32_t receiver = classes[choosing ? next++ : random_rank(random, chosen)];
        const struct definition *method = pick_method(random, resolver, receiver);
        if (!method)
            continue;
        if (choosing)
            classes[chosen++] = receiver;
        struct trace_message message = {receiver, method->selector, NO_NAME, method->class_method};
        uint64_t key = message_key(message);
        if (g_hash_table_add(seen, g_memdup2(&key, sizeof key)))
            builder_message(workload, message);
    }
}

struct program {
    struct workload *workload;
    GRand *random;
    uint32_t *messages; // a routine is a run of these
    uint32_t *routines; // the working set first, busiest first
    uint32_t routine_count, in_use;
};

// Keeps the steady routines and some of the others, and takes the rest from the longest unused.
static void change_working_set(struct program *program, uint32_t size)
{
    uint32_t *routines = program->routines, steady = MIN(STEADY_ROUTINES, program->in_use);
    random_shuffle(program->random, routines + steady, program->in_use - steady);
    uint32_t kept = MAX(steady, MIN(program->in_use, size) * 2 / 3);
    uint32_t leaving = program->in_use - kept, staying = program->routine_count - program->in_use;
    g_autofree uint32_t *left = g_memdup2(routines + kept, (leaving + 1) * sizeof *routines);
    memmove(routines + kept, routines + program->in_use, staying * sizeof *routines);
    memcpy(routines + kept + staying, left, leaving * sizeof *routines);
    program->in_use = MIN(size, program->routine_count);
}

static void run_routine(struct program *program, uint32_t routine, size_t send_limit)
{
    struct workload *workload = program->workload;
    uint32_t end = MIN((routine + 1) * ROUTINE_LENGTH, workload->message_count);
    for (uint32_t index = routine * ROUTINE_LENGTH; index < end && workload->send_count < send_limit; index++)
        builder_send(workload, program->messages[index]);
}

static void run_window(struct program *program)
{
    struct workload *workload = program->workload;
    size_t start = workload->send_count, end = start + WINDOW_SENDS;
    for (uint32_t visited = 0; workload->send_count < end;) {
        // Every routine runs at least once, spread over the first nine tenths of the window.
        size_t due = (workload->send_count - start) * program->in_use / (WINDOW_SENDS * 9 / 10);
        for (; visited <= due && visited < program->in_use; visited++)
            run_routine(program, program->routines[visited], end);
        uint32_t first = random_rank(program->random, program->in_use);
        uint32_t body = 1 + first % 3;
        for (uint32_t turns = 1 + random_rank(program->random, LONGEST_LOOP); turns > 0; turns--)
            for (uint32_t step = 0; step < body; step++)
                run_routine(program, program->routines[(first + step) % program->in_use], end);
    }
}

void make_up_trace(struct workload *workload, const struct resolver *resolver, uint64_t seed)
{
    g_autoptr(GRand) random = random_stream(seed, "trace");
    workload->message_count = 0;
    add_messages(workload, resolver, random);
    uint32_t count = workload->message_count;
    if (count == 0)
        return;
    g_autofree uint32_t *messages = g_new(uint32_t, count);
    g_autofree uint32_t *routines = g_new(uint32_t, count + 1);
    for (uint32_t index = 0; index < count; index++)
        messages[index] = routines[index] = index;
    random_shuffle(random, messages, count);

    struct program program = {
        workload, random, messages, routines, (count + ROUTINE_LENGTH - 1) / ROUTINE_LENGTH, 0};
    g_autofree uint32_t *sizes = random_spread(random, working_set_sizes, WINDOWS);
    for (uint32_t window = 0; window < WINDOWS; window++) {
        change_working_set(&program, (sizes[window] + ROUTINE_LENGTH / 2) / ROUTINE_LENGTH);
        run_window(&program);
    }
    workload->trace_is_made_up = true;
}

struct references {
    struct workload *workload;
    const bool *wanted;
    uint32_t *last_image; // for each name, the last image that refers to it, plus one
};

static void refer_to_methods(struct references *references, uint32_t image, const struct span *members)
{
    struct workload *workload = references->workload;
    for (int kind = INSTANCE_METHODS; kind <= CLASS_METHODS; kind++) {
        for (uint32_t offset = 0; offset < members[kind].count; offset++) {
            name_number name = workload->members[members[kind].first + offset];
            if (references->wanted[name] && references->last_image[name] != image + 1) {
                references->last_image[name] = image + 1;
                builder_member(workload, &workload->images[image].selector_references, name);
            }
        }
    }
}

void make_up_references(struct workload *workload, uint64_t seed)
{
    g_autofree bool *wanted = g_new(bool, workload->name_count);
    // Chosen by text, not by number, so that the order of a file's keys makes no difference.
    for (name_number name = 0; name < workload->name_count; name++) {
        const char *text = workload_name(workload, name);
        wanted[name] = XXH3_64bits_withSeed(text, strlen(text), seed) % 100 < 60;
    }
    for (uint32_t index = 0; index < workload->message_count; index++)
        wanted[workload->messages[index].selector] = true;

    g_autofree uint32_t *last_image = g_new0(uint32_t, workload->name_count);
    struct references references = {workload, wanted, last_image};
    for (uint32_t index = 0; index < workload->image_count; index++) {
        const struct workload_image *image = &workload->images[index];
        for (uint32_t offset = 0; offset < image->classes.count; offset++)
            refer_to_methods(&references, index, workload->classes[image->classes.first + offset].members);
        for (uint32_t offset = 0; offset < image->categories.count; offset++)
            refer_to_methods(&references, index,
                             workload->categories[image->categories.first + offset].members);
    }
}
