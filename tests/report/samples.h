// Small made-up results whose right answers can be worked out by hand.
#pragma once

#include "results/result.h"
#include "support/program.h"

#include <string.h>

#define assert_lacks(text, part) assert_null(strstr(text, part))

// Adds a case of seven rounds around `value`, which is their median. The rounds stray by up to 3%, in an
// order that depends on the strategy. `params` is JSON with single quotes. The metric "memory" is exact and
// in bytes.
struct result_case *add_case(struct result *result, const char *suite, const char *metric,
                             const char *workload, const char *strategy, const char *params, double value);
struct result_case *add_allocator_case(struct result *result, const char *strategy, const char *allocator,
                                       double value);

// Adds keys to the context, from JSON with single quotes.
void add_context(struct result *result, const char *members);

// A replay of "editor" and a sweep of lists, in which objfw failed.
struct result *sample_result(void);

// whole_run on two recordings and a made-up trace. Over the recordings merged takes 20 ms, tuned 30 ms and
// objc4-951-small 60 ms.
struct result *programs_result(void);

// sample_result(), with a plug-in built for BITS of 8 and 10.
struct result *builds_result(void);

// sample_result() as a run of the given day of 2027, in which tuned starts in that many milliseconds.
struct result *dated_result(int day, const char *context);

// Text that means something to HTML, SVG, gnuplot, printf, Markdown, spreadsheets, shells or terminals. None
// may create the file that scratch_path("ran") names, or set `ran` in a page. The list ends with NULL.
const char *const *hostile_names(void);

// Uses each name as a strategy, a suite, a metric, a workload, a parameter, an error and a processor.
struct result *hostile_result(void);

// Frees the result, and returns the path of its file.
const char *save(struct result *result, const char *name);

// Runs `report` into a scratch folder, and checks that it succeeds.
void make_report(const char *result_path, const char *folder, const char *formats);
const char *markdown_of(struct result *result); // which it frees
const char *output_text(const char *folder, const char *name);
bool output_exists(const char *folder, const char *name);
