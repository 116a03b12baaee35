#include "harness/scenario.h"

#include "workload/made_up.h"

#include <dispatchbench/messaging.h>

struct scenario *scenario_new(const struct workload *workload, struct workload *draft, uint64_t seed)
{
    struct scenario *scenario = g_new(struct scenario, 1);
    *scenario = (struct scenario){
        .workload = workload,
        .draft = draft,
        .launch_images = workload->image_count,
        .questions = g_array_new(FALSE, FALSE, sizeof(struct question)),
        .order = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .legs = g_array_new(FALSE, FALSE, sizeof(struct leg)),
        .random = g_rand_new_with_seed_array((guint32[]){(guint32)seed, (guint32)(seed >> 32)}, 2)};
    return scenario;
}

void scenario_free(struct scenario *scenario)
{
    if (!scenario)
        return;
    g_clear_pointer(&scenario->draft, workload_free);
    bodies_free(scenario->bodies);
    g_array_unref(scenario->questions);
    if (scenario->order != &scenario->whole_trace)
        g_array_unref(scenario->order);
    g_free(scenario->own_sites);
    g_array_unref(scenario->legs);
    g_rand_free(scenario->random);
    g_free(scenario);
}

uint32_t scenario_pick(const struct scenario *scenario, size_t limit)
{
    return random_below(scenario->random, (uint32_t)limit);
}

static name_number numbered_name(struct scenario *scenario, const char *prefix, uint32_t number)
{
    char text[48];
    g_snprintf(text, sizeof text, "%s%u", prefix, number);
    return builder_name(scenario->draft, text);
}

name_number scenario_new_selector(struct scenario *scenario)
{
    return make_up_selector(scenario->draft, &scenario->names_made);
}

static struct span add_methods(struct scenario *scenario, struct span *list, size_t count)
{
    for (size_t index = 0; index < count; index++)
        builder_member(scenario->draft, list, scenario_new_selector(scenario));
    return *list;
}

void scenario_add_image(struct scenario *scenario)
{
    builder_image(scenario->draft, numbered_name(scenario, "MadeUpImage", scenario->draft->image_count));
}

uint32_t scenario_add_class(struct scenario *scenario, uint32_t superclass, size_t methods)
{
    struct workload *draft = scenario->draft;
    name_number name = numbered_name(scenario, "MadeUpClass", draft->class_count);
    struct workload_class *cls =
        builder_class(draft, name, superclass == NO_CLASS ? NO_NAME : draft->classes[superclass].name);
    add_methods(scenario, &cls->members[INSTANCE_METHODS], methods);
    return draft->class_count - 1;
}

struct span scenario_add_category(struct scenario *scenario, uint32_t class_index, size_t methods)
{
    struct workload *draft = scenario->draft;
    name_number name = numbered_name(scenario, "MadeUpCategory", draft->category_count);
    struct workload_category *category = builder_category(draft, name, draft->classes[class_index].name);
    return add_methods(scenario, &category->members[INSTANCE_METHODS], methods);
}

struct scenario *scenario_new_made_up(uint64_t seed)
{
    struct workload *draft = builder_new("made-up");
    struct scenario *scenario = scenario_new(draft, draft, seed);
    scenario->names_made = scenario_pick(scenario, 1 << 16);
    scenario_add_image(scenario);
    scenario_add_class(scenario, NO_CLASS, 0);
    scenario_add_image(scenario);
    scenario->launch_images = 2;
    scenario->made_up = true;
    return scenario;
}

struct question *scenario_ask_name(struct scenario *scenario, uint32_t class_index, name_number selector,
                                   uint32_t answer)
{
    struct question question = {
        .class_index = class_index, .selector = selector, .answers = {answer, answer}};
    g_array_append_val(scenario->questions, question);
    return scenario_question(scenario, scenario->questions->len - 1);
}

struct question *scenario_ask(struct scenario *scenario, uint32_t class_index, uint32_t method)
{
    return scenario_ask_name(scenario, class_index, scenario->workload->members[method], method);
}

void scenario_ask_all(struct scenario *scenario, uint32_t class_index, struct span methods)
{
    for (uint32_t method = methods.first; method < methods.first + methods.count; method++)
        scenario_ask(scenario, class_index, method);
}

uint32_t scenario_add_family(struct scenario *scenario, size_t subclasses, size_t methods)
{
    uint32_t base = scenario_add_class(scenario, ROOT_CLASS, methods);
    for (size_t index = 0; index < subclasses; index++)
        scenario_ask_all(scenario, scenario_add_class(scenario, base, 0), scenario_methods(scenario, base));
    return base;
}

void scenario_send(struct scenario *scenario, size_t question)
{
    uint32_t index = (uint32_t)question;
    g_array_append_val(scenario->order, index);
}

void scenario_send_whole_trace(struct scenario *scenario, const struct workload *workload)
{
    g_array_unref(scenario->order);
    scenario->whole_trace = (GArray){(char *)workload->sends, (guint)workload->send_count};
    scenario->order = &scenario->whole_trace;
    scenario->sites = workload->sites;
}

// What is asked, and 60% of the other methods, as in recorded programs. They are shuffled, because a selector
// is the address of its first copy, and lists would otherwise arrive already sorted.
static void add_references(struct scenario *scenario)
{
    struct workload *draft = scenario->draft;
    g_autofree bool *wanted = g_new0(bool, draft->name_count);
    for (uint32_t member = 0; member < draft->member_count; member++)
        wanted[draft->members[member]] = scenario_pick(scenario, 100) < 60;
    for (guint index = 0; index < scenario->questions->len; index++)
        wanted[scenario_question(scenario, index)->selector] = true;

    struct span *list = &draft->images[0].selector_references;
    for (name_number name = 0; name < draft->name_count; name++) {
        if (!wanted[name])
            continue;
        builder_member(draft, list, name);
        name_number *place = &draft->members[list->first + scenario_pick(scenario, list->count)];
        draft->members[list->first + list->count - 1] = *place;
        *place = name;
    }
}

static void link_questions(struct scenario *scenario)
{
    const struct workload *workload = scenario->workload;
    struct reference {
        uint32_t member, image; // the member counts from 1
    };
    g_autofree struct reference *of_name = g_new0(struct reference, workload->name_count);
    for (uint32_t image = workload->image_count; image-- > 0;) {
        struct span list = workload->images[image].selector_references;
        for (uint32_t member = list.first; member < list.first + list.count; member++)
            of_name[workload->members[member]] = (struct reference){member + 1, image};
    }
    for (guint index = 0; index < scenario->questions->len; index++) {
        struct question *question = scenario_question(scenario, index);
        struct reference reference = of_name[question->selector];
        if (!reference.member)
            g_error("no image refers to the selector %s", workload_name(workload, question->selector));
        question->reference = reference.member - 1;
        question->reference_image = reference.image;
    }
}

void scenario_link(struct scenario *scenario)
{
    GError *error = NULL;
    if (scenario->draft && !builder_finish(scenario->draft, "scenario", &error))
        g_error("%s", error->message);
}

void scenario_finish(struct scenario *scenario)
{
    GError *error = NULL;
    if (scenario->made_up)
        add_references(scenario);
    scenario_link(scenario);
    scenario->bodies = bodies_new(scenario->workload->member_count, &error);
    if (error)
        g_error("%s", error->message);
    link_questions(scenario);
}

uintptr_t scenario_summand(const struct scenario *scenario, uint32_t answer, enum sum_kind kind)
{
    if (kind == SUM_OF_RESULTS)
        return answer == FORWARDED ? 0 : (uintptr_t)answer + 1;
    return (uintptr_t)(answer == FORWARDED ? db_forward : body_at(scenario->bodies, answer));
}

db_imp scenario_answer(const struct scenario *scenario, size_t question, enum phase phase)
{
    return (db_imp)scenario_summand(scenario, scenario_question(scenario, question)->answers[phase],
                                    SUM_OF_ADDRESSES);
}

uintptr_t scenario_sum(const struct scenario *scenario, size_t first, size_t count, enum sum_kind kind)
{
    g_autofree uintptr_t *summands = g_new0(uintptr_t, scenario->questions->len); // 0 until needed
    uintptr_t sum = 0;
    for (size_t send = first; send < first + count; send++) {
        uint32_t index = g_array_index(scenario->order, uint32_t, send);
        if (!summands[index])
            summands[index] =
                scenario_summand(scenario, scenario_question(scenario, index)->answers[BEFORE_CHANGES], kind);
        sum += summands[index];
    }
    return sum;
}
