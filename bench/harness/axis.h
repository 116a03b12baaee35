// An axis is one parameter of a metric, with the points at which it is measured and the words for them.
#pragma once

#include "support/files.h"

enum run_mode {
    MODE_QUICK,
    MODE_DEFAULT,
    MODE_FULL,
    MODES
};

// A value of an axis of words, and how a report says it. "false" and "true" are stored as booleans.
struct choice {
    const char *word, *phrase;
};

struct axis {
    const char *name, *title;

    // Both are written as for --sweep. A mode with no points has those of the mode before it.
    const char *points[MODES];
    const char *centre; // where it rests while another axis varies; if NULL, it is then absent

    bool crossed;     // has all of its points at every point of the other axes, in any mode
    bool implied;     // a case at the centre leaves it out of `params`, unless the user swept it
    bool up_to_cores; // a point of its own that is past the number of usable cores becomes that number

    // For numbers. In the phrases, "#" stands for the number.
    size_t least, most;
    const char *one, *many;

    struct choice choices[6]; // for words
};

// Turns "1,3,10" into an array of distinct values. The error names the value and what the axis takes.
json_t *axis_parse(const struct axis *axis, const char *text, GError **error);

json_t *axis_own_points(const struct axis *axis, enum run_mode mode);
json_t *axis_centre(const struct axis *axis); // NULL if it has none

// "1 to 65536", or "base, newest, absent".
char *axis_range(const struct axis *axis);

// The axis's value in a case's `params`, or else its centre.
size_t axis_number(const struct axis *axis, const json_t *params);
const char *axis_word(const struct axis *axis, const json_t *params);
bool axis_is(const struct axis *axis, const json_t *params, const char *word);

// For a result's context.
json_t *axis_describe(const struct axis *axis);
