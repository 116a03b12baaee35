#include "runner/context.h"

#include "contenders/build_settings.h"
#include "runner/origin.h"
#include "runner/protocol.h"
#include "support/private_paths.h"
#include "support/processors.h"
#include "workload/site_graph.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <sys/utsname.h>

// Raise this when a seed and a round come to give another layout, so that `compare` stops pairing the rounds
// of results from before and after.
enum {
    LAYOUT_SCHEME = 1
};

static char *processor_field(const char *description, const char *name)
{
    g_autofree char *pattern = g_strdup_printf("^%s\\s*: *(.+)$", name);
    g_auto(GStrv) parts = g_regex_split_simple(pattern, description, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
    return g_strv_length(parts) > 1 ? g_strdup(parts[1]) : NULL;
}

// Arm kernels give numbers in place of a name.
static json_t *processor_name(const char *architecture)
{
    g_autofree char *description = NULL;
    if (!g_file_get_contents("/proc/cpuinfo", &description, NULL, NULL))
        return json_string(architecture);
    g_autofree char *name = processor_field(description, "model name");
    g_autofree char *maker = processor_field(description, "CPU implementer");
    g_autofree char *part = processor_field(description, "CPU part");
    if (!name && maker && part)
        return json_sprintf("%s, implementer %s, part %s", architecture, maker, part);
    return text_to_json(name ? name : architecture);
}

static void describe_origin(json_t *context, const struct run_options *options)
{
    if (options->label)
        json_object_set_new(context, "label", text_to_json(options->label));
    g_autofree char *commit = measured_commit(options->plugins);
    if (commit)
        json_object_set_new(context, "commit", text_to_json(commit));
    json_object_set_new(context, "hashes", json_object());
    for (const char *const *name =
             (const char *[]){"dispatchbench-worker", "libdispatchbench-limits.so", NULL};
         *name; name++) {
        g_autofree char *path = bundled_path(*name), *hash = file_hash(path);
        context_add_hash(context, *name, hash);
    }
    g_autofree char *hash = library_hash(dlsym(RTLD_DEFAULT, "db_runtime_create"));
    context_add_hash(context, "libdispatchbench.so", hash);
}

void context_describe_run(json_t *context, const struct run_options *options)
{
    static const char *const modes[] = {"quick", "default", "full"};
    struct utsname kernel = {0};
    uname(&kernel);
    // What follows the version in a home-built kernel's release may be its builder's name.
    kernel.release[strspn(kernel.release, "0123456789.")] = '\0';
    g_autofree char *distribution = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
    g_autofree char *flags = without_private_paths(STRATEGY_FLAGS);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *date = g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ");

    json_object_set_new(context, "date", json_string(date));
    json_object_set_new(context, "dispatchbench", json_string(DISPATCHBENCH_VERSION));
    json_object_set_new(context, "cpu", processor_name(kernel.machine));
    json_object_set_new(context, "cores", json_integer(usable_processors()));
    json_object_set_new(context, "system",
                        json_sprintf("%s, %s %s, %s", distribution ? distribution : "unknown distribution",
                                     kernel.sysname, kernel.release, kernel.machine));
    json_object_set_new(context, "compiler", json_string(COMPILER_NAME));
    json_object_set_new(context, "flags", text_to_json(flags));
    json_object_set_new(context, "libraries",
                        json_pack("{s:s}", "google-benchmark", BENCHMARK_LIBRARY_VERSION));
    describe_origin(context, options);
    json_object_set_new(context, "layouts", json_integer(LAYOUT_SCHEME));
    json_object_set_new(context, "seed", json_sprintf("%" PRIu64, options->seed));
    json_object_set_new(context, "mode", json_string(modes[options->mode]));
    context_set_rounds(context, 0, true);
    json_object_set_new(context, "fixed_addresses", json_boolean(can_fix_addresses()));
    if (options->baseline)
        json_object_set_new(context, "baseline", text_to_json(options->baseline));
    if (json_object_size(options->definitions) > 0)
        json_object_set(context, "definitions", options->definitions);
    json_object_set_new(context, "workloads", json_object());
    json_object_set_new(context, "strategies", json_object());
    json_object_set_new(context, "centres", json_object());
}

void context_add_library(json_t *context, const char *name, const char *version)
{
    json_object_set_new(json_object_get(context, "libraries"), name, text_to_json(version));
}

void context_add_hash(json_t *context, const char *name, const char *hash)
{
    json_object_set_new(json_object_get(context, "hashes"), name, json_string(hash));
}

void context_add_contender(json_t *context, const struct contender *contender)
{
    json_object_set_new(
        json_object_get(context, "strategies"), contender->name,
        json_pack("{s:s, s:s*}", "kind", kind_name(contender->kind), "summary", contender->summary));
}

struct method_counts {
    uint64_t methods, selectors;
    bool *is_selector; // by name
};

static void count_methods(struct method_counts *counts, const struct workload *workload,
                          const struct span *members)
{
    for (const struct span *list = members + INSTANCE_METHODS; list <= members + CLASS_METHODS; list++) {
        counts->methods += list->count;
        for (size_t index = 0; index < list->count; index++) {
            bool *is_selector = &counts->is_selector[workload->members[list->first + index]];
            counts->selectors += !*is_selector;
            *is_selector = true;
        }
    }
}

void context_add_workload(json_t *context, const struct run_workload *added)
{
    const struct workload *workload = added->mapped;
    const struct preparation *preparation = &added->preparation;
    g_autofree bool *is_selector = g_new0(bool, workload->name_count);
    struct method_counts counts = {.is_selector = is_selector};
    for (size_t index = 0; index < workload->class_count; index++)
        count_methods(&counts, workload, workload->classes[index].members);
    for (size_t index = 0; index < workload->category_count; index++)
        count_methods(&counts, workload, workload->categories[index].members);

    struct site_polymorphism sites = site_polymorphism(workload);
    const struct {
        const char *key;
        uint64_t value;
    } numbers[] = {{"classes", workload->class_count},
                   {"categories", workload->category_count},
                   {"methods", counts.methods},
                   {"selectors", counts.selectors},
                   {"sends", workload->send_count},
                   {"messages", workload->message_count},
                   {"sites", workload->site_count},
                   {"sites_for_90_percent", sites.sites_for_90_percent},
                   {"one_class_sends", sites.one_class_sends},
                   {"same_as_last_sends", sites.same_as_last_sends},
                   {"among_last_two_sends", sites.among_last_two_sends},
                   {"cpu_nanoseconds", workload->cpu_nanoseconds},
                   {"agreed", preparation->agreed},
                   {"differed", preparation->differed},
                   {"forwarded", preparation->forwarded},
                   {"unknown", preparation->unknown},
                   {"unanswered", preparation->unanswered},
                   {"unknown_class", preparation->unknown_class},
                   {"skipped_lines", preparation->skipped_lines}};
    json_t *entry = json_pack("{s:s, s:b, s:b}", "digest", preparation->digest, "made_up_trace",
                              workload->trace_is_made_up, "made_up_sites", workload->sites_are_made_up);
    for (size_t index = 0; index < G_N_ELEMENTS(numbers); index++)
        json_object_set_new(entry, numbers[index].key, json_integer((json_int_t)numbers[index].value));
    json_object_set_new(json_object_get(context, "workloads"), added->name, entry);
}

void context_set_rounds(json_t *context, unsigned rounds, bool interrupted)
{
    json_object_set_new(context, "rounds", json_integer(rounds));
    json_object_set_new(context, "interrupted", json_boolean(interrupted));
}
