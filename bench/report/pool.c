#include "report/pool.h"

struct pool *pool_new(void)
{
    struct pool *pool = g_new(struct pool, 1);
    pool->blocks = g_ptr_array_new_with_free_func(g_free);
    pool->lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    pool->values = json_array();
    return pool;
}

void pool_free(struct pool *pool)
{
    g_ptr_array_unref(pool->blocks);
    g_ptr_array_unref(pool->lists);
    json_decref(pool->values);
    g_free(pool);
}

void *pool_keep(struct pool *pool, void *block)
{
    g_ptr_array_add(pool->blocks, block);
    return block;
}

json_t *pool_json(struct pool *pool, json_t *value)
{
    json_array_append_new(pool->values, value);
    return value;
}

GPtrArray *pool_list(struct pool *pool)
{
    GPtrArray *list = g_ptr_array_new();
    g_ptr_array_add(pool->lists, list);
    return list;
}

const char *pool_text(struct pool *pool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return pool_keep(pool, text);
}

const char *pool_join(struct pool *pool, const char *first, const char *separator, const char *second)
{
    if (!*first || !*second)
        return *first ? first : second;
    return pool_keep(pool, g_strconcat(first, separator, second, NULL));
}

guint list_add_once(GPtrArray *list, const char *text)
{
    guint index;
    if (g_ptr_array_find_with_equal_func(list, text, g_str_equal, &index))
        return index;
    g_ptr_array_add(list, (char *)text);
    return list->len - 1;
}
