// Google Benchmark, for C. Every function returns nanoseconds. In a simulation each returns a
// constant, so that a choice between two times comes out the same on every run, and the last call is counted.
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void timed_function(void *context);

// The time of one call of a batch that can be repeated as it is, and that lasts 100 ns or more. One call
// warms up, untimed. The rest fill about `seconds`, in up to five slices, and the median slice is the answer.
// So a batch is called at least twice, however slow.
double time_repeated(timed_function *batch, void *context, double seconds);

// The time of a region that can run only once. Like the others it calls malloc, outside the region.
double time_once(timed_function *region, void *context);

// The same for a measurement in parts, which times each with time_part() and returns their sum.
double time_in_parts(double (*parts)(void *context), void *context);
double time_part(timed_function *part, void *context);

// A batch that uses up its state. Only `batch` is timed; the other two may be NULL.
struct prepared_batch {
    timed_function *set_up, *batch, *tear_down;
};

// The median time of one call of the batch, which should last 2 µs or more. The three steps run at least
// once, and again until `seconds` have passed in all of them together, up to 1,000 times.
double time_prepared(struct prepared_batch steps, void *context, double seconds);

// Runs Google Benchmark's own start-up, so that no case pays for it. The worker calls it before any suite.
void timer_start(void);

#ifdef __cplusplus
}
#endif
