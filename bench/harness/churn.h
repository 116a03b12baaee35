// A trace with made-up categories, which arrive one by one on a class that is in use.
#pragma once

#include "harness/trace.h"

enum host {
    HOST_ROOT,   // of most of the messages' receivers
    HOST_MIDDLE, // the busiest class that has both a superclass and subclasses, with those counted in
    HOST_LEAF    // the busiest class with no subclass
};

#define RARE_OVERRIDES SIZE_MAX // one selector in the first category, and in every tenth after it

// Each category has an image of its own, and four methods, or `overrides` if that
// is more. So many of them override a selector that the class is sent, picked by a seeded send, so that the
// busy ones are likeliest. If the contender cannot override, they name one that only other classes define.
struct churn {
    size_t categories, overrides;
    enum host host;
    bool
        imitating; // an override returns what the method that it hides does, so that no send's result changes
};

struct scenario *churn_scenario_new(const struct job *job, struct churn churn);

#define CHURN_SENDS 1000000
extern const struct axis churn_interval; // how many of those come between two categories

// Gives each category a leg of `length` sends.
void churn_add_legs(struct scenario *scenario, size_t length);
