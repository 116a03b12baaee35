#include "common.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

void *allocate(size_t count, size_t size)
{
    void *block = calloc(count + 1, size);
    if (!block)
        fail("out of memory");
    return block;
}

char *format_text(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        fail("out of memory");
    return text;
}

// On macOS, CLOCK_MONOTONIC counts only whole microseconds.
double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC_RAW, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

void write_json_string(FILE *file, const char *text)
{
    fputc('"', file);
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++)
        fprintf(file, *byte < ' ' || *byte == '"' || *byte == '\\' ? "\\u%04x" : "%c", *byte);
    fputc('"', file);
}

static char *temporary_name(const char *stem)
{
    return format_text("build/%s-%ld.json", stem, (long)getpid());
}

FILE *output_begin(const char *stem)
{
    FILE *file = fopen(temporary_name(stem), "w");
    if (!file)
        fail("cannot write %s: %s", temporary_name(stem), strerror(errno));
    return file;
}

void output_finish(FILE *file, const char *stem)
{
    char *path = format_text("%s.json", stem), *earlier = path;
    for (unsigned number = 1; access(earlier, F_OK) == 0; number++)
        earlier = format_text("%s-earlier-%u.json", stem, number);
    if (ferror(file) || fclose(file) != 0 || (earlier != path && rename(path, earlier) != 0) ||
        rename(temporary_name(stem), path) != 0)
        fail("cannot write %s: %s", path, strerror(errno));
    printf("Wrote %s%s%s\n", path, earlier == path ? "" : ", and kept the last one as ",
           earlier == path ? "" : earlier);
}
