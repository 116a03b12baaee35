// Forms that lld cannot write, and damage, both made by editing the fixtures.
#include "fuzz_macho.h"
#include "macho/pointers.h"
#include "support.h"

enum {
    SYMBOL_TABLE = 0x02,
    DYNAMIC_SYMBOL_TABLE = 0x0b,
    LOADER_INFO = 0x22,
    ENCRYPTION = 0x2c,
    EXPORT_TRIE = 0x33,
    CHAINED_FIXUPS = 0x34
};

static uint64_t get(const GByteArray *file, uint64_t offset, size_t width)
{
    uint64_t value = 0;
    memcpy(&value, file->data + offset, width);
    return value;
}

static void put(GByteArray *file, uint64_t offset, size_t width, uint64_t value)
{
    memcpy(file->data + offset, &value, width);
}

static uint64_t command_offset(const GByteArray *file, uint64_t command)
{
    uint64_t offset = 32;
    while (get(file, offset, 2) != command)
        offset += get(file, offset + 4, 4);
    return offset;
}

static void open_bytes(struct macho *macho, const GByteArray *file, const char *architecture)
{
    macho_open(macho, (struct bytes){file->data, file->len},
               (struct architecture_choice){architecture, false});
    assert_null(macho->error);
}

static GByteArray *thin_fixture(const char *path, const char *architecture)
{
    g_autoptr(GByteArray) whole = fixture_bytes(path);
    struct macho macho;
    open_bytes(&macho, whole, architecture);
    macho_close(&macho);
    return g_byte_array_append(g_byte_array_new(), macho.file.start, (guint)macho.file.size);
}

static uint64_t section_offset(const GByteArray *file, const char *name)
{
    struct macho macho;
    open_bytes(&macho, file, NULL);
    const uint8_t *start = macho_at(&macho, macho_section(&macho, name).address).start;
    macho_close(&macho);
    return (uint64_t)(start - file->data);
}

// Rewrites a word of lld's format 2 in another. Every second arm64e pointer becomes a signed one.
static uint64_t in_format(uint64_t word, uint64_t format, uint64_t header, bool sign)
{
    bool bind = word >> 63;
    uint64_t target = word & 0xfffffffff, next = word >> 51 & 0xfff;
    if (format == 6)
        return bind ? word : word - header;
    uint64_t flags = next / 2 << 51 | (uint64_t)bind << 62 | (sign ? UINT64_C(0x8001beef) << 32 : 0);
    return flags | (bind || (format == 1 && !sign) ? target : target - header);
}

static void change_chain_format(GByteArray *file, uint64_t format)
{
    const uint64_t header = 0x100000000;
    uint64_t fixups = get(file, command_offset(file, CHAINED_FIXUPS) + 8, 4);
    uint64_t starts = fixups + get(file, fixups + 4, 4);
    for (uint64_t index = 0; index < get(file, starts, 4); index++) {
        uint64_t segment = starts + get(file, starts + 4 + 4 * index, 4);
        if (segment == starts)
            continue;
        assert_int_equal(get(file, segment + 6, 2), 2);
        assert_int_equal(get(file, segment + 20, 2), 1); // one page
        put(file, segment + 6, 2, format);
        uint64_t at = get(file, segment + 8, 8) + get(file, segment + 22, 2);
        for (uint64_t step = 1; step != 0; at += step) {
            uint64_t word = get(file, at, 8);
            step = 4 * (word >> 51 & 0xfff);
            put(file, at, 8, in_format(word, format, header, at / 8 % 2));
        }
    }
}

TEST(every_chain_format_reads_alike)
{
    const char *expected = IMPORTED(FIXTURE("App"));
    static const uint64_t formats[] = {1, 6, 9, 12};
    for (size_t index = 0; index < G_N_ELEMENTS(formats); index++) {
        g_autoptr(GByteArray) file = thin_fixture(FIXTURE("App"), "arm64");
        change_chain_format(file, formats[index]);
        assert_string_equal(IMPORTED(save_bytes("App", file)), expected);
    }
    g_autoptr(GByteArray) file = thin_fixture(FIXTURE("App"), "arm64");
    change_chain_format(file, 8);
    assert_refused(save_bytes("App", file), "unknown kind of chained fixups (pointer format 8)");
}

static uint64_t symbol_index(struct macho *macho, const char *symbol)
{
    uint64_t index = 0;
    while (!macho->error &&
           strcmp(macho_text(macho, macho->symbol_names, macho_number(macho, macho->symbols, 16 * index, 4)),
                  symbol) != 0)
        index++;
    return index;
}

TEST(external_relocations_read_like_binds)
{
    g_autoptr(GByteArray) original = thin_fixture(FIXTURE("Kit"), "x86_64");
    g_autoptr(GByteArray) file = thin_fixture(FIXTURE("Kit"), "x86_64");
    struct macho macho;
    struct pointers pointers;
    open_bytes(&macho, original, NULL);
    pointers_open(&pointers, &macho);
    GHashTableIter binds;
    g_hash_table_iter_init(&binds, pointers.binds);
    for (gpointer address, symbol; g_hash_table_iter_next(&binds, &address, &symbol);) {
        uint64_t entry = (GPOINTER_TO_SIZE(address) - macho.segments[1].address) |
                         (symbol_index(&macho, symbol) | 0x0e000000) << 32;
        g_byte_array_append(file, (const guint8 *)&entry, sizeof entry);
    }
    put(file, command_offset(file, DYNAMIC_SYMBOL_TABLE) + 64, 4, original->len);
    put(file, command_offset(file, DYNAMIC_SYMBOL_TABLE) + 68, 4, g_hash_table_size(pointers.binds));
    put(file, command_offset(file, LOADER_INFO) + 20, 4, 0);
    pointers_close(&pointers);
    macho_close(&macho);
    assert_string_equal(IMPORTED(save_bytes("Kit", file)), IMPORTED(FIXTURE("Kit")));
}

TEST(the_first_file_chooses_the_architecture)
{
    g_autoptr(GByteArray) file = thin_fixture(FIXTURE("App"), "x86_64");
    const char *out = scratch_path("out.json");
    assert_contains(DISPATCHBENCH("import", save_bytes("App", file), FIXTURE("Kit"), "--out", out).output,
                    "x86_64  Kit");
    assert_contains(DISPATCHBENCH("import", FIXTURE("Kit"), "--out", out).output, "arm64   Kit");
}

TEST(old_categories_have_no_class_properties)
{
    g_autoptr(GByteArray) file = thin_fixture(FIXTURE("App"), "x86_64");
    put(file, section_offset(file, "__objc_imageinfo") + 4, 4, 0);
    assert_contains(IMPORTED(save_bytes("App", file)), "<Measurable @area\n");
}

static void assert_edit_refused(const GByteArray *original, uint64_t offset, size_t width, uint64_t value,
                                const char *cause)
{
    g_autoptr(GByteArray) file = g_byte_array_append(g_byte_array_new(), original->data, original->len);
    put(file, offset, width, value);
    assert_refused(save_bytes("edited", file), cause);
}

TEST(an_encrypted_file_is_named)
{
    g_autoptr(GByteArray) file = thin_fixture(FIXTURE("App"), "arm64");
    assert_edit_refused(file, command_offset(file, ENCRYPTION) + 16, 4, 1, "encrypted");
}

TEST(damage_is_named)
{
    g_autoptr(GByteArray) file = thin_fixture(FIXTURE("Kit"), "arm64");
    uint64_t methods = section_offset(file, "__objc_methlist");
    assert_edit_refused(file, 12, 4, 1, "not a linked executable");
    assert_edit_refused(file, 16, 4, 2, "load commands stop early");
    assert_edit_refused(file, 27, 1, 0x80, "shared cache");
    assert_edit_refused(file, 36, 4, 0, "damaged: a load command is too short at offset 0x20");
    assert_edit_refused(file, command_offset(file, SYMBOL_TABLE) + 12, 4, UINT32_MAX, "the symbol table");
    assert_edit_refused(file, section_offset(file, "__objc_classlist"), 4, 0x7000000, "to address 0x7000020");
    assert_edit_refused(file, section_offset(file, "__objc_methname"), 1, 0xff, "not UTF-8");
    assert_edit_refused(file, methods, 2, 0, "entries are too small");
    assert_edit_refused(file, methods + 4, 4, UINT32_MAX, "more entries than the file could hold");
    g_byte_array_set_size(file, file->len - 1);
    assert_refused(save_bytes("cut", file), "cut short");
}

TEST(endless_binds_are_refused)
{
    g_autoptr(GByteArray) file = thin_fixture(FIXTURE("Kit"), "x86_64");
    uint64_t opcodes = get(file, command_offset(file, LOADER_INFO) + 16, 4);
    // Symbol "a", then bind 2^28 - 1 times.
    assert_edit_refused(file, opcodes, 8, 0x7fffffffc0006140, "an impossible bind");
    assert_edit_refused(file, opcodes, 1, 0xe0, "unknown opcode");
}

// The fuzzer's target aborts unless the file gives a workload or an error, and sanitizers check the rest.
TEST(random_damage_gives_a_workload_or_an_error)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    unsigned accepted = 0;
    const unsigned rounds = 4000;
    for (unsigned round = 0; round < rounds; round++) {
        g_autoptr(GByteArray) file =
            thin_fixture(round & 1 ? FIXTURE("App") : FIXTURE("Kit"), round & 2 ? "arm64" : "x86_64");
        for (int edits = 0; edits < 3;) {
            guint8 *byte = &file->data[g_rand_int_range(random, 0, (gint32)file->len)];
            if (*byte != 0) { // most of the file is padding
                *byte = (guint8)g_rand_int(random);
                edits++;
            }
        }
        accepted += imports(file->data, file->len);
    }
    assert_in_range(accepted, rounds / 10, rounds * 9 / 10);
}

TEST(exports_are_read_from_the_trie_or_else_from_the_symbol_table)
{
    const char *expected = IMPORTED(FIXTURE("Client"), FIXTURE("Model"));
    static const uint64_t tables[] = {SYMBOL_TABLE, EXPORT_TRIE};
    for (size_t index = 0; index < G_N_ELEMENTS(tables); index++) {
        g_autoptr(GByteArray) file = fixture_bytes(FIXTURE("Model"));
        put(file, command_offset(file, tables[index]) + 12, 4, 0);
        assert_string_equal(IMPORTED(FIXTURE("Client"), save_bytes("Model", file)), expected);
    }
    g_autoptr(GByteArray) file = fixture_bytes(FIXTURE("Model"));
    // No symbol and one branch, "a", which leads back to the root.
    assert_edit_refused(file, get(file, command_offset(file, EXPORT_TRIE) + 8, 4), 5, 0x610100,
                        "the table of exports has no end");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_chain_format_reads_alike),
        cmocka_unit_test(external_relocations_read_like_binds),
        cmocka_unit_test(the_first_file_chooses_the_architecture),
        cmocka_unit_test(old_categories_have_no_class_properties),
        cmocka_unit_test(an_encrypted_file_is_named),
        cmocka_unit_test(damage_is_named),
        cmocka_unit_test(endless_binds_are_refused),
        cmocka_unit_test(random_damage_gives_a_workload_or_an_error),
        cmocka_unit_test(exports_are_read_from_the_trie_or_else_from_the_symbol_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
