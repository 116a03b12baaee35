#include "support/command.h"
#include "macho/app.h"
#include "support/error.h"
#include "support/files.h"
#include "support/options.h"
#include "support/print.h"

#include <stdio.h>

static void print_summary(const struct app *app, const char *out)
{
    const GPtrArray *binaries = app->binaries;
    printf("%8s %11s  %-7s %s\n", "classes", "categories", "code", "image, in load order");
    for (guint index = 0; index < binaries->len; index++) {
        const struct binary *binary = binaries->pdata[index];
        bool late = app->workload->images[app->workload->image_count - binaries->len + index].late;
        print_line("%8u %11u  %-7s %s%s", binary->classes->len, binary->categories->len, binary->architecture,
                   binary->name, late ? " (loaded late)" : "");
    }
    g_autofree char *gaps = app_describe_gaps(app);
    fputs(gaps, stdout);
    print_line("Wrote %s", out);
}

static bool import(char *const *operands, const char *architecture, const char *base, const char *out,
                   GError **error)
{
    if (!operands[0] || !out)
        return bad_input(error, "import needs at least one BINARY and --out FILE");
    g_autoptr(App) app = app_read(operands, architecture, base, error);
    if (!app || !file_check_output(out, (const char *const *)app->inputs->pdata, error) ||
        !workload_write(app->workload, out, error))
        return false;
    // With `--out /dev/stdout`, the workload is the output.
    if (!file_is_same(out, "/dev/stdout") || file_is_same(out, "/dev/null")) {
        print_summary(app, out);
    } else {
        g_autofree char *gaps = app_describe_gaps(app);
        fputs(gaps, stderr);
    }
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
                              "Reads 64-bit Mach-O executables and libraries, and .app, .framework, "
                              ".xcframework and .xcarchive folders, into a workload.",
                              entries, error) &&
                import(argv + 1, architecture, base, out, error);
    return done ? STATUS_SUCCESS : STATUS_BAD_INPUT;
}

const struct command import_command = {"import", "read Mach-O binaries into a workload", command_import};
