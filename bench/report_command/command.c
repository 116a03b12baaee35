#include "support/command.h"
#include "report/folder.h"
#include "report/report.h"
#include "support/error.h"
#include "support/options.h"

#include <stdio.h>

#define FORMAT_NAMES "html, md, csv, json, svg, png, pdf"

enum {
    MOST_RESULTS = 32
};

static const struct {
    const char *name;
    enum report_format format;
    const char *files;
} known_formats[] = {
    {"html", REPORT_HTML, "report.html"}, {"md", REPORT_MARKDOWN, "report.md"},
    {"csv", REPORT_CSV, "results.csv"},   {"json", REPORT_BENCHMARK, "google-benchmark*.json"},
    {"svg", REPORT_SVG, "plots/*.svg"},   {"png", REPORT_PNG, "plots/*.png"},
    {"pdf", REPORT_PDF, "report.pdf"}};

static char **split_lists(char **lists)
{
    g_autofree char *joined = g_strjoinv(",", lists);
    char **names = g_strsplit(joined, ",", -1);
    for (char **name = names; *name; name++)
        g_strstrip(*name);
    return names;
}

static bool parse_formats(char **lists, unsigned *formats, GError **error)
{
    g_auto(GStrv) names = split_lists(lists);
    *formats = 0;
    for (char **name = names; *name; name++) {
        size_t index = 0;
        while (index < G_N_ELEMENTS(known_formats) &&
               g_ascii_strcasecmp(known_formats[index].name, *name) != 0)
            index++;
        if (index == G_N_ELEMENTS(known_formats))
            return bad_input(error, "unknown format '%s'; choose from " FORMAT_NAMES, *name);
        *formats |= known_formats[index].format;
    }
    return *formats != 0 || bad_input(error, "--format is empty; choose from " FORMAT_NAMES);
}

static bool read_results(int count, char **paths, GPtrArray *results, GError **error)
{
    if (count > MOST_RESULTS)
        return bad_input(error, "a report shows at most %d results side by side", MOST_RESULTS);
    for (int index = 0; index < count; index++) {
        struct result *result = result_read(paths[index], error);
        if (!result)
            return false;
        g_ptr_array_add(results, result);
    }
    return true;
}

static int command_report(int argc, char **argv, GError **error)
{
    g_autofree char *folder = NULL, *baseline = NULL, *title = NULL;
    g_auto(GStrv) format_lists = NULL, strategy_lists = NULL;
    const GOptionEntry entries[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &folder, "Write into this folder", "DIR"},
        {"format", 0, 0, G_OPTION_ARG_STRING_ARRAY, &format_lists, "Write only these of " FORMAT_NAMES,
         "A,B"},
        {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &baseline, "Give every ratio relative to this contender",
         "STRATEGY"},
        {"strategy", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &strategy_lists, "Show only these, and the baseline",
         "A,B"},
        {"title", 0, 0, G_OPTION_ARG_FILENAME, &title, "Put this at the top of the report", "TEXT"},
        {0}};
    if (!options_parse(&argc, &argv, "RESULT... --out DIR",
                       "Rebuilds the report, its plots and its exports from saved results.", entries, error))
        return STATUS_BAD_INPUT;
    if (argc < 2 || !folder || !*folder) {
        bad_input(error, "%s; usage: dispatchbench report RESULT... --out DIR",
                  argc < 2 ? "no result given" : "--out is missing");
        return STATUS_BAD_INPUT;
    }
    unsigned formats = REPORT_EVERYTHING;
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    if ((format_lists && !parse_formats(format_lists, &formats, error)) ||
        !read_results(argc - 1, argv + 1, results, error))
        return STATUS_BAD_INPUT;
    g_auto(GStrv) strategies = strategy_lists ? split_lists(strategy_lists) : NULL;
    if (strategies && !*strategies) {
        bad_input(error, "--strategy is empty");
        return STATUS_BAD_INPUT;
    }
    g_autofree char *valid_title = title ? g_utf8_make_valid(title, -1) : NULL;
    struct report_choices choices = {valid_title, baseline, (const char *const *)strategies};
    g_autoptr(Folder) held = folder_open(folder, error);
    if (!held || !report_write_chosen((const struct result *const *)results->pdata, results->len, folder,
                                      formats, choices, error))
        return STATUS_FAILED;

    for (size_t index = 0; index < G_N_ELEMENTS(known_formats); index++) {
        g_autofree char *path = g_build_filename(folder, known_formats[index].files, NULL),
                        *shown = printable(path);
        if (formats & known_formats[index].format)
            puts(shown);
    }
    return STATUS_SUCCESS;
}

const struct command report_command = {"report", "rebuild the report and its exports from saved results",
                                       command_report};
