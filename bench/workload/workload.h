// A workload: images with their classes and categories, and a trace of sends.
//
// Everything is a flat array that refers to others by index, so a workload of a million methods is a
// handful of allocations, and can be handed to a worker process without being parsed again.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// Equal names have equal numbers, whether they name a class, a selector or anything else.
typedef uint32_t name_number;
#define NO_NAME UINT32_MAX
#define NO_CLASS UINT32_MAX
#define NO_CATEGORY UINT32_MAX
#define UNKNOWN_CATEGORY (UINT32_MAX - 1)
#define NO_RANK UINT32_MAX

// Inputs past these limits are refused.
enum {
    WORKLOAD_FILE_LIMIT = 512 << 20, // bytes, once unpacked
    WORKLOAD_NAME_LIMIT = 16384,     // bytes
    WORKLOAD_DEPTH_LIMIT = 1024,     // classes in a superclass chain
    WORKLOAD_SEND_LIMIT = 250000000
};

// A run of entries in one of the workload's arrays.
struct span {
    uint32_t first, count;
};

enum member_kind {
    INSTANCE_METHODS,
    CLASS_METHODS,
    PROTOCOLS,
    PROPERTIES,
    CLASS_PROPERTIES,
    MEMBER_KINDS
};

struct workload_class {
    name_number name;
    name_number superclass_name; // NO_NAME for a root
    uint32_t superclass;         // index in `classes`, or NO_CLASS for a root
    uint32_t image;
    bool placeholder;                  // lives in a library that was not read: its methods are unknown
    struct span members[MEMBER_KINDS]; // in `members`
};

struct workload_category {
    name_number name;
    name_number class_name;
    uint32_t class_index; // NO_CLASS if it is absent when the image loads: skipped, like a weak link
    uint32_t image;
    uint32_t attach_rank; // among those that arrive together, the lowest attaches first; see `attach_order`
    struct span members[MEMBER_KINDS];
};

struct workload_image {
    name_number name;
    struct span classes, categories; // in link order
    struct span selector_references; // in `members`
    bool late, prelinked;
    uint64_t loaded_before_send; // where a late image arrives in the trace
};

// One distinct kind of send.
struct trace_message {
    uint32_t receiver; // index in `classes`
    name_number selector;
    name_number implementer; // the class that the real runtime chose, or NO_NAME
    bool to_class;
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): each array stands beside its count
struct workload {
    name_number name;

    char *name_bytes; // every name, each ended by a zero byte
    size_t name_byte_count;
    uint32_t *name_offsets;
    uint32_t *class_of_name; // index in `classes` for each name, or NO_CLASS
    uint32_t name_count;
    name_number *name_slots; // a hash table over the names
    uint32_t name_slot_count;

    name_number *members;
    uint32_t member_count;
    struct workload_class *classes;
    uint32_t class_count;
    struct workload_category *categories;
    uint32_t category_count;
    // Every index of `categories`, first attached first. Those of the images that are not late come first,
    // and then each late image's. Within each of these groups the order is by rank, and then by index.
    uint32_t *attach_order;
    struct workload_image *images; // in load order, which is the order of +load
    uint32_t image_count;

    struct trace_message *messages; // in order of first use
    uint32_t message_count;
    uint32_t *chosen_categories; // for the first messages; read with workload_chosen_category()
    uint32_t chosen_category_count;
    uint32_t *sends; // indexes in `messages`
    size_t send_count;
    bool trace_is_made_up;

    // Read with workload_site(). Sites are numbered in order of first use, and each sends one selector.
    uint32_t *sites;     // for each send
    uint32_t site_count; // 0 if the trace has none; never 0 after workload_prepare()
    bool sites_are_made_up;
    uint64_t cpu_nanoseconds; // of the recorded program, without the recorder's; 0 if unknown

    void *mapping; // holds every array, if the workload came from workload_map()
    size_t mapping_size;
};

static inline const char *workload_name(const struct workload *workload, name_number name)
{
    return workload->name_bytes + workload->name_offsets[name];
}

// The call site that made a send.
static inline uint32_t workload_site(const struct workload *workload, size_t send)
{
    return workload->sites[send];
}

// The category whose method the real runtime chose for a message: an index in `categories`, NO_CATEGORY for
// the implementer's own method, or UNKNOWN_CATEGORY. Only recordings know, and workload_prepare() forgets.
static inline uint32_t workload_chosen_category(const struct workload *workload, uint32_t message)
{
    return message < workload->chosen_category_count ? workload->chosen_categories[message]
                                                     : UNKNOWN_CATEGORY;
}

// Whether any category attaches before one that arrives with it and is listed earlier.
bool workload_reorders_categories(const struct workload *workload);

// These return NO_NAME and NO_CLASS if there is none.
name_number workload_find_name(const struct workload *workload, const char *text);
uint32_t workload_find_class(const struct workload *workload, const char *name);

// The workloads that open by name. The list ends with a null name.
extern const struct bundled_workload {
    const char *name, *summary;
    const char *file; // NULL for a generated one
    bool recorded;    // from a real program, with its own sends
} bundled_workloads[];

// With its zero byte. Names lie in the order of their numbers.
static inline size_t workload_name_bytes(const struct workload *workload, name_number name)
{
    size_t end =
        name + 1 < workload->name_count ? workload->name_offsets[name + 1] : workload->name_byte_count;
    return end - workload->name_offsets[name];
}

// Opens a bundled workload by name, or a file. The result is valid: no duplicate class, no missing
// superclass, no cycle. `seed` shapes a generated workload.
struct workload *workload_open(const char *name_or_path, uint64_t seed, GError **error);

// Writes the workload and its trace atomically, as gzip if the path ends in ".gz".
bool workload_write(const struct workload *workload, const char *path, GError **error);

// Copies the workload into an empty file, such as a memfd, for workload_map() in another process of
// the same build. A mapped workload is read-only, needs no parsing, and outlives the descriptor.
bool workload_pack(const struct workload *workload, int descriptor, GError **error);
struct workload *workload_map(int descriptor, GError **error);

void workload_free(struct workload *workload);
typedef struct workload Workload; // g_autoptr needs a one-word type
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workload, workload_free)
