// A plot as data, and the way from there to pictures.
#pragma once

#include "results/statistics.h"

enum plot_kind {
    PLOT_LINES,  // y against a parameter
    PLOT_DOTS,   // a row for each series, with its y along the row
    PLOT_BARS,   // the same as a bar in two parts, of which x is the first
    PLOT_SCATTER // one point for each series
};

struct mark {
    struct estimate x, y; // a y of NAN is a failed case, which is never drawn
    const char *tip;      // shown on hover
};

struct series {
    const char *name; // decides its look
    const char *label;
    GPtrArray *marks; // in order of x
};

struct plot {
    enum plot_kind kind;
    const char *name; // of its files, without the extension
    const char *title, *subtitle;
    const char *note; // what is missing from the picture and why, or ""
    const char *x_label, *y_label;
    const char *x_unit, *y_unit; // "ns", "bytes", or "" for a number
    const char *part_names[2];   // of a bar
    GPtrArray *series;
};

enum picture_format {
    PICTURE_INLINE, // SVG for the HTML page, which sets the title and the key itself
    PICTURE_SVG,
    PICTURE_PNG,
    PICTURE_PDF,
    PICTURE_FORMATS
};

// How a series is drawn. It follows from the name alone, so it is the same in every plot of every report.
struct look {
    const char *colour;
    int marker; // gnuplot's point type
    int dash;   // the length of a dash, or 0 for a solid line
    double width;
};

struct look look_of(const char *name);
extern const char *const part_colours[2];

// Appends gnuplot commands that draw the plot into a file of that name, which must be plain letters and
// digits.
void plot_append_script(GString *script, const struct plot *plot, enum picture_format format,
                        const char *file);

// Runs gnuplot. Sets pictures[format], for each format whose bit is in `formats`, to a list of GString with
// one for each plot. The caller frees those lists, also after a failure.
bool plots_draw(const GPtrArray *plots, unsigned formats, GPtrArray *pictures[PICTURE_FORMATS],
                GError **error);

// Rewrites gnuplot's SVG to be small, to carry the plot's tips, and, if inline, to share a page with others.
void svg_finish(GString *svg, const struct plot *plot, enum picture_format format);

// Takes the definitions of the markers out of an SVG. A page needs them once.
char *svg_take_definitions(GString *svg);
