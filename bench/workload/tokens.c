#include "workload/tokens.h"

#include "support/error.h"
#include "workload/builder.h"

#include <yajl/yajl_parse.h>

enum {
    NESTING_LIMIT = 32,
    TOKEN_LIMIT = 32000000
};

struct parser {
    struct tokens *tokens;
    struct workload *names;
    uint32_t open[NESTING_LIMIT]; // the arrays and objects not yet closed
    size_t depth;
    const char *problem;
};

// Like every callback here, returns 0 to stop the parser.
static int stop(struct parser *parser, const char *problem)
{
    parser->problem = problem;
    return 0;
}

static int add(struct parser *parser, enum token_kind kind, uint32_t value)
{
    if (parser->tokens->array->len == TOKEN_LIMIT)
        return stop(parser, "more than the limit of 32 million values");
    struct token token = {kind, value};
    g_array_append_val(parser->tokens->array, token);
    return 1;
}

static int on_null(void *parser)
{
    return add(parser, TOKEN_NULL, 0);
}

static int on_boolean(void *parser, int value)
{
    return add(parser, TOKEN_BOOLEAN, value != 0);
}

static int on_number(void *parser, const char *text, size_t length)
{
    g_autofree char *digits = g_strndup(text, length);
    guint64 value = 0;
    bool whole = g_ascii_string_to_unsigned(digits, 10, 0, UINT32_MAX, &value, NULL);
    return add(parser, whole ? TOKEN_COUNT : TOKEN_NUMBER, (uint32_t)value);
}

static int on_key(void *context, const unsigned char *text, size_t length)
{
    struct parser *parser = context;
    if (memchr(text, '\0', length))
        return stop(parser, "a string cannot hold \\u0000");
    return add(parser, TOKEN_NAME, builder_name_bytes(parser->names, (const char *)text, length));
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
    struct parser *parser = context;
    if (length <= WORKLOAD_NAME_LIMIT)
        return on_key(parser, text, length);
    g_ptr_array_add(parser->tokens->long_texts, g_strndup((const char *)text, length));
    return add(parser, TOKEN_LONG_TEXT, parser->tokens->long_texts->len - 1);
}

static int open_container(struct parser *parser, enum token_kind kind)
{
    if (parser->depth == NESTING_LIMIT)
        return stop(parser, "nested deeper than the limit of 32 levels");
    parser->open[parser->depth++] = parser->tokens->array->len;
    return add(parser, kind, 0);
}

static int on_object(void *parser)
{
    return open_container(parser, TOKEN_OBJECT);
}

static int on_array(void *parser)
{
    return open_container(parser, TOKEN_ARRAY);
}

static int on_close(void *context)
{
    struct parser *parser = context;
    GArray *array = parser->tokens->array;
    uint32_t start = parser->open[--parser->depth];
    g_array_index(array, struct token, start).value = array->len - start - 1;
    return 1;
}

static bool report(yajl_handle handle, const char *problem, const char *text, size_t offset, const char *path,
                   GError **error)
{
    size_t line = 1, line_start = 0;
    for (size_t index = 0; index + 1 < offset; index++) {
        if (text[index] == '\n') {
            line++;
            line_start = index + 1;
        }
    }
    char *message = (char *)yajl_get_error(handle, 0, NULL, 0);
    bad_input(error, "%s:%zu:%zu: %s%s", path, line, offset - line_start,
              problem ? "" : "not valid JSON: ", problem ? problem : g_strchomp(message));
    yajl_free_error(handle, (unsigned char *)message);
    return false;
}

bool tokens_parse(struct tokens *tokens, struct workload *names, const char *text, size_t size,
                  const char *path, GError **error)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_close,
        .yajl_start_array = on_array,
        .yajl_end_array = on_close,
    };
    tokens->array = g_array_new(FALSE, FALSE, sizeof(struct token));
    tokens->long_texts = g_ptr_array_new_with_free_func(g_free);
    if (size >= 2 && (memcmp(text, "\xFF\xFE", 2) == 0 || memcmp(text, "\xFE\xFF", 2) == 0))
        return bad_input(error, "%s: saved as UTF-16; save it as UTF-8", path);
    if (size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0) {
        text += 3;
        size -= 3;
    }

    struct parser parser = {.tokens = tokens, .names = names};
    yajl_handle handle = yajl_alloc(&callbacks, NULL, &parser);
    bool parsed = true;
    if (yajl_parse(handle, (const unsigned char *)text, size) != yajl_status_ok)
        parsed = report(handle, parser.problem, text, yajl_get_bytes_consumed(handle), path, error);
    else if (yajl_complete_parse(handle) != yajl_status_ok)
        parsed = report(handle, parser.problem, text, size, path, error);
    yajl_free(handle);
    return parsed;
}

void tokens_clear(struct tokens *tokens)
{
    g_array_unref(tokens->array);
    g_ptr_array_unref(tokens->long_texts);
}
