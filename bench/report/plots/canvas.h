// The gnuplot commands for one plot, as frame.c and script.c write them. Users' text enters only through
// emit_text(), and data blocks hold only numbers.
#pragma once

#include "report/plots/plot.h"
#include "report/plots/scale.h"
#include "report/pool.h"

struct box {
    double left, right, bottom, top;
};

struct canvas {
    GString *script;
    const struct plot *plot;
    enum picture_format format;
    double width, height;
    struct box area; // inside the axes
    struct scale x, y;
};

#define EMIT(canvas, ...) g_string_append_printf((canvas)->script, __VA_ARGS__)

static inline bool has_rows(const struct plot *plot)
{
    return plot->kind == PLOT_DOTS || plot->kind == PLOT_BARS;
}

static inline const struct mark *first_mark(const struct series *series)
{
    return series->marks->pdata[0];
}

// `is_format`: gnuplot passes the label of a tick through printf.
void emit_text(struct canvas *canvas, const char *text, bool is_format);

// Everything but the data: the terminal, the margins, the axes and the words. Sets the canvas's sizes and
// scales.
void emit_frame(struct canvas *canvas, const char *file);
