// Names strung together from common words, to have the length and shared beginnings of Cocoa's.
//
// The words are chosen by a counter for the suites, and at random for `app`. Changing either vocabulary
// would change the suites' exact counts or `app`'s digest, and stored results would stop comparing.
#include "workload/builder.h"
#include "workload/made_up.h"

static const char *const counted_verbs[32] = {
    "set",  "add",    "remove", "update", "load",   "make",  "draw",    "insert", "begin", "end",    "did",
    "will", "should", "can",    "has",    "is",     "copy",  "reset",   "apply",  "find",  "handle", "move",
    "show", "hide",   "select", "encode", "decode", "check", "prepare", "cancel", "send",  "_get"};
static const char *const counted_nouns[32] = {
    "View",  "Layer",  "Frame", "Bounds",  "Object", "Value",   "Index",   "Range",
    "Text",  "String", "Color", "Image",   "Window", "Event",   "Item",    "Section",
    "State", "Data",   "Path",  "Request", "Cell",   "Content", "Layout",  "Delegate",
    "Title", "Offset", "Style", "Target",  "Action", "Context", "Pending", "Attributes"};

static const char *const random_verbs[] = {"set", "_set",   "init", "_update", "is",      "should",
                                           "add", "remove", "did",  "will",    "_handle", "make",
                                           "has", "_apply", "copy", "draw"};
static const char *const random_nouns[] = {
    "View",    "Content", "Item",     "Text",    "Layout",  "Value",   "Image",   "Color",
    "Index",   "Frame",   "Title",    "Range",   "State",   "Style",   "Table",   "Cell",
    "Key",     "Data",    "Path",     "Size",    "Window",  "Scroll",  "Gesture", "Button",
    "Section", "Offset",  "Delegate", "Context", "Action",  "Bar",     "Font",    "Touch",
    "Event",   "Layer",   "Object",   "Store",   "Request", "Session", "Input",   "Transition"};

// Adds the name that `stem` and `ending` spell. Returns NO_NAME if the workload has it already.
static name_number add_if_new(struct workload *workload, GString *stem, const char *ending)
{
    size_t length = stem->len;
    uint32_t next = workload->name_count;
    name_number name = builder_name(workload, g_string_append(stem, ending)->str);
    g_string_truncate(stem, length);
    return name == next ? name : NO_NAME;
}

// Four words of 32 each make a million names, 24 bytes long on average.
name_number make_up_selector(struct workload *workload, uint32_t *counter)
{
    g_autoptr(GString) stem = g_string_sized_new(64);
    name_number name = NO_NAME;
    while (name == NO_NAME) {
        uint32_t number = (*counter)++;
        uint32_t mixed = number * 0x9e3779b1; // odd, so the low 20 bits repeat only after 2^20 names
        g_string_assign(stem, counted_verbs[mixed >> 15 & 31]);
        for (unsigned shift = 0; shift < 15; shift += 5)
            g_string_append(stem, counted_nouns[mixed >> shift & 31]);
        for (number >>= 20; number; number >>= 5)
            g_string_append(stem, counted_nouns[number & 31]);
        name = add_if_new(workload, stem, mixed >> 31 ? ":" : "");
    }
    return name;
}

name_number make_up_name(struct workload *workload, GRand *random, const char *prefix, const char *ending)
{
    g_autoptr(GString) stem = g_string_new(prefix);
    uint32_t fewest = 1 + random_below(random, 4);
    name_number name = NO_NAME;
    for (uint32_t count = 1; name == NO_NAME; count++) {
        g_string_append(stem, random_nouns[random_below(random, G_N_ELEMENTS(random_nouns))]);
        if (count >= fewest)
            name = add_if_new(workload, stem, ending);
    }
    return name;
}

name_number make_up_random_selector(struct workload *workload, GRand *random)
{
    static const char *const endings[] = {"",  "",  "",           ":",
                                          ":", ":", ":animated:", ":withOptions:completion:"};
    const char *verb = random_verbs[random_rank(random, G_N_ELEMENTS(random_verbs))];
    return make_up_name(workload, random, verb, endings[random_below(random, G_N_ELEMENTS(endings))]);
}
