#include "support/suggest.h"

#include "support/error.h"

// Names are compared by this many bytes at most, which bounds the work on absurd input.
enum {
    COMPARED_BYTES = 255
};

static size_t edit_distance(const char *left, size_t left_length, const char *right, size_t right_length)
{
    size_t row[COMPARED_BYTES + 1];
    for (size_t column = 0; column <= right_length; column++)
        row[column] = column;
    for (size_t line = 0; line < left_length; line++) {
        size_t diagonal = row[0]++;
        for (size_t column = 1; column <= right_length; column++) {
            size_t replaced = diagonal + (g_ascii_tolower(left[line]) != g_ascii_tolower(right[column - 1]));
            size_t shifted = MIN(row[column], row[column - 1]) + 1;
            diagonal = row[column];
            row[column] = MIN(replaced, shifted);
        }
    }
    return row[right_length];
}

void suggestion_offer(struct suggestion *suggestion, const char *candidate)
{
    size_t typed_length = strnlen(suggestion->typed, COMPARED_BYTES);
    size_t length = strnlen(candidate, COMPARED_BYTES);
    if (suggestion->nearest && MAX(length, typed_length) - MIN(length, typed_length) >= suggestion->distance)
        return;
    size_t distance = edit_distance(suggestion->typed, typed_length, candidate, length);
    if (!suggestion->nearest || distance < suggestion->distance) {
        suggestion->nearest = candidate;
        suggestion->distance = distance;
    }
}

bool unknown_name(GError **error, const char *kind, const char *typed, const GPtrArray *known)
{
    struct suggestion suggestion = {.typed = typed};
    g_autoptr(GString) all = g_string_new(NULL);
    for (size_t index = 0; index < known->len; index++) {
        suggestion_offer(&suggestion, known->pdata[index]);
        g_string_append_printf(all, "%s%s", index ? ", " : "", (const char *)known->pdata[index]);
    }
    return bad_input(error, "unknown %s '%s'; did you mean '%s'? The choices are %s", kind, typed,
                     suggestion.nearest, all->str);
}

bool names_are_known(const char *const *typed, const char *kind, GPtrArray *known, GError **error)
{
    for (; typed && *typed; typed++)
        if (!g_ptr_array_find_with_equal_func(known, *typed, g_str_equal, NULL))
            return unknown_name(error, kind, *typed, known);
    return true;
}

const char *distinct_name(const char *name, GPtrArray *taken)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autoptr(GString) candidate = g_string_new(valid);
    for (unsigned number = 2; g_ptr_array_find_with_equal_func(taken, candidate->str, g_str_equal, NULL);
         number++)
        g_string_printf(candidate, "%s-%u", valid, number);
    return g_intern_string(candidate->str);
}
