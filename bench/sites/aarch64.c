// x19 counts up to 0, x20 holds the calls, x21 the sum, x22 and x23 the ends of the messages and the sites,
// and x24 the address of the version. x16 and x17 are scratch.
#include "sites/instructions.h"

#ifdef __aarch64__

#include <dispatchbench/sites.h>
#include <string.h>

const size_t instruction_reach = (128 << 20) - 4;

static const uint32_t numbers[] = {[RECEIVER] = 0, [SELECTOR] = 1, [CLASS] = 9, [ENTRY] = 10, [METHOD] = 11};

enum condition {
    EQUAL,
    NOT_EQUAL
};

enum {
    SCRATCH = 16,
    OTHER_SCRATCH = 17,
    VERSION = 24,
    CONDITIONAL_REACH = 1 << 20
};

static void put(struct cursor *code, uint32_t instruction)
{
    memcpy(code->at, &instruction, sizeof instruction);
    code->at += sizeof instruction;
}

// In instructions, cut to a field of so many bits.
static uint32_t distance(const struct cursor *code, const char *target, unsigned bits)
{
    return (uint32_t)(((uintptr_t)target - (uintptr_t)code->at) >> 2) & ((1U << bits) - 1);
}

static void branch_nearby(struct cursor *code, enum condition condition, const char *target)
{
    put(code, 0x54000000 | distance(code, target, 19) << 5 | condition); // b.condition
}

static void branch_if_equal(struct cursor *code, const char *target)
{
    if ((uintptr_t)target - (uintptr_t)code->at + CONDITIONAL_REACH < 2 * (uintptr_t)CONDITIONAL_REACH) {
        branch_nearby(code, EQUAL, target);
        put(code, 0xd503201f); // nop
    } else {
        branch_nearby(code, NOT_EQUAL, code->at + 8);
        emit_jump(code, target);
    }
}

static void add(struct cursor *code, uint32_t to, uint32_t from, uint32_t amount)
{
    put(code, 0x91000000 | amount << 10 | from << 5 | to);
}

static void load_address(struct cursor *code, uint32_t to, const void *address)
{
    uint32_t pages = (uint32_t)(((uintptr_t)address >> 12) - ((uintptr_t)code->at >> 12));
    put(code, 0x90000000 | (pages & 3) << 29 | (pages >> 2 & 0x7ffff) << 5 | to); // adrp
    add(code, to, to, (uintptr_t)address & 0xfff);
}

static void load_number(struct cursor *code, uint32_t to, uint32_t number)
{
    put(code, 0x52800000 | (number & 0xffff) << 5 | to); // movz
    put(code, 0x72a00000 | (number >> 16) << 5 | to);    // movk, lsl 16
}

static void load_acquiring(struct cursor *code, uint32_t to, uint32_t address)
{
    put(code, 0xc8dffc00 | address << 5 | to); // ldar
}

static void branch_if_different(struct cursor *code, uint32_t one, uint32_t other, const char *nearby)
{
    put(code, 0xeb00001f | other << 16 | one << 5); // cmp
    branch_nearby(code, NOT_EQUAL, nearby);
}

void emit_enter(struct cursor *code)
{
    put(code, 0xa9bc7bfd); // stp x29, x30, [sp, -64]!
    put(code, 0x910003fd); // mov x29, sp
    put(code, 0xa90153f3); // stp x19, x20, [sp, 16]
    put(code, 0xa9025bf5); // stp x21, x22, [sp, 32]
    put(code, 0xa90363f7); // stp x23, x24, [sp, 48]
    put(code, 0xaa0003f7); // mov x23, x0
    put(code, 0xaa0103f6); // mov x22, x1
    put(code, 0xaa0203f3); // mov x19, x2
    put(code, 0xaa0303f4); // mov x20, x3
    put(code, 0xaa0403f8); // mov x24, x4
    put(code, 0xd2800015); // mov x21, 0
}

void emit_leave(struct cursor *code)
{
    put(code, 0xaa1503e0); // mov x0, x21
    put(code, 0xa94153f3); // ldp x19, x20, [sp, 16]
    put(code, 0xa9425bf5); // ldp x21, x22, [sp, 32]
    put(code, 0xa94363f7); // ldp x23, x24, [sp, 48]
    put(code, 0xa8c47bfd); // ldp x29, x30, [sp], 64
    put(code, 0xd65f03c0); // ret
}

void emit_load_arguments(struct cursor *code)
{
    put(code, 0xb8737ac1); // ldr w1, [x22, x19, lsl 2]
    put(code, 0x8b011281); // add x1, x20, x1, lsl 4
    put(code, 0xa9400420); // ldp x0, x1, [x1]
}

void emit_add_result(struct cursor *code)
{
    put(code, 0x8b0002b5); // add x21, x21, x0
}

void emit_advance_or_branch(struct cursor *code, const char *at_end)
{
    put(code, 0xb1000673); // adds x19, x19, 1
    branch_if_equal(code, at_end);
}

void emit_load_site(struct cursor *code)
{
    put(code, 0xb8737ae0); // ldr w0, [x23, x19, lsl 2]
}

void emit_branch_if_site(struct cursor *code, uint32_t site, const char *target)
{
    load_number(code, SCRATCH, site);
    put(code, 0x6b10001f); // cmp w0, w16
    branch_if_equal(code, target);
}

void emit_jump_by_site(struct cursor *code, char *const *table)
{
    load_address(code, SCRATCH, table);
    put(code, 0xf8607a10); // ldr x16, [x16, x0, lsl 3]
    put(code, 0xd61f0200); // br x16
}

void emit_call(struct cursor *code, const char *target)
{
    put(code, 0x94000000 | distance(code, target, 26)); // bl
}

void emit_call_register(struct cursor *code, enum place target)
{
    put(code, 0xd63f0000 | numbers[target] << 5); // blr
}

void emit_take_method(struct cursor *code)
{
    put(code, 0xaa0003e0 | numbers[METHOD]); // mov from x0
}

void emit_jump_through(struct cursor *code, const void *pointer)
{
    load_address(code, SCRATCH, pointer);
    put(code, 0xf9400210); // ldr x16, [x16]
    put(code, 0xd61f0200); // br x16
}

void emit_address(struct cursor *code, enum place to, const void *address)
{
    load_address(code, numbers[to], address);
}

void emit_load_class(struct cursor *code)
{
    put(code, 0xf9400000 | numbers[CLASS]); // ldr from [x0]
}

void emit_load_entry(struct cursor *code, const void *slot)
{
    load_address(code, SCRATCH, slot);
    load_acquiring(code, numbers[ENTRY], SCRATCH);
}

void emit_load_hashed_entry(struct cursor *code, const void *slots)
{
    load_number(code, OTHER_SCRATCH, DB_SITE_HASH_FACTOR);
    put(code, 0x1b007e31 | numbers[CLASS] << 16);           // mul w17, w17, class
    put(code, 0x53007e31 | (32 - DB_SITE_SLOT_BITS) << 16); // lsr w17, w17
    load_address(code, SCRATCH, slots);
    put(code, 0x8b110e10); // add x16, x16, x17, lsl 3
    load_acquiring(code, numbers[ENTRY], SCRATCH);
}

void emit_load_method(struct cursor *code)
{
    add(code, SCRATCH, numbers[ENTRY], offsetof(struct db_site_entry, imp));
    load_acquiring(code, numbers[METHOD], SCRATCH);
}

void emit_branch_if_nil(struct cursor *code, const char *nearby)
{
    put(code, 0xb4000000 | distance(code, nearby, 19) << 5); // cbz x0
}

void emit_branch_if_other_class(struct cursor *code, const char *nearby)
{
    load_acquiring(code, SCRATCH, numbers[ENTRY]);
    branch_if_different(code, SCRATCH, numbers[CLASS], nearby);
}

void emit_branch_if_outdated(struct cursor *code, const char *nearby)
{
    load_acquiring(code, OTHER_SCRATCH, VERSION);
    add(code, SCRATCH, numbers[ENTRY], offsetof(struct db_versioned_entry, version));
    load_acquiring(code, SCRATCH, SCRATCH);
    branch_if_different(code, SCRATCH, OTHER_SCRATCH, nearby);
}

void emit_jump(struct cursor *code, const char *nearby)
{
    put(code, 0x14000000 | distance(code, nearby, 26)); // b
}

#endif
