#include "contenders/bodies.h"

#include "support/error.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>

enum {
    BODY_BYTES = 16
};

#if defined(__x86_64__)
// xor eax, eax; ret; then int3 as padding.
static const uint8_t return_zero[BODY_BYTES] = {0x31, 0xc0, 0xc3, 0xcc, 0xcc, 0xcc, 0xcc, 0xcc,
                                                0xcc, 0xcc, 0xcc, 0xcc, 0xcc, 0xcc, 0xcc, 0xcc};

// mov eax, number; ret
static void write_return(char *body, uint32_t number)
{
    body[0] = (char)0xb8;
    memcpy(body + 1, &number, sizeof number);
    body[5] = (char)0xc3;
}
#elif defined(__aarch64__)
// mov x0, #0; ret; then udf as padding.
static const uint32_t return_zero[BODY_BYTES / 4] = {0xd2800000, 0xd65f03c0};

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
    char *mapping;
    size_t count;
};

// One unused body comes first: Clang's function sanitizer reads the bytes before a function.
static size_t offset_of(size_t index)
{
    return (index + 1) * BODY_BYTES;
}

static struct bodies *map_bodies(size_t count, bool numbered, GError **error)
{
    size_t size = offset_of(count);
    char *mapping =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (mapping == MAP_FAILED) {
        failure(error, "cannot map %zu method bodies: %s", count, g_strerror(errno));
        return NULL;
    }
    struct bodies *bodies = g_new(struct bodies, 1);
    *bodies = (struct bodies){mapping, count};
    for (size_t offset = 0; offset < size; offset += BODY_BYTES)
        memcpy(mapping + offset, return_zero, BODY_BYTES);
    for (size_t index = 0; numbered && index < count; index++)
        write_return(mapping + offset_of(index), (uint32_t)index + 1);
    __builtin___clear_cache(mapping, mapping + size);
    if (mprotect(mapping, size, PROT_READ | PROT_EXEC) != 0) {
        failure(error, "cannot make method bodies executable: %s", g_strerror(errno));
        g_clear_pointer(&bodies, bodies_free);
    }
    return bodies;
}

struct bodies *bodies_new(size_t count, GError **error)
{
    return map_bodies(count, false, error);
}

struct bodies *numbered_bodies_new(size_t count, GError **error)
{
    return map_bodies(count, true, error);
}

void bodies_free(struct bodies *bodies)
{
    if (bodies)
        munmap(bodies->mapping, offset_of(bodies->count));
    g_free(bodies);
}

db_imp body_at(const struct bodies *bodies, size_t index)
{
    g_assert(index < bodies->count);
    return (db_imp)(uintptr_t)(bodies->mapping + offset_of(index));
}

size_t body_index(const struct bodies *bodies, db_imp body)
{
    size_t offset = (uintptr_t)body - (uintptr_t)(bodies->mapping + offset_of(0));
    return offset % BODY_BYTES == 0 && offset / BODY_BYTES < bodies->count ? offset / BODY_BYTES : NO_BODY;
}
