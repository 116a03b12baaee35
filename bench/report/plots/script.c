// The data of a plot, and the command that draws it.
#include "report/plots/canvas.h"

#include <math.h>

// Three columns: the value and the ends of its interval. An unknown interval is not drawn.
static void emit_estimate(struct canvas *canvas, const struct scale *scale, struct estimate estimate)
{
    bool known = isfinite(estimate.high);
    EMIT(canvas, "%g %g %g ", scale_place(scale, estimate.value),
         scale_place(scale, known ? estimate.low : estimate.value),
         scale_place(scale, known ? estimate.high : estimate.value));
}

// Columns 1-3 are across, 4-6 are up, and 7 names the mark for svg_finish(). Returns whether any is drawn.
static bool emit_data(struct canvas *canvas, guint index)
{
    const struct series *series = canvas->plot->series->pdata[index];
    bool any = false;
    EMIT(canvas, "$series%u << END\n", index);
    for (guint number = 0; number < series->marks->len; number++) {
        const struct mark *mark = series->marks->pdata[number];
        if (isnan(mark->y.value)) {
            EMIT(canvas, "\n"); // breaks the line
            continue;
        }
        if (canvas->plot->kind == PLOT_BARS)
            EMIT(canvas, "%g %g 0 ", fmin(mark->y.value, canvas->x.most),
                 fmin(mark->x.value, canvas->x.most));
        else
            emit_estimate(canvas, &canvas->x, has_rows(canvas->plot) ? mark->y : mark->x);
        if (has_rows(canvas->plot))
            EMIT(canvas, "%u %g %g ", index, index - 0.33, index + 0.33);
        else
            emit_estimate(canvas, &canvas->y, mark->y);
        EMIT(canvas, "m%u_%u\n", index, number);
        any = true;
    }
    EMIT(canvas, "END\n");
    return any;
}

static void emit_series(struct canvas *canvas, guint index)
{
    enum plot_kind kind = canvas->plot->kind;
    const char *name = ((const struct series *)canvas->plot->series->pdata[index])->name;
    struct look look = look_of(name);
    g_autofree char *data = g_strdup_printf(",\\\n$series%u using", index);
    g_autofree char *colour = g_strdup_printf("lc rgb '%s'", look.colour);
    g_autofree char *marker = g_strdup_printf("pt %d ps 0.85 %s", look.marker, colour);
    g_autofree char *dashes = look.dash ? g_strdup_printf("dt (%d,4)", look.dash) : g_strdup("dt solid");

    if (kind == PLOT_BARS) {
        EMIT(canvas, "%s 1:4:3:2:5:6 with boxxyerror fs solid noborder %s", data, colour);
        EMIT(canvas, "%s 1:4:2:1:5:6 with boxxyerror fs transparent solid 0.4 noborder %s", data, colour);
        EMIT(canvas, "%s 1:4:7 with labels hypertext point pt 7 ps 0.01 %s", data, colour);
        return;
    }
    if (kind == PLOT_LINES)
        EMIT(canvas, "%s 1:4 with lines lw %g %s %s", data, look.width, dashes, colour);
    EMIT(canvas, "%s %s with vectors nohead lw 1.4 lc rgb '#70%s'", data,
         kind == PLOT_DOTS ? "2:4:($3-$2):(0)" : "1:5:(0):($6-$5)", look.colour + 1); // partly transparent
    EMIT(canvas, "%s 1:4:7 with labels hypertext point %s", data, marker);
    if (kind == PLOT_LINES)
        EMIT(canvas, ", keyentry with linespoints lw %g %s %s title ", look.width, dashes, marker);
    else
        EMIT(canvas, ", keyentry with points %s title ", marker);
    emit_text(canvas, name, false);
}

void plot_append_script(GString *script, const struct plot *plot, enum picture_format format,
                        const char *file)
{
    struct canvas canvas = {.script = script, .plot = plot, .format = format};
    emit_frame(&canvas, file);

    g_autofree bool *drawn = g_new(bool, plot->series->len);
    for (guint index = 0; index < plot->series->len; index++)
        drawn[index] = emit_data(&canvas, index);
    EMIT(&canvas, "plot NaN notitle"); // gnuplot wants something to plot even if every case failed
    for (guint index = 0; index < plot->series->len; index++)
        if (drawn[index])
            emit_series(&canvas, index);
    for (size_t part = 0; plot->kind == PLOT_BARS && part < G_N_ELEMENTS(plot->part_names); part++) {
        EMIT(&canvas, ", keyentry with boxes fs solid noborder lc rgb '%s' title ", part_colours[part]);
        emit_text(&canvas, plot->part_names[part], false);
    }
    EMIT(&canvas, "\nunset output\n");
}
