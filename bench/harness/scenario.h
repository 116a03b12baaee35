// A scenario is everything about a case that is the same for all contenders: the images, the messages that
// will be asked with their right answers, and the order in which they are sent.
#pragma once

#include "contenders/bodies.h"
#include "workload/builder.h"

#define FORWARDED UINT32_MAX

enum phase {
    BEFORE_CHANGES,
    AFTER_CHANGES
};

struct question {
    uint32_t class_index;
    name_number selector;
    uint32_t reference,
        reference_image; // the selector's first reference, in `members`; set by scenario_finish()
    uint32_t answers[2]; // in each phase: a body's index, or FORWARDED
    bool to_class;
};

// A part of a replay: images arrive, one at a time, and sends follow.
struct leg {
    uint32_t image_end, question_end; // how many have been loaded, and asked, by its end
    size_t send_end;                  // in the order
};

// What a timed loop adds up.
enum sum_kind {
    SUM_OF_ADDRESSES, // of the bodies that lookups found
    SUM_OF_RESULTS    // of the bodies that sends ran
};

struct scenario {
    const struct workload *workload;
    struct workload *draft; // the same, if it is the scenario's own
    struct bodies *bodies;
    uint32_t launch_images; // loaded together at first; the rest are the changes
    GArray *questions;
    uint32_t late_questions; // so many, at the end, can be asked only after the changes
    GArray *order;           // of uint32_t: indexes in `questions`
    GArray whole_trace;    // a read-only view of a workload's sends, which can stand as `order` with no copy
    const uint32_t *sites; // for each send of the order, if it is to come from its call site
    uint32_t *own_sites;   // the same, unless they are the workload's
    GArray *legs;          // of struct leg, if images arrive between the sends
    GRand *random;
    uint32_t names_made;
    uint32_t override_count; // that made-up categories bring
    bool made_up;
};

// With `draft` set, the scenario owns the workload and may add to it.
struct scenario *scenario_new(const struct workload *workload, struct workload *draft, uint64_t seed);
void scenario_free(struct scenario *scenario);
typedef struct scenario Scenario;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scenario, scenario_free)

// Starts a made-up program with two launch images. The first stands for its frameworks: it has ROOT_CLASS,
// with no methods, and will hold the selector references.
#define ROOT_CLASS 0
struct scenario *scenario_new_made_up(uint64_t seed);

// Classes and categories join the newest image, and get `methods` instance methods with new names.
void scenario_add_image(struct scenario *scenario);
uint32_t scenario_add_class(struct scenario *scenario, uint32_t superclass, size_t methods);
struct span scenario_add_category(struct scenario *scenario, uint32_t class_index, size_t methods);

// A name that the workload does not have yet, such as "insertPendingLayerBounds:".
name_number scenario_new_selector(struct scenario *scenario);

// Asks an instance for the method at an index of `members`, which is also the answer in both phases. The
// pointer lasts until the next question.
struct question *scenario_ask(struct scenario *scenario, uint32_t class_index, uint32_t method);
struct question *scenario_ask_name(struct scenario *scenario, uint32_t class_index, name_number selector,
                                   uint32_t answer);
void scenario_ask_all(struct scenario *scenario, uint32_t class_index, struct span methods);

// A base class, which it returns, followed by subclasses that are each asked for all of its methods.
uint32_t scenario_add_family(struct scenario *scenario, size_t subclasses, size_t methods);

// Appends a question to the order.
void scenario_send(struct scenario *scenario, size_t question);

// Makes the order every send of a trace, with its sites. It cannot then be changed.
void scenario_send_whole_trace(struct scenario *scenario, const struct workload *workload);

// Links the classes of the draft so far, which can still be added to.
void scenario_link(struct scenario *scenario);

// Gives a made-up program its selector references, makes the bodies, and links the questions to both.
void scenario_finish(struct scenario *scenario);

// A seeded number below `limit`.
uint32_t scenario_pick(const struct scenario *scenario, size_t limit);

static inline struct question *scenario_question(const struct scenario *scenario, size_t index)
{
    return &g_array_index(scenario->questions, struct question, index);
}

static inline uint32_t scenario_question_count(const struct scenario *scenario, enum phase phase)
{
    return scenario->questions->len - (phase == BEFORE_CHANGES ? scenario->late_questions : 0);
}

static inline struct span scenario_methods(const struct scenario *scenario, uint32_t class_index)
{
    return scenario->workload->classes[class_index].members[INSTANCE_METHODS];
}

db_imp scenario_answer(const struct scenario *scenario, size_t question, enum phase phase);

// What an answer adds to a sum.
uintptr_t scenario_summand(const struct scenario *scenario, uint32_t answer, enum sum_kind kind);

// What a loop should give for `count` sends of the order, from `first`, before the changes.
uintptr_t scenario_sum(const struct scenario *scenario, size_t first, size_t count, enum sum_kind kind);
