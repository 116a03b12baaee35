// When `versus` may look at a case's pairs, and what it makes of them.
#pragma once

#include "comparison/shift.h"

enum {
    FIRST_LOOK = 8
};

// Looking after every round would sooner or later find a difference in noise. So there are few looks, each
// after half as many rounds again, and they share the chance of an error.
bool is_look(unsigned rounds);

// How many looks a case can get, with the last one, which comes when the rounds or the time run out.
unsigned count_looks(unsigned most_rounds);

// Sets the row's values, change and verdict from its pairs.
void judge_pairs(struct row *row, struct rule rule);

// Slices with equal indexes were timed one after the other. Makes the two with the median ratio a round's old
// and new samples, so that the ratio stands whenever the machine changed speed. Leaves the samples if there
// are none.
void choose_middle_slices(const json_t *old, const json_t *new, double samples[static 2]);
