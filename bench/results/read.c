// Reads a result file and checks its shape, so that no later code has to. Unknown keys are allowed.
#include "results/result.h"
#include "support/error.h"

enum {
    FILE_LIMIT = 128 << 20
};

enum {
    OBJECT = 1 << JSON_OBJECT,
    ARRAY = 1 << JSON_ARRAY,
    STRING = 1 << JSON_STRING,
    INTEGER = 1 << JSON_INTEGER,
    NUMBER = INTEGER | 1 << JSON_REAL,
    BOOLEAN = 1 << JSON_TRUE | 1 << JSON_FALSE,
    PARAMETER = INTEGER | STRING | BOOLEAN
};

struct shape {
    const char *key;
    unsigned types;
    bool required;
    const struct shape *each;   // what every member of an array or object looks like
    const struct shape *fields; // an object's known keys, ended by one with no key
};

static const struct shape a_string = {.types = STRING}, an_integer = {.types = INTEGER},
                          a_number = {.types = NUMBER}, a_parameter = {.types = PARAMETER},
                          some_parameters = {.types = OBJECT, .each = &a_parameter};

static const struct shape a_workload = {
    .types = OBJECT,
    .fields = (const struct shape[]){{"digest", .types = STRING}, {"made_up_trace", .types = BOOLEAN}, {0}}};

static const struct shape a_strategy = {
    .types = OBJECT,
    .fields = (const struct shape[]){{"kind", .types = STRING}, {"summary", .types = STRING}, {0}}};

static const struct shape an_axis = {.types = OBJECT,
                                     .fields = (const struct shape[]){{"title", .types = STRING},
                                                                      {"default", .types = PARAMETER},
                                                                      {"one", .types = STRING},
                                                                      {"many", .types = STRING},
                                                                      {"phrases", OBJECT, .each = &a_string},
                                                                      {0}}};

static const struct shape a_metric = {.types = OBJECT,
                                      .fields = (const struct shape[]){{"title", .types = STRING},
                                                                       {"quantity", .types = STRING},
                                                                       {"explanation", .types = STRING},
                                                                       {"stress", .types = BOOLEAN},
                                                                       {"axes", OBJECT, .each = &an_axis},
                                                                       {0}}};

static const struct shape a_suite = {
    .types = OBJECT,
    .fields =
        (const struct shape[]){{"summary", .types = STRING}, {"metrics", OBJECT, .each = &a_metric}, {0}}};

static const struct shape context_fields[] = {
    {"date", .types = STRING},
    {"dispatchbench", .types = STRING},
    {"cpu", .types = STRING},
    {"cores", .types = INTEGER},
    {"system", .types = STRING},
    {"compiler", .types = STRING},
    {"flags", .types = STRING},
    {"libraries", OBJECT, .each = &a_string},
    {"label", .types = STRING},
    {"commit", .types = STRING},
    {"hashes", OBJECT, .each = &a_string},
    {"layouts", .types = INTEGER},
    {"simulated", .types = STRING},
    {"seed", .types = STRING},
    {"command", ARRAY, .each = &a_string},
    {"mode", .types = STRING},
    {"rounds", .types = INTEGER},
    {"interrupted", .types = BOOLEAN},
    {"fixed_addresses", .types = BOOLEAN},
    {"workloads", OBJECT, .each = &a_workload},
    {"strategies", OBJECT, .each = &a_strategy},
    {"suites", OBJECT, .each = &a_suite},
    {"baseline", .types = STRING},
    {"definitions", OBJECT, .each = &(const struct shape){.types = ARRAY, .each = &a_parameter}},
    {"centres", OBJECT, .each = &some_parameters},
    {"machines", OBJECT, .each = &(const struct shape){.types = OBJECT, .fields = context_fields}},
    {0}};

static const struct shape a_missed_name = {
    .types = OBJECT,
    .fields = (const struct shape[]){
        {"name", STRING, .required = true}, {"misses", INTEGER, .required = true}, {0}}};

static const struct shape missed_fields[] = {
    {"classes", ARRAY, .each = &a_missed_name}, {"selectors", ARRAY, .each = &a_missed_name}, {0}};

static const struct shape case_fields[] = {{"suite", STRING, .required = true},
                                           {"metric", STRING, .required = true},
                                           {"workload", .types = STRING},
                                           {"strategy", STRING, .required = true},
                                           {"allocator", .types = STRING},
                                           {"params", OBJECT, .each = &a_parameter},
                                           {"status", STRING, .required = true},
                                           {"error", .types = STRING},
                                           {"unit", STRING, .required = true},
                                           {"samples", ARRAY, .each = &a_number},
                                           {"counts", OBJECT, .each = &an_integer},
                                           {"steps", ARRAY, .each = &a_string},
                                           {"missed", OBJECT, .fields = missed_fields},
                                           {"machine", .types = STRING},
                                           {0}};

static const struct shape a_result = {
    .types = OBJECT,
    .fields = (const struct shape[]){
        {"context", OBJECT, true, .fields = context_fields},
        {"cases", ARRAY, true, .each = &(const struct shape){.types = OBJECT, .fields = case_fields}},
        {0}}};

static const char *describe_types(unsigned types)
{
    switch (types) {
    case OBJECT:
        return "an object";
    case ARRAY:
        return "an array";
    case STRING:
        return "a string";
    case INTEGER:
        return "an integer";
    case NUMBER:
        return "a number";
    case BOOLEAN:
        return "true or false";
    default:
        return "an integer, a string, true or false";
    }
}

// Each level puts its own step in front of the message as the recursion unwinds.
static bool check_shape(json_t *value, const struct shape *shape, GError **error)
{
    if (!value)
        return !shape->required || bad_input(error, " is missing");
    if (!(shape->types & 1U << json_typeof(value)))
        return bad_input(error, " must be %s", describe_types(shape->types));
    for (const struct shape *field = shape->fields; field && field->key; field++) {
        if (!check_shape(json_object_get(value, field->key), field, error)) {
            g_prefix_error(error, ".%s", field->key);
            return false;
        }
    }
    if (!shape->each)
        return true;
    for (size_t index = 0; index < json_array_size(value); index++) {
        if (!check_shape(json_array_get(value, index), shape->each, error)) {
            g_prefix_error(error, "[%zu]", index);
            return false;
        }
    }
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
        if (!check_shape(json_object_iter_value(at), shape->each, error)) {
            g_prefix_error(error, ".%s", json_object_iter_key(at));
            return false;
        }
    }
    return true;
}

static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static bool check_version(const json_t *root, GError **error)
{
    if (g_strcmp0(text_of(root, "format"), RESULT_FORMAT) != 0)
        return bad_input(error, "not a dispatchbench result: \"format\" is not \"" RESULT_FORMAT "\"");
    json_int_t version = json_integer_value(json_object_get(root, "version"));
    if (version > RESULT_VERSION)
        return bad_input(error,
                         "a version %lld result needs a newer dispatchbench; this one reads version %d",
                         version, RESULT_VERSION);
    return version >= 1 || bad_input(error, ".version must be an integer from 1 up");
}

static bool read_samples(struct result_case *entry, const json_t *samples, GError **error)
{
    for (size_t index = 0; index < json_array_size(samples); index++) {
        double value = json_number_value(json_array_get(samples, index));
        case_add_sample(entry, value);
        if (entry->status != CASE_OK)
            return bad_input(error, ".samples[%zu] must be from 0 to 1e18", index);
    }
    return entry->samples->len > 0 || bad_input(error, " is ok but has no samples");
}

static bool read_case(struct result *result, const json_t *object, GError **error)
{
    const char *unit = text_of(object, "unit");
    if (strcmp(unit, "ns") != 0 && strcmp(unit, "bytes") != 0)
        return bad_input(error, ".unit must be \"ns\" or \"bytes\"");
    struct case_identity identity = {text_of(object, "suite"),     text_of(object, "metric"),
                                     text_of(object, "workload"),  text_of(object, "strategy"),
                                     text_of(object, "allocator"), json_object_get(object, "params")};
    unsigned count = result->cases->len;
    struct result_case *entry = result_add(result, identity, unit);
    if (result->cases->len == count)
        return bad_input(error, " repeats an earlier case");
    json_object_update(entry->counts, json_object_get(object, "counts"));
    entry->steps = json_incref(json_object_get(object, "steps"));
    entry->missed = json_incref(json_object_get(object, "missed"));
    entry->machine = g_intern_string(text_of(object, "machine"));

    for (enum case_status status = CASE_OK; status <= CASE_WRONG_ANSWER; status++) {
        if (strcmp(text_of(object, "status"), case_status_name(status)) != 0)
            continue;
        if (status == CASE_OK)
            return read_samples(entry, json_object_get(object, "samples"), error);
        case_fail(entry, status, text_of(object, "error"));
        return true;
    }
    return bad_input(error, ".status must be \"ok\", \"failed\" or \"wrong_answer\"");
}

static bool read_root(struct result *result, json_t *root, GError **error)
{
    if (!check_version(root, error) || !check_shape(root, &a_result, error))
        return false;
    json_object_update(result->context, json_object_get(root, "context"));
    const json_t *cases = json_object_get(root, "cases");
    for (size_t index = 0; index < json_array_size(cases); index++) {
        if (!read_case(result, json_array_get(cases, index), error)) {
            g_prefix_error(error, ".cases[%zu]", index);
            return false;
        }
    }
    return true;
}

struct result *result_from_json(json_t *root, GError **error)
{
    g_autoptr(Result) result = result_new();
    return read_root(result, root, error) ? g_steal_pointer(&result) : NULL;
}

struct result *result_read(const char *path, GError **error)
{
    // People name the folder that they gave to `run --out` as often as the file in it.
    g_autofree char *file =
        g_file_test(path, G_FILE_TEST_IS_DIR) ? g_build_filename(path, "results.json", NULL) : g_strdup(path);
    g_autoptr(json_t) root = file_read_json(file, FILE_LIMIT, error);
    if (!root)
        return NULL;
    struct result *result = result_from_json(root, error);
    if (!result)
        g_prefix_error(error, "%s: ", file);
    return result;
}
