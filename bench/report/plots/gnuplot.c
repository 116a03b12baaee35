// Runs gnuplot on batches of plots, on all cores. It works in a scratch folder under names chosen here,
// because it runs file names that start with certain characters and does not write atomically.
#include "report/formats/document.h"
#include "report/plots/canvas.h"
#include "support/error.h"
#include "support/files.h"
#include "support/temporary.h"

enum {
    BATCH_SIZE = 12 // fixed, so that the pictures cannot depend on the number of cores
};

struct batch {
    const char *folder;
    const struct document *document;
    guint first, end;
    enum picture_format format;
    GPtrArray *pictures; // shared with other batches; this one sets its own elements
    GError *error;
};

// gnuplot does not report a full disk, so each picture must be seen to reach its end.
static bool is_complete(const GString *picture, enum picture_format format)
{
    const char *end = format == PICTURE_PNG   ? "IEND\xAE\x42\x60\x82"
                      : format == PICTURE_SVG ? "</svg>"
                                              : "%%EOF";
    size_t tail = MIN(picture->len, 16);
    return memmem(picture->str + picture->len - tail, tail, end, strlen(end));
}

// Spaces keep the offsets in the file's index true.
static void erase_date(GString *pdf)
{
    static const char key[] = "/CreationDate (";
    char *start = memmem(pdf->str, pdf->len, key, strlen(key));
    char *end = start ? strchr(start, ')') : NULL;
    if (end)
        memset(start, ' ', (size_t)(end + 1 - start));
}

static char *file_name(const char *kind, const struct batch *batch, guint index)
{
    return g_strdup_printf("%s-%d-%u", kind, (int)batch->format, index);
}

static bool write_script(struct batch *batch)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (guint index = batch->first; index < batch->end; index++) {
        g_autofree char *picture = file_name("picture", batch, index);
        if (batch->format == PICTURE_PAGES)
            emit_pages(script, batch->document, picture);
        else
            emit_picture(script, batch->document->plots->pdata[index], batch->format, picture);
    }
    g_autofree char *name = file_name("script", batch, batch->first);
    g_autofree char *path = g_build_filename(batch->folder, name, NULL);
    return file_write(path, script->str, script->len, &batch->error);
}

static bool run_script(const char *folder, char *script, GError **error)
{
    // Newer versions of cairo compress the date along with other objects, unless told to compress nothing.
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "CAIRO_DEBUG_PDF", "1", TRUE);
    environment = g_environ_setenv(environment, "LC_ALL", "C.UTF-8", TRUE);
    environment = g_environ_setenv(environment, "TZ", "UTC", TRUE); // the erased date has one length
    environment = g_environ_setenv(environment, "GNUTERM", "unknown", TRUE);
    char *argv[] = {"gnuplot", "--default-settings", script, NULL};
    g_autofree char *messages = NULL;
    g_autoptr(GError) cause = NULL;
    int status;
    if (!g_spawn_sync(folder, argv, environment, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL,
                      NULL, &messages, &status, &cause))
        return failure(error, "cannot draw the plots: %s; install gnuplot (gnuplot-nox on Debian and Ubuntu)",
                       cause->message);
    if (g_spawn_check_wait_status(status, &cause))
        return true;
    const char *last_line = strrchr(g_strstrip(messages), '\n');
    return failure(error, "gnuplot failed (%s): %s", cause->message, last_line ? last_line + 1 : messages);
}

static bool collect_picture(struct batch *batch, guint index)
{
    g_autofree char *name = file_name("picture", batch, index);
    g_autofree char *path = g_build_filename(batch->folder, name, NULL);
    g_autofree char *contents = NULL;
    gsize size = 0;
    g_file_get_contents(path, &contents, &size, NULL);
    GString *picture = batch->pictures->pdata[index];
    g_string_append_len(picture, contents, (gssize)size);
    if (!is_complete(picture, batch->format))
        return failure(
            &batch->error,
            "gnuplot left a plot unfinished in %s; is that disk full, or is there no font for a name?",
            g_get_tmp_dir());
    if (batch->format == PICTURE_SVG)
        svg_finish(picture, batch->document->plots->pdata[index]);
    else if (batch->format != PICTURE_PNG)
        erase_date(picture);
    return true;
}

static void draw_batch(void *task, G_GNUC_UNUSED void *shared)
{
    struct batch *batch = task;
    g_autofree char *script = file_name("script", batch, batch->first);
    bool drawn = run_script(batch->folder, script, &batch->error);
    for (guint index = batch->first; drawn && index < batch->end; index++)
        drawn = collect_picture(batch, index);
}

static void free_picture(void *picture)
{
    g_string_free(picture, TRUE);
}

bool plots_draw(const struct document *document, unsigned formats, GPtrArray *pictures[PICTURE_FORMATS],
                GError **error)
{
    if (!formats)
        return true;
    const char *folder = temporary_folder("plots", error);
    if (!folder)
        return false;
    g_autoptr(GPtrArray) batches = g_ptr_array_new_with_free_func(g_free);
    GThreadPool *workers = g_thread_pool_new(draw_batch, NULL, (int)g_get_num_processors(), TRUE, NULL);
    for (enum picture_format format = PICTURE_FORMATS; format-- > 0;) { // the pages take longest
        if (!(formats & 1U << format))
            continue;
        guint count = format == PICTURE_PAGES ? 1 : document->plots->len;
        pictures[format] = g_ptr_array_new_with_free_func(free_picture);
        for (guint index = 0; index < count; index++)
            g_ptr_array_add(pictures[format], g_string_new(NULL));
        for (guint first = 0; first < count; first += BATCH_SIZE) {
            struct batch *batch = g_new(struct batch, 1);
            *batch = (struct batch){folder, document,         first, MIN(first + BATCH_SIZE, count),
                                    format, pictures[format], NULL};
            g_ptr_array_add(batches, batch);
            if (write_script(batch))
                g_thread_pool_push(workers, batch, NULL);
        }
    }
    g_thread_pool_free(workers, FALSE, TRUE);
    temporary_remove(folder);

    bool drawn = true;
    for (guint index = 0; index < batches->len; index++) {
        g_autoptr(GError) cause = ((struct batch *)batches->pdata[index])->error;
        if (cause && drawn)
            drawn = failure(error, "%s", cause->message);
    }
    return drawn;
}
