// The options that `versus` and `compare` share, and the output that they choose.
#pragma once

#include "comparison/comparison.h"

struct request {
    char *gate_name, *percent;
    gboolean json, markdown, all, allow_missing;
    struct gate gate; // set by request_check()
};

// The request's options, followed by `more`. Free it with g_free().
GOptionEntry *request_entries(struct request *request, const GOptionEntry *more);
bool request_check(struct request *request, GError **error);
void request_clear(struct request *request);

typedef struct request Request;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

// Finishes and prints the comparison, and returns the exit status.
int request_answer(const struct request *request, struct comparison *comparison, const char *old,
                   const char *new, GError **error);

// Its two forms. `all` lists every case.
void comparison_print(const struct comparison *comparison, bool markdown, bool all);
void comparison_print_json(const struct comparison *comparison);
