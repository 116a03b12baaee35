// Turns a workload's JSON into a workload. An error gains its place on the way up, innermost part first.
#include "support/error.h"
#include "support/suggest.h"
#include "workload/builder.h"
#include "workload/calls.h"
#include "workload/format.h"
#include "workload/tokens.h"

struct reader {
    struct workload *workload;
    struct tokens tokens;
    GString *place;      // such as ".images[2].classes[7].superclass"
    GString *inside;     // such as " (class Son)"
    uint32_t image_rank; // for the categories that have none of their own
    GArray *calls;
    GError **error;
};

typedef bool entry_reader(struct reader *reader, const struct token *token);

static const char *text_of(const struct reader *reader, const struct token *token)
{
    return token->kind == TOKEN_NAME ? workload_name(reader->workload, token->value)
                                     : g_ptr_array_index(reader->tokens.long_texts, token->value);
}

// The value of a key, or NULL if it is absent or null.
static const struct token *find(const struct reader *reader, const struct token *object, const char *key)
{
    for (const struct token *at = object + 1; at < token_after(object); at = token_after(at + 1))
        if (strcmp(text_of(reader, at), key) == 0)
            return at[1].kind == TOKEN_NULL ? NULL : at + 1;
    return NULL;
}

static bool at_key(struct reader *reader, const char *key)
{
    g_string_prepend_c(g_string_prepend(reader->place, key), '.');
    return false;
}

static bool expect(struct reader *reader, const struct token *token, enum token_kind kind)
{
    static const char *const kinds[] = {
        [TOKEN_NULL] = "null",
        [TOKEN_BOOLEAN] = "true or false",
        [TOKEN_COUNT] = "a whole number",
        [TOKEN_NUMBER] = "a number with a sign, a point or too many digits",
        [TOKEN_NAME] = "a string",
        [TOKEN_LONG_TEXT] = "a string longer than the limit of 16384 bytes",
        [TOKEN_ARRAY] = "an array",
        [TOKEN_OBJECT] = "an object",
    };
    if (!token)
        bad_input(reader->error, "missing; expected %s", kinds[kind]);
    else if (token->kind != kind)
        bad_input(reader->error, "expected %s, found %s", kinds[kind], kinds[token->kind]);
    return token && token->kind == kind;
}

static bool check_keys(struct reader *reader, const struct token *object, const char *const *keys)
{
    if (!expect(reader, object, TOKEN_OBJECT))
        return false;
    unsigned seen = 0;
    for (const struct token *at = object + 1; at < token_after(object); at = token_after(at + 1)) {
        const char *key = text_of(reader, at);
        size_t index = 0;
        while (keys[index] && strcmp(keys[index], key) != 0)
            index++;
        if (!keys[index]) {
            struct suggestion suggestion = {.typed = key};
            for (index = 0; keys[index]; index++)
                suggestion_offer(&suggestion, keys[index]);
            return bad_input(reader->error, "unknown key '%.200s'; did you mean '%s'?", key,
                             suggestion.nearest);
        }
        if (seen & 1U << index)
            return bad_input(reader->error, "the key '%s' appears twice", key);
        seen |= 1U << index;
    }
    return true;
}

static bool read_required(struct reader *reader, const struct token *object, const char *key,
                          enum token_kind kind, uint32_t *value)
{
    const struct token *token = find(reader, object, key);
    if (!expect(reader, token, kind))
        return at_key(reader, key);
    *value = token->value;
    return true;
}

// Leaves *value alone if the key is absent.
static bool read_optional(struct reader *reader, const struct token *object, const char *key,
                          enum token_kind kind, uint32_t *value)
{
    return !find(reader, object, key) || read_required(reader, object, key, kind, value);
}

static bool check_name(struct reader *reader, const struct token *token)
{
    return expect(reader, token, TOKEN_NAME) &&
           (*text_of(reader, token) || bad_input(reader->error, "a name cannot be empty"));
}

static bool read_array(struct reader *reader, const struct token *object, const char *key, entry_reader *read)
{
    const struct token *array = find(reader, object, key);
    if (!array)
        return true;
    if (!expect(reader, array, TOKEN_ARRAY))
        return at_key(reader, key);
    size_t index = 0;
    for (const struct token *at = array + 1; at < token_after(array); at = token_after(at), index++) {
        if (!read(reader, at)) {
            g_autofree char *place = g_strdup_printf("%s[%zu]", key, index);
            return at_key(reader, place);
        }
    }
    return true;
}

static bool read_names(struct reader *reader, const struct token *object, const char *key, struct span *list)
{
    if (!read_array(reader, object, key, check_name))
        return false;
    const struct token *array = find(reader, object, key);
    for (uint32_t index = 1; array && index <= array->value; index++)
        builder_member(reader->workload, list, array[index].value);
    return true;
}

static bool read_members(struct reader *reader, const struct token *object, struct span *members)
{
    static const char *const keys[] = {MEMBER_KEYS};
    for (int kind = 0; kind < MEMBER_KINDS; kind++)
        if (!read_names(reader, object, keys[kind], &members[kind]))
            return false;
    return true;
}

// Says which class or category a failure is in, if it has a name. Returns false.
static bool inside(struct reader *reader, const struct token *object, const char *what)
{
    const struct token *name = object->kind == TOKEN_OBJECT ? find(reader, object, "name") : NULL;
    if (name && name->kind == TOKEN_NAME && *text_of(reader, name))
        g_string_printf(reader->inside, " (%s %s)", what, text_of(reader, name));
    return false;
}

static bool read_class(struct reader *reader, const struct token *object)
{
    static const char *const keys[] = {"name", "superclass", "placeholder", MEMBER_KEYS, NULL};
    uint32_t superclass = NO_NAME, placeholder = false;
    if (!check_keys(reader, object, keys) ||
        !read_optional(reader, object, "superclass", TOKEN_NAME, &superclass) ||
        !read_optional(reader, object, "placeholder", TOKEN_BOOLEAN, &placeholder))
        return inside(reader, object, "class");
    const struct token *name = find(reader, object, "name");
    if (!check_name(reader, name))
        return at_key(reader, "name");
    struct workload_class *class = builder_class(reader->workload, name->value, superclass);
    class->placeholder = placeholder;
    return read_members(reader, object, class->members) || inside(reader, object, "class");
}

static bool check_no_variables(struct reader *reader, const struct token *object)
{
    static const char *const keys[] = {"ivars", "instance_variables", "instanceVariables", "variables"};
    for (size_t index = 0; index < G_N_ELEMENTS(keys); index++) {
        if (find(reader, object, keys[index])) {
            bad_input(reader->error, "a category cannot declare instance variables, because its class's "
                                     "layout is already fixed; keep the values in associated objects");
            return at_key(reader, keys[index]);
        }
    }
    return true;
}

static bool read_category(struct reader *reader, const struct token *object)
{
    static const char *const keys[] = {"name", "class", "attach_rank", MEMBER_KEYS, NULL};
    name_number name, class_name;
    uint32_t rank = reader->image_rank;
    if (!expect(reader, object, TOKEN_OBJECT) || !check_no_variables(reader, object) ||
        !check_keys(reader, object, keys) || !read_required(reader, object, "name", TOKEN_NAME, &name) ||
        !read_required(reader, object, "class", TOKEN_NAME, &class_name) ||
        !read_optional(reader, object, "attach_rank", TOKEN_COUNT, &rank))
        return inside(reader, object, "category");
    struct workload_category *category = builder_category(reader->workload, name, class_name);
    category->attach_rank = rank;
    return read_members(reader, object, category->members) || inside(reader, object, "category");
}

static bool read_image(struct reader *reader, const struct token *object)
{
    static const char *const keys[] = {"name", "classes",   "categories",         "selector_references",
                                       "late", "prelinked", "loaded_before_send", "attach_rank",
                                       NULL};
    uint32_t name, late = false, prelinked = false, place = 0;
    reader->image_rank = NO_RANK;
    if (!check_keys(reader, object, keys) || !read_required(reader, object, "name", TOKEN_NAME, &name) ||
        !read_optional(reader, object, "late", TOKEN_BOOLEAN, &late) ||
        !read_optional(reader, object, "prelinked", TOKEN_BOOLEAN, &prelinked) ||
        !read_optional(reader, object, "loaded_before_send", TOKEN_COUNT, &place) ||
        !read_optional(reader, object, "attach_rank", TOKEN_COUNT, &reader->image_rank))
        return false;
    struct workload_image *image = builder_image(reader->workload, name);
    image->late = late;
    image->prelinked = prelinked;
    image->loaded_before_send = place;
    return read_names(reader, object, "selector_references", &image->selector_references) &&
           read_array(reader, object, "classes", read_class) &&
           read_array(reader, object, "categories", read_category);
}

static bool read_message(struct reader *reader, const struct token *array)
{
    if (array->kind != TOKEN_ARRAY || array->value < 4 || array->value > 5 || array[1].kind != TOKEN_NAME ||
        array[2].kind != TOKEN_NAME || (array[3].kind != TOKEN_NAME && array[3].kind != TOKEN_NULL) ||
        array[4].kind != TOKEN_NAME ||
        (array->value == 5 && array[5].kind != TOKEN_COUNT && array[5].kind != TOKEN_NULL))
        return bad_input(reader->error, "expected [SIGN, RECEIVER, IMPLEMENTER or null, SELECTOR], and "
                                        "perhaps a category's number or null");
    const char *sign = text_of(reader, &array[1]);
    if (strcmp(sign, "+") != 0 && strcmp(sign, "-") != 0)
        return bad_input(reader->error, "the sign must be '+' or '-'");
    struct trace_message message = {.to_class = *sign == '+',
                                    .receiver = reader->workload->class_of_name[array[2].value],
                                    .implementer = array[3].kind == TOKEN_NAME ? array[3].value : NO_NAME,
                                    .selector = array[4].value};
    if (message.receiver == NO_CLASS)
        return bad_input(reader->error, "unknown class '%s'", text_of(reader, &array[2]));
    builder_message(reader->workload, message);
    if (array->value == 4)
        return true;
    bool own = array[5].kind == TOKEN_NULL;
    if (!own && array[5].value >= reader->workload->category_count)
        return bad_input(reader->error, "there is no category %u", array[5].value);
    builder_chosen_category(reader->workload, own ? NO_CATEGORY : array[5].value);
    return true;
}

static bool read_call(struct reader *reader, const struct token *array)
{
    if (array->kind != TOKEN_ARRAY || array->value != 2 || array[1].kind != TOKEN_COUNT ||
        array[2].kind != TOKEN_COUNT)
        return bad_input(reader->error, "expected [SITE, MESSAGE], as two whole numbers");
    if (array[2].value >= reader->workload->message_count)
        return bad_input(reader->error, "there is no message %u", array[2].value);
    struct trace_call call = {array[1].value, array[2].value};
    g_array_append_val(reader->calls, call);
    return true;
}

static bool read_trace(struct reader *reader, const struct token *object)
{
    static const char *const keys[] = {"messages",         "calls", "count", "sends", "made_up",
                                       "cpu_microseconds", NULL};
    struct workload *workload = reader->workload;
    uint32_t count, made_up = false, microseconds = 0;
    if (!check_keys(reader, object, keys) || !read_required(reader, object, "count", TOKEN_COUNT, &count) ||
        !read_optional(reader, object, "made_up", TOKEN_BOOLEAN, &made_up) ||
        !read_optional(reader, object, "cpu_microseconds", TOKEN_COUNT, &microseconds) ||
        !read_array(reader, object, "messages", read_message) ||
        !read_array(reader, object, "calls", read_call))
        return false;
    workload->trace_is_made_up = made_up;
    workload->cpu_nanoseconds = (uint64_t)microseconds * 1000;
    const struct token *sends = find(reader, object, "sends");
    bool is_text = (sends && sends->kind == TOKEN_LONG_TEXT) || expect(reader, sends, TOKEN_NAME);
    bool has_calls = find(reader, object, "calls");
    uint32_t limit = has_calls ? reader->calls->len : workload->message_count;
    if (!is_text || !sends_decode(workload, text_of(reader, sends), count, limit, reader->error))
        return at_key(reader, "sends");
    if (has_calls)
        calls_expand(workload, reader->calls);
    return true;
}

static bool read_workload(struct reader *reader, const struct token *root)
{
    static const char *const keys[] = {"format", "version", "name", "images", "trace", NULL};
    const struct token *format = root->kind == TOKEN_OBJECT ? find(reader, root, "format") : NULL;
    if (!format || format->kind != TOKEN_NAME || strcmp(text_of(reader, format), WORKLOAD_FORMAT) != 0)
        return bad_input(reader->error, "not a workload: it lacks \"format\": \"" WORKLOAD_FORMAT "\"");
    uint32_t version, image_tokens;
    if (!read_required(reader, root, "version", TOKEN_COUNT, &version))
        return false;
    if (version == 0 || version > WORKLOAD_VERSION)
        return bad_input(reader->error, "workload version %u %s; this dispatchbench reads up to version %d",
                         version, version ? "needs a newer release" : "does not exist", WORKLOAD_VERSION);
    const struct token *trace = find(reader, root, "trace");
    return check_keys(reader, root, keys) &&
           read_optional(reader, root, "name", TOKEN_NAME, &reader->workload->name) &&
           read_required(reader, root, "images", TOKEN_ARRAY, &image_tokens) &&
           read_array(reader, root, "images", read_image) &&
           (!trace || read_trace(reader, trace) || at_key(reader, "trace"));
}

// Says what to do with the files most likely to be given in place of a workload.
static bool is_other_input(const char *text, size_t size, const char *path, GError **error)
{
    static const char *const starts[][2] = {
        {"\xCF\xFA\xED\xFE", "a Mach-O file; make one with 'dispatchbench import'"},
        {"\xCA\xFE\xBA\xBE", "a Mach-O file; make one with 'dispatchbench import'"},
        {"\177ELF", "a Linux program; make one with 'dispatchbench record'"},
        {"- ", "a message log; pass it with --trace"},
        {"+ ", "a message log; pass it with --trace"}};
    for (size_t index = 0; index < G_N_ELEMENTS(starts); index++)
        if (size >= strlen(starts[index][0]) && memcmp(text, starts[index][0], strlen(starts[index][0])) == 0)
            return !bad_input(error, "%s: not a workload, but %s", path, starts[index][1]);
    return false;
}

struct workload *workload_parse(const char *text, size_t size, const char *path, GError **error)
{
    if (is_other_input(text, size, path, error))
        return NULL;
    g_autoptr(Workload) workload = builder_new_for_file(path);
    g_autoptr(GString) place = g_string_new(NULL);
    g_autoptr(GString) owner = g_string_new(NULL);
    g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(struct trace_call));
    struct reader reader = {
        .workload = workload, .place = place, .inside = owner, .calls = calls, .error = error};
    bool read = tokens_parse(&reader.tokens, workload, text, size, path, error);
    if (read && !read_workload(&reader, &g_array_index(reader.tokens.array, struct token, 0))) {
        if (place->len > 0)
            g_prefix_error(error, "%s%s: ", place->str + 1, owner->str);
        g_prefix_error(error, "%s: ", path);
        read = false;
    }
    tokens_clear(&reader.tokens);
    return read && builder_finish(workload, path, error) ? g_steal_pointer(&workload) : NULL;
}
