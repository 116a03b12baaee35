// Compiled as C. See models.h.
#include "app/sites.def"
#include "models.h"

static const void *selectors[SELECTOR_COUNT];
static db_imp entry;

const void **sent_selectors(void)
{
    return selectors;
}

void sites_send_through(db_imp send)
{
    entry = send;
}

// One indirect jump, like the linker's stub in front of the runtime's entry.
#ifndef __clang__
__attribute__((optimize("O2")))
#endif
__attribute__((noinline, visibility("hidden"))) uintptr_t stub(void *receiver, const void *selector)
{
    return entry(receiver, (db_selector)selector, 0);
}

#define SEND(receiver, name, index) stub(receiver, selectors[index])
#define SEND_ANY stub
#include "sites.inc"

// What a compiler makes of `return N`, for each N from 1.
#if defined(__x86_64__)
#define RETURN_NUMBER "movl $body_number, %eax\n ret\n"
#elif defined(__aarch64__)
#define RETURN_NUMBER "movz w0, #(body_number & 0xffff)\n movk w0, #(body_number >> 16), lsl #16\n ret\n"
#else
#error "Method bodies are written for x86-64 and AArch64 only"
#endif
#define QUOTED(text) #text
#define REPEAT(count) ".rept " QUOTED(count) "\n"
__asm__(".text\n .p2align 4\n model_bodies:\n .set body_number, 0\n" REPEAT(BODY_COUNT)
        ".set body_number, body_number + 1\n" RETURN_NUMBER ".p2align 4\n .endr\n");

db_imp model_body(size_t index)
{
    extern const char bodies[] __asm__("model_bodies") __attribute__((visibility("hidden")));
    return (db_imp)(uintptr_t)(bodies + 16 * index);
}
