// The data of a plot, and the command that draws it.
#include "report/plots/canvas.h"

#include <math.h>

// Column 1 is across, 2 is up, 3 and 4 are the ends of the interval, and 5 names the mark for svg_finish(). A
// bar's column 6 is its solid part. Returns whether any mark is drawn.
static bool emit_data(struct canvas *canvas, guint index)
{
    const struct series *series = canvas->plot->series->pdata[index];
    bool any = false;
    EMIT(canvas, "$series%u << END\n", index);
    for (guint number = 0; number < series->marks->len; number++) {
        const struct mark *mark = series->marks->pdata[number];
        double value = mark->y.value, most = canvas->x.most;
        double low = isfinite(mark->y.high) ? mark->y.low : value,
               high = isfinite(mark->y.high) ? mark->y.high : value;
        any |= !isnan(value);
        if (isnan(value))
            EMIT(canvas, "\n"); // breaks the line
        else if (canvas->plot->kind == PLOT_BARS)
            EMIT(canvas, "%g %u %g %g m%u_%u %g\n", fmin(value, most), index, fmin(low, most),
                 fmin(high, most), index, number, fmin(mark->x, most));
        else
            EMIT(canvas, "%g %g %g %g m%u_%u\n", scale_place(&canvas->x, mark->x),
                 scale_place(&canvas->y, value), scale_place(&canvas->y, low), scale_place(&canvas->y, high),
                 index, number);
    }
    EMIT(canvas, "END\n");
    return any;
}

static void emit_series(struct canvas *canvas, guint index)
{
    const struct series *series = canvas->plot->series->pdata[index];
    struct look look = look_of(series->name);
    g_autofree char *data = g_strdup_printf(",\\\n$series%u using", index);
    g_autofree char *colour = g_strdup_printf("lc rgb '%s'", look.colour);
    g_autofree char *marker = g_strdup_printf("pt %d ps 0.85 %s", look.marker, colour);
    g_autofree char *line =
        look.dash ? g_strdup_printf("lw 1.8 dt (%d,4)", look.dash) : g_strdup("lw 1.8 dt solid");

    if (canvas->plot->kind == PLOT_BARS) {
        EMIT(canvas, "%s 1:2:(0):6:($2-0.33):($2+0.33) with boxxyerror fs solid noborder %s", data, colour);
        EMIT(canvas, "%s 1:2:(0):1:($2-0.33):($2+0.33) with boxxyerror fs empty %s", data, colour);
        EMIT(canvas, "%s 3:2:($4-$3):(0) with vectors nohead lc rgb 'black'", data);
        EMIT(canvas, "%s 1:2:5 with labels hypertext point pt 7 ps 0.01 %s", data, colour);
        return;
    }
    EMIT(canvas, "%s 1:3:(0):($4-$3) with vectors nohead lw 1.4 lc rgb '#70%s'", data,
         look.colour + 1); // partly transparent
    EMIT(canvas, "%s 1:2:5 with labels hypertext point %s", data, marker);
    if (canvas->plot->kind == PLOT_LINES) {
        EMIT(canvas, "%s 1:2 with lines %s %s, keyentry with linespoints %s %s title ", data, line, colour,
             line, marker);
        emit_text(canvas, series->label, false);
    }
}

void emit_plot(struct canvas *canvas)
{
    guint count = canvas->plot->series->len;
    emit_frame(canvas);
    g_autofree bool *drawn = g_new(bool, count);
    for (guint index = 0; index < count; index++)
        drawn[index] = emit_data(canvas, index);
    EMIT(canvas, "plot NaN notitle"); // gnuplot wants something to plot even if every case failed
    for (guint index = 0; index < count; index++)
        if (drawn[index])
            emit_series(canvas, index);
    EMIT(canvas, "\n");
}

void emit_picture(GString *script, const struct plot *plot, enum picture_format format, const char *file)
{
    struct canvas canvas = {.script = script, .plot = plot, .format = format};
    lay_out(&canvas);
    canvas.sheet_height = canvas.height;
    emit_terminal(&canvas, file);
    emit_plot(&canvas);
    EMIT(&canvas, "unset output\n");
}
