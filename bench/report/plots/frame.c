// The frame of a plot. Margins are set here in pixels, since gnuplot guesses differently for each terminal.
#include "report/formats/escape.h"
#include "report/plots/canvas.h"

#include <math.h>

enum {
    LETTER = 7, // a generous mean width of a letter, in pixels
    LINE = 19,
    ROW = 22,
    LONGEST_TEXT = 200,
    NOTE_LETTERS = 110
};

static double pixels(const char *text)
{
    int width = text_width(text);
    return LETTER * MIN(width, LONGEST_TEXT);
}

void emit_text(struct canvas *canvas, const char *text, bool is_format)
{
    g_autoptr(GString) shown = g_string_new(text);
    if (g_utf8_strlen(text, -1) > LONGEST_TEXT) {
        g_string_truncate(shown, (gsize)(g_utf8_offset_to_pointer(text, LONGEST_TEXT) - text));
        g_string_append(shown, "…");
    }
    if (is_format)
        g_string_replace(shown, "%", "%%", 0);
    if (canvas->format == PICTURE_SVG) // it lets "&#x" through unescaped
        g_string_replace(shown, "&#x", "&#x26;#x", 0);
    append_gnuplot(canvas->script, shown->str);
}

void emit_label(struct canvas *canvas, const char *text, double x, double y, const char *options)
{
    EMIT(canvas, "set label ");
    emit_text(canvas, text, false);
    EMIT(canvas, " at screen %g,%g front %s\n", x / canvas->width, (canvas->lift + y) / canvas->sheet_height,
         options);
}

// Only the key of a line plot is gnuplot's. Bars and points have their names beside them.
void lay_out(struct canvas *canvas)
{
    const struct plot *plot = canvas->plot;
    double names = 0, values = 0, ticks = 0, count = plot->series->len;
    FOR_EACH (struct series, series, plot->series) {
        names = fmax(names, pixels(series->label));
        if (plot->kind == PLOT_BARS)
            values = fmax(values, 80 + pixels(first_mark(series)->ratio ? first_mark(series)->ratio : ""));
        FOR_EACH (struct mark, mark, series->marks)
            ticks = plot->kind == PLOT_LINES ? fmax(ticks, pixels(mark->tick)) : 0;
    }
    g_auto(GStrv) note = text_wrap(plot->note, NOTE_LETTERS);
    bool bars = plot->kind == PLOT_BARS;
    double left = bars ? names + 30 : fmax(84, ticks / 2), right = bars ? values + 30 : names + 84;
    double bottom = (bars ? 14 : 58) + LINE * g_strv_length(note);
    double height = bars ? ROW * (count + 0.4) : fmax(330, LINE * count);
    double words = fmax(1.3 * pixels(plot->title), pixels(plot->subtitle));
    if (canvas->width == 0)
        canvas->width = ceil(fmax(fmax(800, left + right + 400), words + 32));
    canvas->height = ceil(bottom + height + 66);
    canvas->area = (struct box){fmin(left, canvas->width * 0.45),
                                fmax(canvas->width - right, canvas->width * 0.5), bottom, bottom + height};
}

void emit_terminal(struct canvas *canvas, const char *file)
{
    double width = canvas->width, height = canvas->sheet_height;
    EMIT(canvas, "reset\nset encoding utf8\nset terminal ");
    if (canvas->format == PICTURE_PNG)
        EMIT(canvas, "pngcairo size %.0f,%.0f font 'sans,12' fontscale 1.1 linewidth 1.5 pointscale 2",
             1.5 * width, 1.5 * height);
    else if (canvas->format == PICTURE_SVG)
        EMIT(canvas, "svg size %g,%g dynamic font 'sans-serif,13'", width, height);
    else
        EMIT(canvas, "pdfcairo size %gin,%gin font 'sans,12' fontscale 0.55 linewidth 1 pointscale 0.8",
             width / 96, height / 96);
    // An opaque page keeps black text readable where the picture is shown on a dark one.
    EMIT(canvas, " noenhanced background 'white'\nset output '%s'\n", file);
}

static void emit_captions(struct canvas *canvas)
{
    const struct plot *plot = canvas->plot;
    const struct box *area = &canvas->area;
    if (plot->kind != PLOT_BARS) {
        emit_label(canvas, plot->x_label, (area->left + area->right) / 2, area->bottom - 44, "center");
        emit_label(canvas, plot->y_label, 12, (area->bottom + area->top) / 2, "center rotate by 90");
    }
    emit_label(canvas, plot->title, 16, canvas->height - 22,
               canvas->format == PICTURE_SVG ? "font 'sans-serif Bold,15'" : "font 'sans:Bold,15'");
    emit_label(canvas, plot->subtitle, 16, canvas->height - 44, "textcolor rgb '#555555'");
    g_auto(GStrv) note = text_wrap(plot->note, NOTE_LETTERS);
    for (guint line = 0, count = g_strv_length(note); line < count; line++)
        emit_label(canvas, note[line], 16, LINE * (count - line) - 5, "textcolor rgb '#555555'");
}

static void emit_tick(struct canvas *canvas, const char *text, double place)
{
    emit_text(canvas, text, true);
    EMIT(canvas, " %g, ", place);
}

static int compare_marks(const void *first, const void *second)
{
    double left = (*(struct mark *const *)first)->x, right = (*(struct mark *const *)second)->x;
    return (left > right) - (left < right);
}

// The points that were measured, as far as their names have room.
static void emit_measured_ticks(struct canvas *canvas)
{
    g_autoptr(GPtrArray) marks = g_ptr_array_new();
    FOR_EACH (struct series, series, canvas->plot->series)
        g_ptr_array_extend(marks, series->marks, NULL, NULL);
    g_ptr_array_sort(marks, compare_marks);
    double taken = -INFINITY;
    FOR_EACH (struct mark, mark, marks) {
        double middle = scale_fraction(&canvas->x, mark->x) * (canvas->area.right - canvas->area.left);
        if (middle - pixels(mark->tick) / 2 > taken) {
            emit_tick(canvas, mark->tick, scale_place(&canvas->x, mark->x));
            taken = middle + pixels(mark->tick) / 2 + LETTER;
        }
    }
}

static void emit_scale(struct canvas *canvas, char axis, const struct scale *scale)
{
    EMIT(canvas, "set logscale %c\nset %crange [%g:%g]\nset %ctics (", axis, axis, scale->low, scale->high,
         axis);
    if (axis == 'x' && canvas->plot->kind == PLOT_LINES)
        emit_measured_ticks(canvas);
    else
        for (int index = 0; index < scale->tick_count; index++)
            emit_tick(canvas, scale_tick_text(scale, scale->ticks[index]).text, scale->ticks[index]);
    EMIT(canvas, "'' %g)\n", scale->high * 2); // out of range; it ends the list, which may be empty
}

// Bars start from zero. Each has its name on the left, and its value and ratio on the right.
static void emit_rows(struct canvas *canvas)
{
    const struct box *area = &canvas->area;
    guint count = canvas->plot->series->len, known = 0;
    g_autofree double *values = g_new(double, count);
    FOR_EACH (struct series, series, canvas->plot->series)
        if (!isnan(first_mark(series)->y.value))
            canvas->x.most = fmax(canvas->x.most, values[known++] = first_mark(series)->y.value);
    canvas->x.most = fmax(fmin(canvas->x.most, LONGEST_BAR * median(values, known)), 1e-3);
    EMIT(canvas, "unset border\nunset tics\nset xrange [0:%g]\nset yrange [%g:-0.7]\n", canvas->x.most,
         count - 0.3);
    for (guint row = 0; row < count; row++) {
        const struct series *series = canvas->plot->series->pdata[row];
        const struct mark *mark = first_mark(series);
        double y = area->top - ROW * (row + 0.7);
        emit_label(canvas, series->label, area->left - 8, y, "right");
        emit_label(canvas, mark->y.value > canvas->x.most ? "»" : "", area->right + 3, y, "left");
        emit_label(canvas, mark->tick, area->right + 80, y, "right");
        emit_label(canvas, mark->ratio ? mark->ratio : "", area->right + 90, y,
                   "left textcolor rgb '#555555'");
    }
}

static int compare_heights(const void *first, const void *second)
{
    double left = first_mark(*(struct series *const *)first)->y.value,
           right = first_mark(*(struct series *const *)second)->y.value;
    return (left > right) - (left < right);
}

// The names stand in a column, in the order of their points, so that every one has room.
static void emit_point_names(struct canvas *canvas)
{
    const struct box *area = &canvas->area;
    g_autoptr(GPtrArray) ranked = g_ptr_array_copy(canvas->plot->series, NULL, NULL);
    g_ptr_array_sort(ranked, compare_heights);
    double y = area->bottom - LINE;
    for (guint index = 0; index < ranked->len; index++) {
        const struct series *series = ranked->pdata[index];
        const struct mark *mark = first_mark(series);
        double level = area->bottom + scale_fraction(&canvas->y, mark->y.value) * (area->top - area->bottom);
        y = fmin(fmax(level, y + LINE), area->top - LINE * (ranked->len - 1 - index));
        emit_label(canvas, series->label, area->right + 34, y, "left");
        EMIT(canvas, "set arrow from first %g,%g to screen %g,%g nohead back lw 0.6 lc rgb '%s'\n",
             scale_place(&canvas->x, mark->x), scale_place(&canvas->y, mark->y.value),
             (area->right + 30) / canvas->width, (canvas->lift + y) / canvas->sheet_height,
             look_of(series->name).colour);
    }
}

static void emit_axes(struct canvas *canvas)
{
    const struct plot *plot = canvas->plot;
    EMIT(canvas,
         "set border 3 back lc rgb '#888888'\nset tics nomirror out scale 0.4,0 textcolor rgb 'black'\n"
         "set grid back lt 1 lw 0.7 lc rgb '#e4e4e4'\n");
    canvas->x.unit = plot->x_unit;
    canvas->y.unit = plot->y_unit;
    FOR_EACH (struct series, series, plot->series)
        FOR_EACH (struct mark, mark, series->marks) {
            scale_offer(&canvas->x, (struct estimate){mark->x, mark->x, mark->x});
            scale_offer(&canvas->y, mark->y);
        }
    scale_finish(&canvas->x, (int)(canvas->area.right - canvas->area.left) / 56);
    scale_finish(&canvas->y, 8);
    emit_scale(canvas, 'x', &canvas->x);
    emit_scale(canvas, 'y', &canvas->y);
    if (plot->kind == PLOT_SCATTER)
        emit_point_names(canvas);
    else
        EMIT(canvas, "set key at graph 1.02,1 left top Left reverse samplen 3 spacing 1.1\n");
}

void emit_frame(struct canvas *canvas)
{
    const struct box *area = &canvas->area;
    EMIT(canvas,
         "set margins at screen %g, at screen %g, at screen %g, at screen %g\nset key noautotitle\nunset "
         "key\n",
         area->left / canvas->width, area->right / canvas->width,
         (canvas->lift + area->bottom) / canvas->sheet_height,
         (canvas->lift + area->top) / canvas->sheet_height);
    emit_captions(canvas);
    if (canvas->plot->kind == PLOT_BARS)
        emit_rows(canvas);
    else
        emit_axes(canvas);
}
