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
    return check_findings(audit, "hidden", path, error) && check_findings(audit, "collisions", path, error);
}

json_t *baseline_read(const char *path, GError **error)
{
    g_autoptr(json_t) root = file_read_json(path, BASELINE_LIMIT, error);
    json_t *in_result = json_object_get(json_object_get(root, "context"), "audit");
    json_t *audit = in_result ? in_result : root;
    return root && check_audit(audit, path, error) ? json_incref(audit) : NULL;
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

json_t *baseline_index(json_t *audit)
{
    json_t *index = json_object();
    // A method in both lists has the same winner in each, and its collision names every category.
    static const char *const keys[] = {"hidden", "collisions"};
    for (size_t key = 0; key < G_N_ELEMENTS(keys); key++) {
        json_t *findings = json_object_get(audit, keys[key]);
        for (size_t at = 0; at < json_array_size(findings); at++) {
            json_t *finding = json_array_get(findings, at);
            json_t *counts = count_sources(finding), *earlier = json_object_get(index, method_of(finding));
            if (earlier)
                json_object_update_missing(counts, earlier);
            json_object_set_new(index, method_of(finding), counts);
        }
    }
    return index;
}

bool baseline_lacks(json_t *index, json_t *finding)
{
    json_t *known = json_object_get(index, method_of(finding));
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
