#include "audit/audit.h"
#include "audit/baseline.h"
#include "commands.h"
#include "support/error.h"
#include "support/options.h"
#include "workload/prepare.h"

#include <stdio.h>

enum {
    MOST_SHOWN = 20
};

int command_audit(int argc, char **argv, GError **error)
{
    gboolean json = FALSE, all = FALSE, no_measure = FALSE;
    g_autofree char *baseline_path = NULL;
    const GOptionEntry entries[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print every finding as JSON", NULL},
        {"all", 0, 0, G_OPTION_ARG_NONE, &all, "Print every finding, not the worst 20 of each kind", NULL},
        {"no-measure", 0, 0, G_OPTION_ARG_NONE, &no_measure, "Leave out what the categories cost", NULL},
        {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &baseline_path,
         "Exit with 1 on a collision or hidden method that this earlier audit lacks", "FILE"},
        {0}};
    if (!options_parse(&argc, &argv, "WORKLOAD",
                       "Finds what to fix in an app's categories, and measures what they cost.", entries,
                       error))
        return STATUS_BAD_INPUT;
    if (argc != 2) {
        bad_input(error, "audit needs one WORKLOAD");
        return STATUS_BAD_INPUT;
    }
    g_autoptr(json_t) baseline = baseline_path ? baseline_read(baseline_path, error) : NULL;
    if (baseline_path && !baseline)
        return STATUS_BAD_INPUT;
    g_autoptr(Workload) workload = workload_open(argv[1], 1, error);
    if (!workload)
        return STATUS_BAD_INPUT;
    g_autoptr(json_t) audit = audit_workload(workload, baseline);
    if (json) {
        json_dumpf(audit, stdout, JSON_INDENT(1));
        putchar('\n');
    } else {
        audit_print(audit, all ? SIZE_MAX : MOST_SHOWN);
    }
    return json_integer_value(json_object_get(json_object_get(audit, "summary"), "new")) ? STATUS_FAILED
                                                                                         : STATUS_SUCCESS;
}
