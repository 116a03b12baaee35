#include "support/command.h"
#include "import/binary.h"
#include "import/bundles.h"
#include "import/link.h"
#include "import/load_order.h"
#include "support/error.h"
#include "support/options.h"
#include "support/print.h"

#include <stdio.h>
#include <sys/stat.h>

enum {
    MOST_RENAMED_SHOWN = 10
};

static bool same_file(const char *left, const char *right)
{
    struct stat first, second;
    return stat(left, &first) == 0 && stat(right, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static struct binary *read_file(const char *path, struct architecture_choice choice, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, &cause);
    if (!file) {
        bad_input(error, "%s", cause->message);
        return NULL;
    }
    g_autoptr(GBytes) contents = g_mapped_file_get_bytes(file);
    return binary_read(path, contents, choice, error);
}

static GPtrArray *read_binaries(char *const *operands, const char *architecture, const char *out,
                                GError **error)
{
    g_autoptr(GPtrArray) paths = find_binaries(operands, error);
    if (!paths)
        return NULL;
    g_autoptr(GPtrArray) binaries = g_ptr_array_new_with_free_func((GDestroyNotify)binary_free);
    struct architecture_choice choice = {architecture, .required = architecture != NULL};
    for (guint index = 0; index < paths->len; index++) {
        if (same_file(paths->pdata[index], out)) {
            bad_input(error, "%s: --out would overwrite this input", out);
            return NULL;
        }
        struct binary *binary = read_file(paths->pdata[index], choice, error);
        if (!binary)
            return NULL;
        g_ptr_array_add(binaries, binary);
        if (!choice.name)
            choice.name = binary->architecture; // the rest would load into the same process
    }
    sort_into_load_order(binaries);
    return g_steal_pointer(&binaries);
}

static void print_summary(const struct workload *workload, const GPtrArray *binaries,
                          const GPtrArray *renamed, const char *out)
{
    printf("%8s %11s  %-7s %s\n", "classes", "categories", "code", "image, in load order");
    for (guint index = 0; index < binaries->len; index++) {
        const struct binary *binary = binaries->pdata[index];
        bool late = workload->images[workload->image_count - binaries->len + index].late;
        print_line("%8u %11u  %-7s %s%s", binary->classes->len, binary->categories->len, binary->architecture,
                   binary->name, late ? " (loaded late)" : "");
    }
    uint32_t placeholders = 0;
    for (uint32_t index = 0; index < workload->class_count; index++)
        placeholders += workload->classes[index].placeholder;
    if (placeholders > 0)
        printf("Placeholders, for classes in libraries that were not read: %u. Their methods are unknown; "
               "--base supplies them.\n",
               placeholders);
    if (renamed->len > 0)
        printf("Classes renamed, because an earlier image defines the same name: %u.\n", renamed->len);
    for (guint index = 0; index < MIN(renamed->len, MOST_RENAMED_SHOWN); index++)
        print_line("  %s", (const char *)renamed->pdata[index]);
    print_line("Wrote %s", out);
}

static bool import(char *const *operands, const char *architecture, const char *base_name, const char *out,
                   GError **error)
{
    if (!operands[0] || !out)
        return bad_input(error, "import needs at least one BINARY and --out FILE");
    if (architecture && !g_strv_contains(macho_architectures, architecture))
        return bad_input(error, "unknown architecture '%s'; choose arm64, arm64e or x86_64", architecture);
    if (base_name && same_file(base_name, out))
        return bad_input(error, "%s: --out would overwrite the base workload", out);
    g_autoptr(GPtrArray) binaries = read_binaries(operands, architecture, out, error);
    if (!binaries)
        return false;
    g_autoptr(Workload) base = base_name ? workload_open(base_name, 1, error) : NULL;
    if (base_name && !base)
        return false;

    g_autofree char *name = name_without_extension(operands[0]);
    g_autoptr(GPtrArray) renamed = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Workload) workload = link_binaries(name, binaries, base, renamed, error);
    if (!workload)
        return false;
    if (workload->class_count == 0)
        return bad_input(error, "%s: holds no Objective-C classes or categories", operands[0]);
    if (!workload_write(workload, out, error))
        return false;
    print_summary(workload, binaries, renamed, out);
    return true;
}

static int command_import(int argc, char **argv, GError **error)
{
    g_autofree char *out = NULL;
    g_autofree char *base = NULL;
    g_autofree char *architecture = NULL;
    const GOptionEntry entries[] = {
        {"out", 'o', 0, G_OPTION_ARG_FILENAME, &out, "Write the workload here, as gzip if it ends in .gz",
         "FILE"},
        {"base", 0, 0, G_OPTION_ARG_FILENAME, &base, "Take system classes from this workload", "NAME|FILE"},
        {"arch", 0, 0, G_OPTION_ARG_STRING, &architecture, "Read this code: arm64, arm64e or x86_64", "NAME"},
        {0}};
    bool done = options_parse(&argc, &argv, "BINARY... --out FILE",
                              "Reads 64-bit Mach-O executables and libraries, and .app and .framework "
                              "folders, into a workload.",
                              entries, error) &&
                import(argv + 1, architecture, base, out, error);
    return done ? STATUS_SUCCESS : STATUS_BAD_INPUT;
}

const struct command import_command = {"import", "read Mach-O binaries into a workload", command_import};
