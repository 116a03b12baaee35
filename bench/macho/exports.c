// The loader reads the export trie, so stripping leaves it whole even when it empties the symbol table. Files
// from before Mac OS X 10.6 have only the table.
#include "macho/exports.h"

enum {
    SYMBOL_EXTERNAL_IN_SECTION = 0x0f,
    EXPORT_KIND_BITS = 0x03, // 0 for an offset in this image
    EXPORT_IS_ANOTHER_IMAGES = 0x08
};

// A branch of the trie that is still to be followed.
struct edge {
    uint64_t node;
    size_t prefix_length;
    const char *text;
};

static void read_symbol_table(struct macho *macho, GHashTable *exports)
{
    for (uint64_t index = 0; index < macho->symbols.size / MACHO_SYMBOL_SIZE && !macho->error; index++) {
        uint64_t at = index * MACHO_SYMBOL_SIZE;
        if (macho_number(macho, macho->symbols, at + 4, 1) == SYMBOL_EXTERNAL_IN_SECTION)
            g_hash_table_insert(exports, (gpointer)macho_symbol_name(macho, index),
                                GSIZE_TO_POINTER(macho_number(macho, macho->symbols, at + 8, 8)));
    }
}

// The address of the symbol that ends at a node, or 0. Leaves `at` on the node's count of branches.
static uint64_t read_terminal(struct macho *macho, uint64_t *at)
{
    uint64_t size = macho_packed_number(macho, macho->export_trie, at), inside = 0;
    struct bytes terminal = macho_part(macho, macho->export_trie, *at, size, "an exported symbol");
    *at += size;
    if (size == 0 ||
        macho_packed_number(macho, terminal, &inside) & (EXPORT_KIND_BITS | EXPORT_IS_ANOTHER_IMAGES))
        return 0;
    return macho->header_address + macho_packed_number(macho, terminal, &inside);
}

static void read_trie(struct macho *macho, GHashTable *exports, GStringChunk *names)
{
    struct bytes trie = macho->export_trie;
    g_autoptr(GString) name = g_string_new(NULL);
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(struct edge));
    g_array_append_vals(edges, &(struct edge){.text = ""}, 1);
    uint64_t edges_left = trie.size; // each takes some bytes, unless branches loop or join
    while (edges->len > 0 && !macho->error) {
        struct edge edge = g_array_index(edges, struct edge, edges->len - 1);
        g_array_set_size(edges, edges->len - 1);
        g_string_append(g_string_truncate(name, edge.prefix_length), edge.text);
        uint64_t at = edge.node, address = read_terminal(macho, &at);
        uint64_t count = macho_number(macho, trie, at++, 1), kept = address ? name->len : 0;
        if (count > edges_left || kept > macho->text_allowance) {
            macho_damaged(macho, "the table of exports has no end, at byte", edge.node);
            return;
        }
        edges_left -= count;
        macho->text_allowance -= kept;
        if (address)
            g_hash_table_insert(exports, g_string_chunk_insert(names, name->str), GSIZE_TO_POINTER(address));
        for (; count > 0; count--) {
            struct edge next = {.prefix_length = name->len, .text = macho_text(macho, trie, at)};
            at += strlen(next.text) + 1;
            next.node = macho_packed_number(macho, trie, &at);
            g_array_append_val(edges, next);
        }
    }
}

void read_exports(struct macho *macho, GHashTable *exports, GStringChunk *names)
{
    if (macho->export_trie.size > 0)
        read_trie(macho, exports, names);
    else
        read_symbol_table(macho, exports);
}
