#include "runner/protocol.h"

#include "support/error.h"

#include <stdio.h>

json_t *bytes_to_json(const char *bytes)
{
    if (!bytes)
        return json_null();
    g_autofree char *escaped = g_strescape(bytes, NULL);
    return json_string(escaped);
}

const char *bytes_from_json(const json_t *value)
{
    if (!json_is_string(value))
        return NULL;
    g_autofree char *bytes = g_strcompress(json_string_value(value));
    return g_intern_string(bytes);
}

const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

json_t *contender_to_json(const struct contender *contender)
{
    return json_pack("{ss si sI so}", "name", contender->name, "kind", contender->kind, "abilities",
                     (json_int_t)contender->abilities, "library", bytes_to_json(contender->library));
}

static unsigned abilities_in(const json_t *object)
{
    return (unsigned)json_integer_value(json_object_get(object, "abilities"));
}

struct contender contender_from_json(const json_t *value)
{
    return (struct contender){.name = text_at(value, "name"),
                              .summary = "",
                              .kind = (enum contender_kind)json_integer_value(json_object_get(value, "kind")),
                              .abilities = abilities_in(value),
                              .library = bytes_from_json(json_object_get(value, "library"))};
}

json_t *contender_probe(struct contender *contender, struct worker_limits limits, GError **error)
{
    g_autoptr(json_t) request =
        json_pack("{ss so}", "task", "contender", "contender", contender_to_json(contender));
    json_t *reply = worker_ask((struct worker_order){.request = request, .limits = limits}, error);
    contender->abilities = abilities_in(reply);
    return reply;
}

void send_reply(json_t *reply)
{
    g_autofree char *line = json_dumps(reply, JSON_COMPACT);
    json_decref(reply);
    if (!line || dprintf(REPLY_DESCRIPTOR, "%s\n", line) < 0)
        exit(STATUS_FAILED);
}

json_t *text_to_json(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *failure_to_json(enum case_status status, const char *message, const char *const *steps)
{
    json_t *list = steps ? json_array() : NULL;
    for (; steps && *steps; steps++)
        json_array_append_new(list, text_to_json(*steps));
    return json_pack("{s:o, s:i, s:o*}", "error", text_to_json(message), "status", status, "steps", list);
}
