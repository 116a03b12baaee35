// Writes a workload's JSON. Keys that hold their default are left out.
#include "support/error.h"
#include "support/files.h"
#include "workload/calls.h"
#include "workload/format.h"

#include <yajl/yajl_gen.h>
#define ZLIB_CONST
#include <zlib.h>

static void put_text(yajl_gen json, const char *text)
{
    yajl_gen_string(json, (const unsigned char *)text, strlen(text));
}

static void put_name(yajl_gen json, const struct workload *workload, const char *key, name_number name)
{
    if (name == NO_NAME)
        return;
    put_text(json, key);
    put_text(json, workload_name(workload, name));
}

static void put_flag(yajl_gen json, const char *key, bool value)
{
    if (!value)
        return;
    put_text(json, key);
    yajl_gen_bool(json, true);
}

static void put_count(yajl_gen json, const char *key, uint64_t value)
{
    if (value == 0)
        return;
    put_text(json, key);
    yajl_gen_integer(json, (long long)value);
}

typedef void entry_writer(yajl_gen json, const struct workload *workload, uint32_t index);

static void put_entries(yajl_gen json, const struct workload *workload, const char *key, struct span span,
                        entry_writer *put)
{
    put_text(json, key);
    yajl_gen_array_open(json);
    for (uint32_t index = span.first; index < span.first + span.count; index++)
        put(json, workload, index);
    yajl_gen_array_close(json);
}

static void put_member(yajl_gen json, const struct workload *workload, uint32_t index)
{
    put_text(json, workload_name(workload, workload->members[index]));
}

static void put_members(yajl_gen json, const struct workload *workload, const struct span *members)
{
    static const char *const keys[] = {MEMBER_KEYS};
    for (int kind = 0; kind < MEMBER_KINDS; kind++)
        if (members[kind].count > 0)
            put_entries(json, workload, keys[kind], members[kind], put_member);
}

static void put_class(yajl_gen json, const struct workload *workload, uint32_t index)
{
    const struct workload_class *class = &workload->classes[index];
    yajl_gen_map_open(json);
    put_name(json, workload, "name", class->name);
    put_name(json, workload, "superclass", class->superclass_name);
    put_flag(json, "placeholder", class->placeholder);
    put_members(json, workload, class->members);
    yajl_gen_map_close(json);
}

static void put_category(yajl_gen json, const struct workload *workload, uint32_t index)
{
    const struct workload_category *category = &workload->categories[index];
    yajl_gen_map_open(json);
    put_name(json, workload, "name", category->name);
    put_name(json, workload, "class", category->class_name);
    if (category->attach_rank != NO_RANK) {
        put_text(json, "attach_rank");
        yajl_gen_integer(json, category->attach_rank);
    }
    put_members(json, workload, category->members);
    yajl_gen_map_close(json);
}

static void put_image(yajl_gen json, const struct workload *workload, uint32_t index)
{
    const struct workload_image *image = &workload->images[index];
    yajl_gen_map_open(json);
    put_name(json, workload, "name", image->name);
    put_flag(json, "late", image->late);
    put_flag(json, "prelinked", image->prelinked);
    put_count(json, "loaded_before_send", image->loaded_before_send);
    put_entries(json, workload, "classes", image->classes, put_class);
    put_entries(json, workload, "categories", image->categories, put_category);
    if (image->selector_references.count > 0)
        put_entries(json, workload, "selector_references", image->selector_references, put_member);
    yajl_gen_map_close(json);
}

static void put_message(yajl_gen json, const struct workload *workload, uint32_t index)
{
    const struct trace_message *message = &workload->messages[index];
    yajl_gen_array_open(json);
    put_text(json, message->to_class ? "+" : "-");
    put_text(json, workload_name(workload, workload->classes[message->receiver].name));
    if (message->implementer == NO_NAME)
        yajl_gen_null(json);
    else
        put_text(json, workload_name(workload, message->implementer));
    put_text(json, workload_name(workload, message->selector));
    uint32_t category = workload_chosen_category(workload, index);
    if (category == NO_CATEGORY)
        yajl_gen_null(json);
    else if (category != UNKNOWN_CATEGORY)
        yajl_gen_integer(json, category);
    yajl_gen_array_close(json);
}

// Sites that are made up are made up again, from the seed of the run that reads the file.
static bool has_own_sites(const struct workload *workload)
{
    return workload->site_count > 0 && !workload->sites_are_made_up;
}

// Returns each send's index among the calls.
static uint32_t *put_calls(yajl_gen json, const struct workload *workload)
{
    g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(struct trace_call));
    uint32_t *indexes = calls_gather(workload, calls);
    put_text(json, "calls");
    yajl_gen_array_open(json);
    for (guint index = 0; index < calls->len; index++) {
        const struct trace_call *call = &g_array_index(calls, struct trace_call, index);
        yajl_gen_array_open(json);
        yajl_gen_integer(json, (long long)call->place);
        yajl_gen_integer(json, call->message);
        yajl_gen_array_close(json);
    }
    yajl_gen_array_close(json);
    return indexes;
}

enum {
    PACKED_BYTES = 1 << 17
};

// The file's bytes as they grow. Fresh memory costs more than encoding does, so nothing else is kept whole.
struct output {
    GString *bytes;
    size_t text_size;
    z_stream *gzip;        // NULL for plain JSON
    unsigned char *packed; // its output, emptied into `bytes` after each call
};

static void deflate_all(struct output *output, int flush)
{
    z_stream *stream = output->gzip;
    for (bool filled = true; filled;) {
        deflate(stream, flush);
        filled = stream->avail_out == 0;
        g_string_append_len(output->bytes, (char *)output->packed, PACKED_BYTES - stream->avail_out);
        stream->next_out = output->packed;
        stream->avail_out = PACKED_BYTES;
    }
}

static void write_text(void *destination, const char *text, size_t size)
{
    struct output *output = destination;
    output->text_size += size;
    if (!output->gzip) {
        g_string_append_len(output->bytes, text, (gssize)size);
        return;
    }
    output->gzip->next_in = (const unsigned char *)text;
    output->gzip->avail_in = (uInt)size;
    deflate_all(output, Z_NO_FLUSH);
}

// Writes what the generator has gathered, less its last `left_out` bytes.
static void write_gathered(struct output *output, yajl_gen json, size_t left_out)
{
    const unsigned char *text;
    size_t size;
    yajl_gen_get_buf(json, &text, &size);
    write_text(output, (const char *)text, size - left_out);
    yajl_gen_clear(json);
}

static void put_trace(yajl_gen json, const struct workload *workload, struct output *output)
{
    put_text(json, "trace");
    yajl_gen_map_open(json);
    put_flag(json, "made_up", workload->trace_is_made_up);
    put_entries(json, workload, "messages", (struct span){0, workload->message_count}, put_message);
    g_autofree uint32_t *calls = has_own_sites(workload) ? put_calls(json, workload) : NULL;
    uint64_t microseconds = workload->cpu_nanoseconds / 1000;
    put_count(json, "cpu_microseconds", microseconds <= UINT32_MAX ? microseconds : 0);
    put_count(json, "count", workload->send_count);

    // Base64 needs no escaping, so it goes straight between the quotes of an empty string.
    put_text(json, "sends");
    put_text(json, "");
    write_gathered(output, json, 1);
    // The sends are compressed already. Deflating their base64 would save a quarter, and double the time.
    if (output->gzip) {
        deflate_all(output, Z_BLOCK);
        deflateParams(output->gzip, Z_NO_COMPRESSION, Z_DEFAULT_STRATEGY);
    }
    sends_encode(calls ? calls : workload->sends, workload->send_count, write_text, output);
    write_text(output, "\"", 1);
    yajl_gen_map_close(json);
}

static unsigned version_needed(const struct workload *workload)
{
    for (uint32_t index = 0; index < workload->category_count; index++)
        if (workload->categories[index].attach_rank != NO_RANK)
            return 2;
    return has_own_sites(workload) || workload->chosen_category_count || workload->cpu_nanoseconds ? 2 : 1;
}

static void put_workload(const struct workload *workload, struct output *output)
{
    yajl_gen json = yajl_gen_alloc(NULL);
    yajl_gen_config(json, yajl_gen_beautify, !output->gzip);
    yajl_gen_config(json, yajl_gen_indent_string, " ");
    yajl_gen_map_open(json);
    put_text(json, "format");
    put_text(json, WORKLOAD_FORMAT);
    put_count(json, "version", version_needed(workload));
    put_name(json, workload, "name", workload->name);
    put_entries(json, workload, "images", (struct span){0, workload->image_count}, put_image);
    if (workload->send_count > 0)
        put_trace(json, workload, output);
    yajl_gen_map_close(json);
    write_gathered(output, json, 0);
    yajl_gen_free(json);
}

bool workload_write(const struct workload *workload, const char *path, GError **error)
{
    const int with_gzip_header = MAX_WBITS + 16;
    unsigned char packed[PACKED_BYTES];
    z_stream stream = {.next_out = packed, .avail_out = PACKED_BYTES};
    g_autoptr(GString) bytes = g_string_new(NULL);
    struct output output = {bytes, 0, g_str_has_suffix(path, ".gz") ? &stream : NULL, packed};
    if (output.gzip && deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, with_gzip_header, MAX_MEM_LEVEL,
                                    Z_DEFAULT_STRATEGY) != Z_OK)
        return failure(error, "cannot write %s: out of memory", path);
    put_workload(workload, &output);
    if (output.gzip) {
        deflate_all(&output, Z_FINISH);
        deflateEnd(&stream);
    }
    if (output.text_size > WORKLOAD_FILE_LIMIT)
        return failure(error, "cannot write %s: the workload is larger than the limit of %d MiB", path,
                       WORKLOAD_FILE_LIMIT >> 20);
    return file_write(path, bytes->str, bytes->len, error);
}
