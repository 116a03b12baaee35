#include "harness/axis.h"

#include "results/result.h"
#include "support/error.h"
#include "support/processors.h"

enum {
    POINT_LIMIT = 64
};

static bool has_words(const struct axis *axis)
{
    return axis->choices[0].word != NULL;
}

static json_t *parse_value(const struct axis *axis, const char *text)
{
    for (const struct choice *choice = axis->choices; choice->word; choice++)
        if (g_str_equal(choice->word, text))
            return g_str_equal(text, "true")    ? json_true()
                   : g_str_equal(text, "false") ? json_false()
                                                : json_string(text);
    guint64 number;
    return !has_words(axis) && g_ascii_string_to_unsigned(text, 10, axis->least, axis->most, &number, NULL)
               ? json_integer((json_int_t)number)
               : NULL;
}

json_t *axis_parse(const struct axis *axis, const char *text, GError **error)
{
    g_auto(GStrv) words = g_strsplit(text, ",", 0);
    if (g_strv_length(words) > POINT_LIMIT) {
        bad_input(error, "%s takes at most %d points", axis->name, POINT_LIMIT);
        return NULL;
    }
    g_autoptr(json_t) points = json_array();
    for (char **word = words; *word; word++) {
        g_autoptr(json_t) point = parse_value(axis, g_strstrip(*word));
        if (!point) {
            g_autofree char *range = axis_range(axis);
            bad_input(error, "%s takes %s %s, not '%s'", axis->name,
                      has_words(axis) ? "one of" : "a whole number from", range, *word);
            return NULL;
        }
        params_add_distinct(points, point);
    }
    return g_steal_pointer(&points);
}

json_t *axis_own_points(const struct axis *axis, enum run_mode mode)
{
    while (!axis->points[mode])
        mode--;
    g_autoptr(json_t) written = axis_parse(axis, axis->points[mode], NULL);
    g_assert(written);
    json_t *points = json_array();
    g_autoptr(json_t) cores = json_integer(usable_processors());
    for (size_t index = 0; index < json_array_size(written); index++) {
        json_t *point = json_array_get(written, index);
        params_add_distinct(points, axis->up_to_cores && json_integer_value(point) > json_integer_value(cores)
                                        ? cores
                                        : point);
    }
    return points;
}

json_t *axis_centre(const struct axis *axis)
{
    return axis->centre ? parse_value(axis, axis->centre) : NULL;
}

char *axis_range(const struct axis *axis)
{
    if (!has_words(axis))
        return g_strdup_printf("%zu to %zu", axis->least, axis->most);
    GString *text = g_string_new(NULL);
    for (const struct choice *choice = axis->choices; choice->word; choice++)
        g_string_append_printf(text, "%s%s", text->len ? ", " : "", choice->word);
    return g_string_free(text, FALSE);
}

size_t axis_number(const struct axis *axis, const json_t *params)
{
    const json_t *value = json_object_get(params, axis->name);
    return value ? (size_t)json_integer_value(value) : axis->centre ? strtoul(axis->centre, NULL, 10) : 0;
}

const char *axis_word(const struct axis *axis, const json_t *params)
{
    const json_t *value = json_object_get(params, axis->name);
    if (json_is_boolean(value))
        return json_is_true(value) ? "true" : "false";
    return value ? json_string_value(value) : axis->centre;
}

bool axis_is(const struct axis *axis, const json_t *params, const char *word)
{
    return g_strcmp0(axis_word(axis, params), word) == 0;
}

json_t *axis_describe(const struct axis *axis)
{
    json_t *phrases = has_words(axis) ? json_object() : NULL;
    for (const struct choice *choice = axis->choices; choice->word; choice++)
        json_object_set_new(phrases, choice->word, json_string(choice->phrase));
    return json_pack("{ss so* ss* ss* so*}", "title", axis->title, "default", axis_centre(axis), "one",
                     axis->one, "many", axis->many, "phrases", phrases);
}
