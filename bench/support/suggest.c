#include "support/suggest.h"

#include <glib.h>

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
