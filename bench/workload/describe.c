// Tells the user what became of a workload and its trace.
#include "support/error.h"
#include "workload/prepare.h"

// A count with its thousands marked, and the right form of its noun.
static void append_count(GString *text, const char *before, uint64_t count, const char *one, const char *many)
{
    g_string_append(text, before);
    size_t start = text->len;
    g_string_append_printf(text, "%" G_GUINT64_FORMAT, count);
    for (size_t end = text->len; end > start + 3; end -= 3)
        g_string_insert_c(text, (gssize)end - 3, ',');
    g_string_append_printf(text, " %s", count == 1 ? one : many);
}

static void describe_sends(GString *text, const struct preparation *preparation)
{
    uint64_t checked =
        preparation->agreed + preparation->differed + preparation->forwarded + preparation->unknown;
    if (checked > 0) {
        // Rounded down, so that 100% means all.
        uint64_t hundredths = preparation->agreed * 10000 / checked;
        append_count(text, "  ", preparation->agreed, "send", "sends");
        g_string_append_printf(text, " agreed with the recorded implementer (%.2f%%)",
                               (double)hundredths / 100);
        append_count(text, "; ", preparation->differed, "differed", "differed");
        if (preparation->forwarded > 0)
            append_count(text, "; ", preparation->forwarded, "was forwarded", "were forwarded");
        if (preparation->unknown > 0)
            append_count(text, "; ", preparation->unknown, "is unknown, since it reaches a placeholder class",
                         "are unknown, since they reach placeholder classes");
        g_string_append(text, ".\n");
    }
    if (preparation->unanswered > 0 && preparation->unknown > 0)
        append_count(text, "  Left out ", preparation->unanswered, "send that no known method answers.\n",
                     "sends that no known method answers.\n");
    else if (preparation->unanswered > 0)
        append_count(text, "  Left out ", preparation->unanswered, "send that no method answers.\n",
                     "sends that no method answers.\n");
    if (preparation->unknown_class > 0)
        append_count(text, "  Left out ", preparation->unknown_class,
                     "send to a class that the workload lacks.\n",
                     "sends to classes that the workload lacks.\n");
    if (preparation->observer_classes > 0)
        append_count(text, "  Added ", preparation->observer_classes,
                     "NSKVONotifying_ subclass from the log.\n",
                     "NSKVONotifying_ subclasses from the log.\n");
    if (preparation->skipped_lines > 0) {
        g_autofree char *line = printable(preparation->first_skipped_text);
        append_count(text, "  Skipped ", preparation->skipped_lines,
                     "line that is not a whole send:", "lines that are not whole sends; the first is");
        g_string_append_printf(text, " line %" G_GUINT64_FORMAT ", '%s'.\n", preparation->first_skipped_line,
                               line);
    }
}

char *preparation_describe(const struct workload *workload, const struct preparation *preparation)
{
    g_autofree char *name = printable(workload_name(workload, workload->name));
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "Workload %s", name);
    append_count(text, ": ", workload->class_count, "class", "classes");
    append_count(text, ", ", workload->category_count, "category", "categories");
    append_count(text, ", ", workload->send_count, "send", "sends");
    append_count(text, " of ", workload->message_count, "distinct message.\n", "distinct messages.\n");
    describe_sends(text, preparation);
    if (workload->trace_is_made_up)
        g_string_append(text, "  The trace is made up from the seed. Give a real one with --trace.\n");
    if (workload->sites_are_made_up)
        g_string_append(text, "  The call sites are made up from the seed.\n");
    if (preparation->built_from_log)
        g_string_append(
            text,
            "  The classes are built from the log alone, so agreement proves little. Unknown: categories,\n"
            "  images, and every class and method that was never sent; superclasses are inferred.\n"
            "  start, churn and memory will be lower than the real program's.\n");
    else if (preparation->made_up_references)
        g_string_append(text, "  The selector references are made up from the seed.\n");
    return g_string_free(text, FALSE);
}
