#include "runner/points.h"

#include "results/result.h"
#include "support/error.h"

#include <math.h>

enum {
    POINT_LIMIT = 10000 // of one metric
};

struct course {
    const struct axis *axis;
    json_t *points; // null stands for the axis's absence
    json_t *centre;
    bool is_swept;
};

struct grid {
    const struct metric *metric;
    bool is_crossed;
    struct course courses[MOST_AXES + 1];
    size_t places[MOST_AXES]; // of the present point, on each course
};

static double distance(const json_t *point, const json_t *centre)
{
    if (!json_is_integer(point))
        return !json_equal(point, centre);
    return fabs(log((json_number_value(point) + 1) / (json_number_value(centre) + 1)));
}

static bool lay_course(struct course *course, enum run_mode mode, const json_t *sweeps, GError **error)
{
    const char *swept = json_string_value(json_object_get(sweeps, course->axis->name));
    g_autoptr(json_t) centre = axis_centre(course->axis);
    course->is_swept = swept != NULL;
    course->points = swept ? axis_parse(course->axis, swept, error) : axis_own_points(course->axis, mode);
    if (!course->points)
        return false;
    if (!swept && !centre && !course->axis->crossed)
        json_array_insert_new(course->points, 0, json_null());
    course->centre = json_array_get(course->points, 0);
    for (size_t index = 0; centre && index < json_array_size(course->points); index++)
        if (distance(json_array_get(course->points, index), centre) < distance(course->centre, centre))
            course->centre = json_array_get(course->points, index);
    return true;
}

// How the present point lies from the centre.
struct departure {
    unsigned own_axes;
    bool swept_axes;
};

static json_t *present_point(const struct grid *grid, struct departure *departure)
{
    json_t *params = json_object();
    for (size_t index = 0; grid->courses[index].axis; index++) {
        const struct course *course = &grid->courses[index];
        json_t *value = json_array_get(course->points, grid->places[index]);
        bool is_away = value != course->centre;
        departure->swept_axes |= is_away && !course->axis->crossed && course->is_swept;
        departure->own_axes += is_away && !course->axis->crossed && !course->is_swept;
        if (!json_is_null(value) && (is_away || course->is_swept || !course->axis->implied))
            json_object_set(params, course->axis->name, value);
    }
    return params;
}

// The last axis moves fastest. False after the last point.
static bool advance(struct grid *grid)
{
    for (size_t index = MOST_AXES; index-- > 0;) {
        if (++grid->places[index] < json_array_size(grid->courses[index].points))
            return true;
        grid->places[index] = 0;
    }
    return false;
}

// A point that does not fit is left out, unless it is the user's own.
static json_t *list_points(struct grid *grid, GError **error)
{
    g_autoptr(json_t) points = json_array();
    do {
        struct departure departure = {0};
        g_autoptr(json_t) params = present_point(grid, &departure);
        if (!grid->is_crossed && departure.own_axes + departure.swept_axes > 1)
            continue;
        if (!grid->metric->fits || grid->metric->fits(params)) {
            json_array_append(points, params);
        } else if (departure.own_axes == 0) {
            g_autofree char *text = case_params_text(params);
            bad_input(error, "%s is past the limit of %s", text, grid->metric->limit);
            return NULL;
        }
        if (json_array_size(points) > POINT_LIMIT) {
            bad_input(error, "that makes more than the limit of %d points", POINT_LIMIT);
            return NULL;
        }
    } while (advance(grid));
    return g_steal_pointer(&points);
}

json_t *metric_points(const struct metric *metric, enum run_mode mode, const json_t *sweeps, json_t *centres,
                      GError **error)
{
    struct grid grid = {.metric = metric, .is_crossed = mode == MODE_FULL};
    bool laid = true;
    for (size_t index = 0; laid && metric->axes[index]; index++) {
        struct course *course = &grid.courses[index];
        course->axis = metric->axes[index];
        laid = lay_course(course, mode, sweeps, error);
        if (laid && (course->is_swept || (course->axis->centre && !course->axis->implied)))
            json_object_set(centres, course->axis->name, course->centre);
    }
    json_t *points = laid ? list_points(&grid, error) : NULL;
    if (!points)
        g_prefix_error(error, "--sweep: for the metric %s, ", metric->name);
    for (size_t index = 0; index < MOST_AXES; index++)
        json_decref(grid.courses[index].points);
    return points;
}
