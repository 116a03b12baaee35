// Colours come from Okabe and Ito's and from Paul Tol's palettes for colour-blind readers, leaving out those
// too pale for a white page or too dark for a black one. No palette tells fourteen lines apart, so each also
// has its own marker, and most have dashes, through which a line that they cover still shows.
#include "report/plots/plot.h"

// gnuplot's point types.
enum marker {
    PLUS = 1,
    CROSS,
    STAR,
    OPEN_SQUARE,
    SQUARE,
    OPEN_CIRCLE,
    CIRCLE,
    OPEN_TRIANGLE,
    TRIANGLE,
    OPEN_WEDGE,
    WEDGE,
    OPEN_DIAMOND,
    DIAMOND,
    OPEN_PENTAGON,
    PENTAGON
};

static const struct {
    const char *name;
    struct look look;
} looks[] = {
    {"tuned", {"#d55e00", CIRCLE, 0}},
    {"objc4-951", {"#0072b2", SQUARE, 0}},
    {"objc4-951-arm64", {"#33bbee", OPEN_SQUARE, 5}},
    {"objc4-951-small", {"#8877ee", STAR, 3}},
    {"objc4-680", {"#6699cc", DIAMOND, 11}},
    {"linear", {"#999933", OPEN_TRIANGLE, 8}},
    {"binary", {"#e69f00", OPEN_WEDGE, 8}},
    {"global-cache", {"#cc79a7", OPEN_CIRCLE, 8}},
    {"merged", {"#009e73", OPEN_DIAMOND, 8}},
    {"row-displacement", {"#aa4499", OPEN_PENTAGON, 8}},
    {"gcc-libobjc", {"#228833", TRIANGLE, 4}},
    {"libobjc2", {"#cc6677", WEDGE, 4}},
    {"objfw", {"#44aa99", PENTAGON, 4}},
    {"floor", {"#777777", CROSS, 2}},
    {"empty-call", {"#999999", PLUS, 2}},
    {"known-imp", {"#999999", PLUS, 2}},
    {"empty", {"#999999", PLUS, 2}},

    {"realloc-memmove", {"#e69f00", OPEN_DIAMOND, 8}},
    {"malloc-copy", {"#0072b2", SQUARE, 0}},
    {"headroom", {"#009e73", TRIANGLE, 0}},

    {"system", {"#777777", SQUARE, 0}},
    {"jemalloc", {"#cc6677", WEDGE, 8}},
    {"mimalloc", {"#33bbee", OPEN_CIRCLE, 4}},
    {"tcmalloc", {"#aa4499", OPEN_DIAMOND, 2}},
};

struct look look_of(const char *name)
{
    for (size_t index = 0; index < G_N_ELEMENTS(looks); index++)
        if (strcmp(looks[index].name, name) == 0)
            return looks[index].look;

    // Plug-ins get colours that no built-in strategy has. The three list lengths share no factor, so that
    // every combination occurs.
    static const char *const colours[] = {"#ee3377", "#ccbb44", "#009988", "#aa3377", "#4477aa"};
    static const int markers[] = {STAR, TRIANGLE, SQUARE, WEDGE, DIAMOND, PENTAGON, OPEN_CIRCLE};
    static const int dashes[] = {14, 6, 3};
    guint hash = g_str_hash(name);
    return (struct look){colours[hash % G_N_ELEMENTS(colours)], markers[hash % G_N_ELEMENTS(markers)],
                         dashes[hash % G_N_ELEMENTS(dashes)]};
}
