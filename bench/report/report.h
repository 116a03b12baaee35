// Turns results into reports. The same results always give the same bytes.
#pragma once

#include "results/result.h"

enum report_format {
    REPORT_HTML = 1 << 0,      // report.html
    REPORT_MARKDOWN = 1 << 1,  // report.md
    REPORT_CSV = 1 << 2,       // results.csv
    REPORT_BENCHMARK = 1 << 3, // google-benchmark.json
    REPORT_SVG = 1 << 4,       // plots/*.svg
    REPORT_PNG = 1 << 5,
    REPORT_PDF = 1 << 6, // report.pdf too
    REPORT_EVERYTHING = (1 << 7) - 1
};

// What a reader may choose. Any of them may be NULL.
struct report_choices {
    const char *title;
    const char *baseline;          // in place of the results' own
    const char *const *strategies; // the only ones shown, besides the baseline; ends with NULL
};

// Writes the chosen formats into `folder`, which the caller holds open (see folder.h), and removes what an
// earlier report of other results left there. Several results are shown side by side, or over time.
bool report_write_chosen(const struct result *const *results, size_t count, const char *folder,
                         unsigned formats, struct report_choices choices, GError **error);

static inline bool report_write(const struct result *const *results, size_t count, const char *folder,
                                unsigned formats, GError **error)
{
    return report_write_chosen(results, count, folder, formats, (struct report_choices){0}, error);
}

// Whether the report of these cases may have a plot in a file of this name. Which plots there are depends on
// what is measured, but how their names start does not. A plan with no cases yet is an audit's.
bool report_may_draw(const struct result *plan, const char *name);

// The verdict and a short table of ratios, then the failures. It is safe to print to a terminal, and has
// no newline at the end.
char *report_summary(const struct result *result);
