// The frame of a plot. Margins are set here in pixels, since gnuplot guesses differently for each terminal.
#include "report/formats/escape.h"
#include "report/plots/canvas.h"

#include <math.h>

enum {
    LETTER = 7, // a generous mean width of a letter, in pixels
    LINE = 19,
    ROW = 22,
    LONGEST_TEXT = 200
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
    if (canvas->format == PICTURE_INLINE || canvas->format == PICTURE_SVG) // it lets "&#x" through unescaped
        g_string_replace(shown, "&#x", "&#x26;#x", 0);
    append_gnuplot(canvas->script, shown->str);
}

static void emit_label(struct canvas *canvas, const char *text, double x, double y, const char *options)
{
    EMIT(canvas, "set label ");
    emit_text(canvas, text, false);
    EMIT(canvas, " at screen %g,%g front %s\n", x / canvas->width, y / canvas->height, options);
}

static void lay_out(struct canvas *canvas)
{
    const struct plot *plot = canvas->plot;
    double names = 0, count = plot->series->len;
    FOR_EACH (struct series, series, plot->series)
        names = fmax(names, pixels(series->label));

    bool whole = canvas->format != PICTURE_INLINE;
    double left = has_rows(plot) ? names + 20 : 84;
    double right = has_rows(plot) ? 76 : whole ? names + 84 : 20;
    double bottom = 56 + (whole && *plot->note ? LINE + 4 : 0);
    double top = whole ? 66 + (plot->kind == PLOT_BARS ? LINE : 0) : 8;
    double height = has_rows(plot) ? ROW * (count + 0.4) : whole ? fmax(330, LINE * count) : 260;
    double words = fmax(1.3 * pixels(plot->title), fmax(pixels(plot->subtitle), pixels(plot->note)));
    canvas->width =
        ceil(whole ? fmax(fmax(800, left + right + 400), words + 32) : fmax(440, left + right + 200));
    canvas->height = ceil(bottom + height + top);
    canvas->area = (struct box){left, canvas->width - right, bottom, bottom + height};
}

static void emit_terminal(struct canvas *canvas, const char *file)
{
    double width = canvas->width, height = canvas->height;
    EMIT(canvas, "reset\nset encoding utf8\nset terminal ");
    if (canvas->format == PICTURE_PNG)
        EMIT(canvas, "pngcairo size %.0f,%.0f font 'sans,12' fontscale 1.1 linewidth 1.5 pointscale 2",
             1.5 * width, 1.5 * height);
    else if (canvas->format == PICTURE_PDF)
        EMIT(canvas, "pdfcairo size %gin,%gin font 'sans,12' fontscale 0.55 linewidth 1 pointscale 0.8",
             width / 96, height / 96);
    else
        EMIT(canvas, "svg size %g,%g dynamic font 'sans-serif,13'", width, height);
    // An opaque page keeps black text readable where the picture is shown on a dark one.
    EMIT(canvas, " noenhanced %s\nset output '%s'\n",
         canvas->format == PICTURE_INLINE ? "" : "background 'white'", file);
    EMIT(canvas, "set margins at screen %g, at screen %g, at screen %g, at screen %g\n",
         canvas->area.left / width, canvas->area.right / width, canvas->area.bottom / height,
         canvas->area.top / height);
    EMIT(canvas,
         "set border 3 back lc rgb '#888888'\nset tics nomirror out scale 0.4,0 textcolor rgb 'black'\n"
         "set grid back lt 1 lw 0.7 lc rgb '#e4e4e4'\nset key noautotitle\nunset key\n");
}

static void emit_captions(struct canvas *canvas)
{
    const struct plot *plot = canvas->plot;
    const struct box *area = &canvas->area;
    emit_label(canvas, has_rows(plot) ? plot->y_label : plot->x_label, (area->left + area->right) / 2,
               area->bottom - 44, "center");
    if (!has_rows(plot))
        emit_label(canvas, plot->y_label, 10, (area->bottom + area->top) / 2, "center rotate by 90");
    if (canvas->format == PICTURE_INLINE)
        return;
    emit_label(canvas, plot->title, 16, canvas->height - 22,
               canvas->format == PICTURE_SVG ? "font 'sans-serif Bold,15'" : "font 'sans:Bold,15'");
    emit_label(canvas, plot->subtitle, 16, canvas->height - 44, "textcolor rgb '#555555'");
    emit_label(canvas, plot->note, 16, 14, "textcolor rgb '#b3261e'");
    if (plot->kind == PLOT_BARS)
        EMIT(canvas, "set key at graph 0,1 left bottom horizontal Left reverse samplen 1.5\n");
    else if (!has_rows(plot))
        EMIT(canvas, "set key at graph 1.02,1 left top Left reverse samplen 3 spacing 1.1\n");
}

static void emit_scale(struct canvas *canvas, char axis, const struct scale *scale)
{
    EMIT(canvas, "set logscale %c\nset %crange [%g:%g]\nset %ctics (", axis, axis, scale->low, scale->high,
         axis);
    for (int index = 0; index < scale->tick_count; index++) {
        emit_text(canvas, scale_tick_text(scale, scale->ticks[index]).text, true);
        EMIT(canvas, " %g, ", scale->ticks[index]);
    }
    EMIT(canvas, "'' %g)\n", scale->high * 2); // out of range; it ends the list, which may be empty
}

// Each row has its name on the left and its value, or "failed", on the right.
static void emit_rows(struct canvas *canvas)
{
    const struct box *area = &canvas->area;
    guint count = canvas->plot->series->len;
    EMIT(canvas, "set yrange [%g:-0.7]\nset ytics scale 0 1 format ''\n", count - 0.3);
    for (guint row = 0; row < count; row++) {
        const struct series *series = canvas->plot->series->pdata[row];
        double value = first_mark(series)->y.value, y = area->top - ROW * (row + 0.7);
        emit_label(canvas, series->label, area->left - 8, y, "right");
        emit_label(canvas, isnan(value) ? "failed" : format_value(value, canvas->plot->y_unit).text,
                   canvas->width - 6, y, "right");
    }
}

// Bars start from zero, so that their parts add up.
static void emit_bar_scale(struct canvas *canvas)
{
    double most = fmax(canvas->x.most, 16),
           step = exp2(ceil(log2(most * 60 / (canvas->area.right - canvas->area.left))));
    EMIT(canvas, "unset grid\nset xrange [0:%g]\nset xtics ('0' 0", most * 1.02);
    for (int index = 1; index * step <= most * 1.02; index++) {
        EMIT(canvas, ", ");
        emit_text(canvas, scale_tick_text(&canvas->x, index * step).text, true);
        EMIT(canvas, " %g", index * step);
    }
    EMIT(canvas, ")\n");
}

static void emit_axes(struct canvas *canvas)
{
    const struct plot *plot = canvas->plot;
    bool rows = has_rows(plot);
    canvas->x.unit = rows ? plot->y_unit : plot->x_unit;
    canvas->y.unit = plot->y_unit;
    FOR_EACH (struct series, series, plot->series)
        FOR_EACH (struct mark, mark, series->marks) {
            scale_offer(&canvas->x, rows ? mark->y : mark->x);
            scale_offer(&canvas->y, mark->y);
        }
    scale_finish(&canvas->x, (int)(canvas->area.right - canvas->area.left) / (*canvas->x.unit ? 56 : 44));
    scale_finish(&canvas->y, 8);
    if (plot->kind == PLOT_BARS)
        emit_bar_scale(canvas);
    else
        emit_scale(canvas, 'x', &canvas->x);
    if (rows)
        emit_rows(canvas);
    else
        emit_scale(canvas, 'y', &canvas->y);
}

static bool is_free(const GArray *taken, struct box box)
{
    for (guint index = 0; index < taken->len; index++) {
        struct box other = g_array_index(taken, struct box, index);
        if (box.left < other.right && other.left < box.right && box.bottom < other.top &&
            other.bottom < box.top)
            return false;
    }
    return true;
}

static struct box box_around(double x, double y, double width, double height)
{
    return (struct box){x - width / 2, x + width / 2, y - height / 2, y + height / 2};
}

// Tries each side of the point. A name keeps its distance from other points, so that it cannot be taken for
// theirs.
static void emit_point_name(struct canvas *canvas, GArray *taken, const char *name, double x, double y)
{
    const struct box *area = &canvas->area;
    double width = pixels(name), middle = fmin(fmax(x, area->left + width / 2 + 2), area->right - width / 2);
    const struct {
        struct box room;
        double x;
        const char *alignment;
    } sides[] = {{box_around(x + 15 + width / 2, y, width + 12, 13), x + 9, "left"},
                 {box_around(middle, y - 15, width, 13), middle, "center"},
                 {box_around(middle, y + 15, width, 13), middle, "center"},
                 {box_around(x - 15 - width / 2, y, width + 12, 13), x - 9, "right"}};
    for (size_t side = 0; side < G_N_ELEMENTS(sides); side++) {
        struct box room = sides[side].room;
        if (room.left > area->left && room.right < area->right + 16 && room.bottom > area->bottom &&
            room.top < area->top + 6 && is_free(taken, room)) {
            g_array_append_val(taken, room);
            emit_label(canvas, name, sides[side].x, (room.bottom + room.top) / 2, sides[side].alignment);
            return;
        }
    }
}

// The key names the points that have no room, or that lie under an earlier one.
static void emit_point_names(struct canvas *canvas)
{
    const struct box *area = &canvas->area;
    g_autoptr(GArray) taken = g_array_new(FALSE, FALSE, sizeof(struct box));
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    FOR_EACH (struct series, series, canvas->plot->series) {
        const struct mark *mark = first_mark(series);
        double x = area->left + scale_fraction(&canvas->x, mark->x.value) * (area->right - area->left);
        double y = area->bottom + scale_fraction(&canvas->y, mark->y.value) * (area->top - area->bottom);
        if (is_free(taken, box_around(x, y, 0, 0))) {
            g_array_append_vals(taken, (struct box[]){box_around(x, y, 14, 14)}, 1);
            g_ptr_array_add(names, (char *)series->name);
        }
    }
    for (guint index = 0; index < names->len; index++) {
        struct box point = g_array_index(taken, struct box, index);
        emit_point_name(canvas, taken, names->pdata[index], (point.left + point.right) / 2,
                        (point.bottom + point.top) / 2);
    }
}

void emit_frame(struct canvas *canvas, const char *file)
{
    lay_out(canvas);
    emit_terminal(canvas, file);
    emit_captions(canvas);
    emit_axes(canvas);
    if (canvas->plot->kind == PLOT_SCATTER)
        emit_point_names(canvas);
}
