// The gnuplot commands for one plot, as frame.c and series.c write them. Users' text enters only through
// emit_text(), and data blocks hold only numbers.
#pragma once

#include "report/plots/plot.h"
#include "report/plots/scale.h"
#include "report/pool.h"

struct box {
    double left, right, bottom, top;
};

// Sizes are in pixels.
struct canvas {
    GString *script;
    const struct plot *plot;
    enum picture_format format;
    double width, height;
    double sheet_height, lift; // of the picture or page, and how far up on it the plot stands
    struct box area;           // inside the axes
    struct scale x, y;
};

#define EMIT(canvas, ...) g_string_append_printf((canvas)->script, __VA_ARGS__)

static inline const struct mark *first_mark(const struct series *series)
{
    return series->marks->pdata[0];
}

// `is_format`: gnuplot passes the label of a tick through printf.
void emit_text(struct canvas *canvas, const char *text, bool is_format);
void emit_label(struct canvas *canvas, const char *text, double x, double y, const char *options);

// Sets the height and the area, and the width unless it is set.
void lay_out(struct canvas *canvas);

// Starts a file of that name, which must be plain letters and digits.
void emit_terminal(struct canvas *canvas, const char *file);

// Everything but the data: the margins, the axes and the words. Sets the canvas's scales.
void emit_frame(struct canvas *canvas);

// The frame and the data.
void emit_plot(struct canvas *canvas);

// The commands for a whole file.
void emit_picture(GString *script, const struct plot *plot, enum picture_format format, const char *file);
void emit_pages(GString *script, const struct document *document, const char *file);

// Rewrites gnuplot's SVG to be small, and to show each mark's value on hover.
void svg_finish(GString *svg, const struct plot *plot);
