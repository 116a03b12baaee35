// Memory that lasts as long as one report, so that sentences and lists can be put together freely.
#pragma once

#include "support/files.h"

struct pool {
    GPtrArray *blocks, *lists;
    json_t *values;
};

struct pool *pool_new(void);
void pool_free(struct pool *pool);

typedef struct pool Pool;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pool, pool_free)

// Takes over a block from g_malloc, and returns it.
void *pool_keep(struct pool *pool, void *block);
#define POOL_COPY(pool, type, ...) ((type *)pool_keep(pool, g_memdup2(&(type){__VA_ARGS__}, sizeof(type))))

// Takes over a reference, and returns it.
json_t *pool_json(struct pool *pool, json_t *value);

GPtrArray *pool_list(struct pool *pool);
const char *pool_text(struct pool *pool, const char *format, ...) G_GNUC_PRINTF(2, 3);

// The two texts with the separator between them, or just one if the other is empty.
const char *pool_join(struct pool *pool, const char *first, const char *separator, const char *second);

// Runs the statement that follows with `item`, a pointer to `type`, at each element of a GPtrArray that holds
// no NULL. `list` is evaluated on every turn.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_EACH(type, item, list)                                                                           \
    for (type * item, **item##_at = (type **)(list)->pdata;                                                  \
         item##_at && item##_at < (type **)(list)->pdata + (list)->len && (item = *item##_at); item##_at++)
// NOLINTEND(bugprone-macro-parentheses)

// Adds the text to a list unless an equal one is there, and returns its index.
guint list_add_once(GPtrArray *list, const char *text);
