#include "contenders/definitions.h"

#include "results/result.h"
#include "support/error.h"
#include "support/options.h"

// "010" and "+1" stay text, so that the compiler gets what was typed.
static json_t *parse_value(const char *text)
{
    json_t *value = json_loads(text, JSON_DECODE_ANY, NULL);
    if (json_is_integer(value))
        return value;
    json_decref(value);
    return json_string(text);
}

static size_t build_count(json_t *definitions)
{
    size_t count = 1;
    const char *name;
    json_t *values;
    json_object_foreach(definitions, name, values) count *= json_array_size(values);
    return count;
}

bool definitions_add(json_t *definitions, const char *text, GError **error)
{
    g_autofree char *name = NULL;
    const char *list = option_split_setting("define", text, &name, error);
    if (!list)
        return false;
    if (!g_regex_match_simple("^[A-Za-z_]\\w*\\z", name, G_REGEX_RAW, 0))
        return bad_input(error, "--define: '%s' cannot be the name of a macro", name);
    if (!json_object_get(definitions, name))
        json_object_set_new(definitions, name, json_array());
    g_auto(GStrv) words = g_strsplit(list, ",", 0);
    for (char **word = words; *word; word++) {
        if (!*g_strstrip(*word) || strpbrk(*word, "\r\n"))
            return bad_input(error, "--define %s: a value is empty, or has more than one line", name);
        g_autoptr(json_t) value = parse_value(*word);
        params_add_distinct(json_object_get(definitions, name), value);
        if (build_count(definitions) > BUILD_LIMIT)
            return bad_input(error, "--define makes more than the limit of %d builds of a plug-in",
                             BUILD_LIMIT);
    }
    return true;
}

json_t *definitions_combine(json_t *definitions)
{
    json_t *all = json_pack("[{}]"), *values;
    const char *name;
    json_object_foreach(definitions, name, values)
    {
        g_autoptr(json_t) shorter = all;
        all = json_array();
        for (size_t index = 0; index < json_array_size(shorter) * json_array_size(values); index++) {
            json_t *longer = json_copy(json_array_get(shorter, index / json_array_size(values)));
            json_object_set(longer, name, json_array_get(values, index % json_array_size(values)));
            json_array_append_new(all, longer);
        }
    }
    return all;
}

char **definitions_as_words(json_t *build)
{
    char **words = g_new0(char *, json_object_size(build) + 1), **next = words;
    const char *name;
    json_t *value;
    json_object_foreach(build, name, value)
    {
        g_autofree char *text = param_text(value);
        *next++ = g_strconcat(name, "=", text, NULL);
    }
    return words;
}
