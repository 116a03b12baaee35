// A plot as data, and the way from there to pictures.
#pragma once

#include "results/statistics.h"

struct document;

enum plot_kind {
    PLOT_LINES,  // y against a parameter
    PLOT_BARS,   // a row for each series, whose y is the bar and whose x is the solid part of it
    PLOT_SCATTER // one point for each series
};

struct mark {
    double x;
    struct estimate y;          // NAN is a failed case, which is never drawn
    const char *place;          // x in words: "64 lists"
    const char *tick;           // the short text that is drawn: x on the axis, or y beside a bar
    const char *text;           // y in words, with its interval
    const char *ratio, *ratios; // of a bar, as in a cell; may be NULL
};

struct series {
    const char *name; // decides its look
    const char *label;
    const char *contender; // a page shows it only if the reader picks this one
    GPtrArray *marks;      // in order of x
};

struct plot {
    enum plot_kind kind;
    const char *name; // of its files, without the extension
    const char *title, *subtitle;
    const char *note; // what is missing from the picture and why, or ""
    const char *term; // the metric, for a link to its meaning
    const char *x_label, *y_label;
    const char *x_unit, *y_unit; // "ns", "bytes", or "" for a number
    GPtrArray *series;
};

// So that one slow contender cannot shrink the other bars to nothing, a bar is cut at this multiple of the
// median.
#define LONGEST_BAR 3

enum picture_format {
    PICTURE_SVG,
    PICTURE_PNG,
    PICTURE_PDF,
    PICTURE_PAGES, // the whole document as one PDF
    PICTURE_FORMATS
};

// How a series is drawn. It follows from the name alone, so it is the same in every plot of every report.
struct look {
    const char *colour;
    int marker; // gnuplot's point type
    int dash;   // the length of a dash, or 0 for a solid line
};

struct look look_of(const char *name);

// Runs gnuplot. Sets pictures[format], for each format whose bit is in `formats`, to a list of GString with
// one for each plot, or just one for PICTURE_PAGES. The caller frees those lists, also after a failure.
bool plots_draw(const struct document *document, unsigned formats, GPtrArray *pictures[PICTURE_FORMATS],
                GError **error);
