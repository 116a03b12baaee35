#include "audit/baseline.h"

#include "audit/audit.h"
#include "support/error.h"

enum {
    BASELINE_LIMIT = 256 << 20
};

static const char *source_name(json_t *source)
{
    return json_string_value(json_object_get(source, "name"));
}

static bool is_finding(json_t *finding)
{
    json_t *losers = json_object_get(finding, "losers");
    bool valid = json_is_string(json_object_get(finding, "method")) &&
                 source_name(json_object_get(finding, "winner")) && json_is_array(losers);
    for (size_t index = 0; index < json_array_size(losers); index++)
        valid = valid && source_name(json_array_get(losers, index));
    return valid;
}

static bool check_findings(json_t *audit, const char *key, const char *path, GError **error)
{
    json_t *findings = json_object_get(audit, key);
    if (!json_is_array(findings))
        return bad_input(error, "%s: %s: expected a list of findings", path, key);
    for (size_t index = 0; index < json_array_size(findings); index++) {
        if (!is_finding(json_array_get(findings, index)))
            return bad_input(error, "%s: %s[%zu]: a finding needs a method, a winner and losers", path, key,
                             index);
    }
    return true;
}

static bool check_audit(json_t *audit, const char *path, GError **error)
{
    if (g_strcmp0(json_string_value(json_object_get(audit, "format")), AUDIT_FORMAT) != 0)
        return bad_input(
            error, "%s: not an audit; make a baseline with 'dispatchbench audit WORKLOAD --json'", path);
    if (json_number_value(json_object_get(audit, "version")) != AUDIT_VERSION)
        return bad_input(error, "%s: not version %d of the audit format; a newer dispatchbench may read it",
                         path, AUDIT_VERSION);
    for (size_t key = 0; key < (json_object_get(audit, "overrides") ? FINDING_LISTS : CONFLICT_LISTS);
         key++) {
        if (!check_findings(audit, finding_lists[key], path, error))
            return false;
    }
    return true;
}

static void count_source(json_t *counts, json_t *source)
{
    json_int_t count = json_integer_value(json_object_get(counts, source_name(source)));
    json_object_set_new(counts, source_name(source), json_integer(count + 1));
}

// Counted, because two categories may share a name. Images are left out, so moving code is not news.
static json_t *count_sources(json_t *finding)
{
    json_t *counts = json_object(), *losers = json_object_get(finding, "losers");
    count_source(counts, json_object_get(finding, "winner"));
    for (size_t index = 0; index < json_array_size(losers); index++)
        count_source(counts, json_array_get(losers, index));
    return counts;
}

static const char *method_of(json_t *finding)
{
    return json_string_value(json_object_get(finding, "method"));
}

static json_t *index_sources(json_t *audit)
{
    json_t *index = json_object();
    // A method that is hidden and collides has the same winner in each, and its collision names every
    // category.
    for (size_t key = 0; key < FINDING_LISTS; key++) {
        json_t *findings = json_object_get(audit, finding_lists[key]);
        for (size_t at = 0; at < json_array_size(findings) && is_finding(json_array_get(findings, at));
             at++) {
            json_t *finding = json_array_get(findings, at);
            json_t *counts = count_sources(finding), *earlier = json_object_get(index, method_of(finding));
            if (earlier)
                json_object_update_missing(counts, earlier);
            json_object_set_new(index, method_of(finding), counts);
        }
    }
    return index;
}

static json_t *index_category_counts(json_t *audit)
{
    json_t *counts = json_object(), *classes = json_object_get(audit, "classes");
    for (size_t index = 0; index < json_array_size(classes); index++) {
        json_t *class = json_array_get(classes, index);
        json_object_set(counts, json_string_value(json_object_get(class, "class")),
                        json_object_get(class, "categories"));
    }
    return counts;
}

struct baseline *baseline_read(const char *path, GError **error)
{
    g_autoptr(json_t) root = file_read_json(path, BASELINE_LIMIT, error);
    json_t *in_result = json_object_get(json_object_get(root, "context"), "audit");
    json_t *audit = in_result ? in_result : root;
    if (!root || !check_audit(audit, path, error))
        return NULL;
    struct baseline *baseline = g_new(struct baseline, 1);
    *baseline = (struct baseline){index_sources(audit),
                                  json_object_get(audit, "overrides") ? NULL : index_category_counts(audit)};
    return baseline;
}

void baseline_free(struct baseline *baseline)
{
    json_decref(baseline->sources);
    json_decref(baseline->category_counts);
    g_free(baseline);
}

bool baseline_lacks(const struct baseline *baseline, json_t *finding)
{
    json_t *known = json_object_get(baseline->sources, method_of(finding));
    g_autoptr(json_t) counts = count_sources(finding);
    const char *name;
    json_t *count;
    json_object_foreach(counts, name, count)
    {
        if (json_integer_value(count) > json_integer_value(json_object_get(known, name)))
            return true;
    }
    return false;
}
