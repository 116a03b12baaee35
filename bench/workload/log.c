// Streams a message log. Millions of lines are a few thousand distinct ones, so each is parsed once.
#include "workload/log.h"

#include "support/error.h"
#include "workload/builder.h"
#include "workload/resolver.h"

#include <errno.h>
#include <zlib.h>

enum {
    BUFFER_SIZE = 1 << 18, // also the longest line
    DISTINCT_LINE_LIMIT = 4000000,
    DISTINCT_BYTE_LIMIT = 512 << 20
};

struct log {
    struct workload *workload;
    struct preparation *preparation;
    struct workload *lines; // only its table of names is used: name N + 1 is the line of message N
    GArray *messages;
    uint64_t line_number;
};

static void skip_line(struct log *log, const char *line)
{
    struct preparation *preparation = log->preparation;
    if (preparation->skipped_lines++ > 0)
        return;
    preparation->first_skipped_line = log->line_number;
    g_strlcpy(preparation->first_skipped_text, line, sizeof preparation->first_skipped_text);
}

static bool is_blank(char character)
{
    return character == ' ' || character == '\t' || character == '\r';
}

static bool could_be_name(const char *text, size_t length)
{
    bool starts_well = g_ascii_isalpha(*text) || strchr("_$.:", *text) || (unsigned char)*text >= 0x80;
    return starts_well && length <= WORKLOAD_NAME_LIMIT && g_utf8_validate_len(text, length, NULL);
}

// Whether a selector that nothing else names is the start of one that something does.
static bool looks_cut(const struct workload *workload, const char *selector)
{
    if (workload_find_name(workload, selector) != NO_NAME)
        return false;
    for (name_number name = 0; name < workload->name_count; name++)
        if (g_str_has_prefix(workload_name(workload, name), selector))
            return true;
    return false;
}

static char *swift_runtime_name(const char *name)
{
    const char *dot = strchr(name, '.');
    if (!dot || dot == name || !dot[1] || strchr(dot + 1, '.') || g_str_has_prefix(name, OBSERVER_PREFIX))
        return NULL;
    if (g_str_has_prefix(name, "Swift."))
        return g_strdup_printf("_TtCs%zu%s", strlen(dot + 1), dot + 1);
    int length = (int)(dot - name);
    return g_strdup_printf("_TtC%d%.*s%zu%s", length, length, name, strlen(dot + 1), dot + 1);
}

uint32_t find_logged_class(const struct workload *workload, const char *name)
{
    uint32_t class = workload_find_class(workload, name);
    g_autofree char *runtime_name = class == NO_CLASS ? swift_runtime_name(name) : NULL;
    return runtime_name ? workload_find_class(workload, runtime_name) : class;
}

// One Swift class appears under both of its names, one for each side.
static name_number class_name(struct workload *workload, const char *text, size_t length)
{
    g_autofree char *name = g_strndup(text, length);
    uint32_t class = find_logged_class(workload, name);
    if (class != NO_CLASS)
        return workload->classes[class].name;
    g_autofree char *runtime_name = swift_runtime_name(name);
    return builder_name(workload, runtime_name ? runtime_name : name);
}

static bool parse_line(struct workload *workload, const char *line, bool may_be_cut,
                       struct log_message *message)
{
    if ((line[0] != '+' && line[0] != '-') || !is_blank(line[1]))
        return false;
    const char *fields[3], *at = line + 1;
    size_t lengths[3];
    for (size_t index = 0; index < 3; index++) {
        fields[index] = at + strspn(at, " \t");
        lengths[index] = strcspn(fields[index], " \t");
        at = fields[index] + lengths[index];
        if (lengths[index] == 0 || !could_be_name(fields[index], lengths[index]))
            return false;
    }
    if (*at || (may_be_cut && looks_cut(workload, fields[2])))
        return false;
    message->to_class = line[0] == '+';
    message->receiver = class_name(workload, fields[0], lengths[0]);
    message->implementer = class_name(workload, fields[1], lengths[1]);
    message->selector = builder_name_bytes(workload, fields[2], lengths[2]);
    return true;
}

static void read_line(struct log *log, char *line, char *end, bool may_be_cut)
{
    log->line_number++;
    if (end - line >= 3 && memcmp(line, "\xEF\xBB\xBF", 3) == 0)
        line += 3;
    // Mail and web pages turn spaces into no-break spaces.
    for (char *at = line; (at = memchr(at, '\xC2', (size_t)(end - at))); at++)
        if (at + 1 < end && at[1] == '\xA0')
            at[0] = at[1] = ' ';
    while (line < end && is_blank(*line))
        line++;
    while (line < end && is_blank(end[-1]))
        end--;
    if (line == end)
        return;
    *end = '\0';

    bool whole = line + strlen(line) == end;
    name_number seen = whole ? workload_find_name(log->lines, line) : NO_NAME;
    if (seen == NO_NAME) {
        struct log_message message;
        if (!whole || !parse_line(log->workload, line, may_be_cut, &message)) {
            skip_line(log, line);
            return;
        }
        g_array_append_val(log->messages, message);
        seen = builder_name(log->lines, line);
    }
    builder_send(log->workload, seen - 1);
}

static bool within_limits(const struct log *log, const char *path, GError **error)
{
    if (log->workload->send_count > WORKLOAD_SEND_LIMIT)
        return bad_input(error, "%s: more than the limit of %d sends", path, WORKLOAD_SEND_LIMIT);
    if (log->messages->len > DISTINCT_LINE_LIMIT || log->lines->name_byte_count > DISTINCT_BYTE_LIMIT)
        return bad_input(error, "%s: its distinct lines pass the limit of %d lines or %d MiB", path,
                         DISTINCT_LINE_LIMIT, DISTINCT_BYTE_LIMIT >> 20);
    return true;
}

static bool read_lines(struct log *log, gzFile file, const char *path, GError **error)
{
    g_autofree char *buffer = g_malloc(BUFFER_SIZE + 1);
    size_t held = 0;
    for (int count; (count = gzread(file, buffer + held, (unsigned)(BUFFER_SIZE - held))) > 0;) {
        char *line = buffer, *end = buffer + held + count;
        if (log->line_number == 0 && count >= 2 &&
            (memcmp(buffer, "\xFF\xFE", 2) == 0 || memcmp(buffer, "\xFE\xFF", 2) == 0))
            return bad_input(error, "%s: saved as UTF-16; save it as UTF-8", path);
        char ending = memchr(line, '\n', (size_t)(end - line)) ? '\n' : '\r';
        for (char *stop; (stop = memchr(line, ending, (size_t)(end - line))); line = stop + 1)
            read_line(log, line, stop, false);
        held = (size_t)(end - line);
        if (held == BUFFER_SIZE)
            return bad_input(error,
                             "%s:%" G_GUINT64_FORMAT ": not a message log: the line is longer than %d KiB",
                             path, log->line_number + 1, BUFFER_SIZE >> 10);
        memmove(buffer, line, held);
        if (!within_limits(log, path, error))
            return false;
    }
    int code;
    const char *message = gzerror(file, &code); // starts with the path
    if (code != Z_OK)
        return bad_input(error, "%s", message);
    read_line(log, buffer, buffer + held, true);
    return log->workload->send_count > 0 ||
           bad_input(error, "%s: holds no sends; a message log has lines such as '- NSView NSObject init'",
                     path);
}

static bool is_answered_by_implementer(const struct resolver *resolver, struct trace_message message,
                                       bool by_instance_method)
{
    const struct definition *found = resolver_find(resolver, message, ALL_IMAGES);
    return found && resolver->workload->classes[found->class_index].name == message.implementer &&
           !(by_instance_method && found->class_method);
}

static void link_messages(struct workload *workload, const GArray *messages)
{
    g_autoptr(Resolver) resolver = resolver_new(workload);
    for (guint index = 0; index < messages->len; index++) {
        const struct log_message *logged = &g_array_index(messages, struct log_message, index);
        struct trace_message message = {.receiver = workload->class_of_name[logged->receiver],
                                        .selector = logged->selector,
                                        .implementer = logged->implementer,
                                        .to_class = logged->to_class};
        // Apple's sign is the method's, so a class that gets its root's instance method shows '-'.
        // That can be told only where an instance would have got some other method.
        if (!message.to_class && message.receiver != NO_CLASS &&
            !is_answered_by_implementer(resolver, message, false)) {
            message.to_class = true;
            message.to_class = is_answered_by_implementer(resolver, message, true);
        }
        builder_message(workload, message);
    }
}

static void forget_trace(struct workload *workload)
{
    // Places in the workload's own trace mean nothing in another.
    for (uint32_t index = 0; workload->send_count > 0 && index < workload->image_count; index++)
        workload->images[index].loaded_before_send = 0;
    workload->send_count = 0;
    workload->message_count = 0;
    workload->trace_is_made_up = false;
}

bool log_read(struct workload *workload, const char *path, struct preparation *preparation, GError **error)
{
    gzFile file = gzopen(path, "rbe");
    if (!file)
        return bad_input(error, "%s: %s", path, g_strerror(errno));
    gzbuffer(file, BUFFER_SIZE / 4);
    forget_trace(workload);
    g_autoptr(Workload) lines = builder_new("");
    g_autoptr(GArray) messages = g_array_new(FALSE, FALSE, sizeof(struct log_message));
    struct log log = {.workload = workload, .preparation = preparation, .lines = lines, .messages = messages};
    bool read = read_lines(&log, file, path, error);
    gzclose(file);
    if (!read)
        return false;

    if (preparation->built_from_log)
        infer_all_classes(workload, messages);
    else
        preparation->observer_classes = infer_observer_classes(workload, messages);
    if (!builder_finish(workload, path, error))
        return false;
    link_messages(workload, messages);
    return true;
}
