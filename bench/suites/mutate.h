// The cases of the `mutate` suite. Each takes the trial from its scenario to its sample.
#pragma once

#include "harness/suite.h"

// Methods are added and swizzled once in each of so many families of classes.
#define FAMILIES 64

void measure_add_method(const struct job *job, struct trial *trial);
void measure_swizzle(const struct job *job, struct trial *trial);
void measure_swizzle_and_sends(const struct job *job, struct trial *trial); // or the sends alone
void measure_association(const struct job *job, struct trial *trial);
