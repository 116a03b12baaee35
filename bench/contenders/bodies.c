#include "contenders/bodies.h"

#include "contenders/layout.h"
#include "support/error.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>

enum {
    BODY_BYTES = 16,
    MOST_UNUSED = 4096 // bodies before the first, by which a layout moves the rest
};

#if defined(__x86_64__)
#define TRAP 0xcc // int3

// mov eax, number; ret
static void write_return(char *body, uint32_t number)
{
    body[0] = (char)0xb8;
    memcpy(body + 1, &number, sizeof number);
    body[5] = (char)0xc3;
}
#elif defined(__aarch64__)
#define TRAP 0 // udf

// movz x0, low half; movk x0, high half, lsl 16; ret
static void write_return(char *body, uint32_t number)
{
    const uint32_t code[] = {0xd2800000 | (number & 0xffff) << 5, 0xf2a00000 | (number >> 16) << 5,
                             0xd65f03c0};
    memcpy(body, code, sizeof code);
}
#else
#error "Method bodies are written for x86-64 and AArch64 only"
#endif

struct bodies {
    char *mapping, *first;
    size_t count, size;
};

static bool seal(const struct bodies *bodies)
{
    __builtin___clear_cache(bodies->mapping, bodies->mapping + bodies->size);
    return mprotect(bodies->mapping, bodies->size, PROT_READ | PROT_EXEC) == 0;
}

// At least one unused body comes first: Clang's function sanitizer reads the bytes before a function.
struct bodies *bodies_new(size_t count, GError **error)
{
    size_t unused = 1 + layout_number("bodies", MOST_UNUSED), size = (unused + count) * BODY_BYTES;
    char *mapping =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (mapping == MAP_FAILED) {
        failure(error, "cannot map %zu method bodies: %s", count, g_strerror(errno));
        return NULL;
    }
    struct bodies *bodies = g_new(struct bodies, 1);
    *bodies = (struct bodies){mapping, mapping + unused * BODY_BYTES, count, size};
    memset(mapping, TRAP, size);
    for (size_t index = 0; index < count; index++)
        write_return(bodies->first + index * BODY_BYTES, (uint32_t)index + 1);
    if (!seal(bodies)) {
        failure(error, "cannot make method bodies executable: %s", g_strerror(errno));
        g_clear_pointer(&bodies, bodies_free);
    }
    return bodies;
}

void body_imitate(struct bodies *bodies, size_t index, size_t other)
{
    bool writable = mprotect(bodies->mapping, bodies->size, PROT_READ | PROT_WRITE) == 0;
    if (writable)
        memmove(bodies->first + index * BODY_BYTES, bodies->first + other * BODY_BYTES, BODY_BYTES);
    if (!writable || !seal(bodies))
        g_error("cannot rewrite a method body: %s", g_strerror(errno));
}

void bodies_free(struct bodies *bodies)
{
    if (bodies)
        munmap(bodies->mapping, bodies->size);
    g_free(bodies);
}

db_imp body_at(const struct bodies *bodies, size_t index)
{
    g_assert(index < bodies->count);
    return (db_imp)(uintptr_t)(bodies->first + index * BODY_BYTES);
}

size_t body_index(const struct bodies *bodies, db_imp body)
{
    size_t offset = (uintptr_t)body - (uintptr_t)bodies->first;
    return offset % BODY_BYTES == 0 && offset / BODY_BYTES < bodies->count ? offset / BODY_BYTES : NO_BODY;
}
