// Says why one contender was slower than another, from the counts of both.
#pragma once

#include "report/formats/document.h"
#include "results/result.h"

// A case, who ran it, and the time that is printed for it.
struct showing {
    const struct result_case *entry;
    const char *name;
    double time;
};

struct loss {
    struct showing loser, winner;
};

// Sorts an array of struct loss, and explains the few that say most.
void why_add(struct document *document, GArray *losses);

// For the end of a run: its simulated counts, and why each plug-in lost where it did. It may be empty, and is
// safe to print to a terminal.
char *why_summary(const struct result *result);

// "tuned: replay start textedit", with any failure after it.
const char *case_name(struct pool *pool, const struct result_case *entry, bool with_strategy);

// Adds a cell that lines up on the right.
void table_add_figure(struct pool *pool, struct table *table, const char *text);
