// Records sends. The usual one finds its message in a hash table and stores two bytes, with no lock.
//
// A message's implementer is worked out from the IMP that the runtime returned, not from what the recorder
// believes the graph to be, so that it can check that graph.
#include "record/preload/recorder.h"

#include <string.h>
#include <sys/mman.h>

enum {
    BUCKET_BITS = 17,
    SELECTOR_GROUP_BITS = 12
};

struct message {
    const struct gcc_class *class;
    struct gcc_selector selector;
    const char *names;              // of the receiver and the implementer, in the journal
    _Atomic(void *) implementation; // NULL if forwarded, since each forwarding may make a new one
    atomic_uint version;
    uint32_t next; // in its bucket, where a newer message hides an older one
};

static struct message *messages; // by number; never moved or freed
static atomic_uint message_count, named_count;
static atomic_uint buckets[1 << BUCKET_BITS];

// A message is checked again when the sum of these has changed.
static atomic_uint graph_version, selector_versions[1 << SELECTOR_GROUP_BITS];
// A chunk is given up when the graph changes, so that every send falls on the right side of the change.
static atomic_uint change_count;

static THREAD_LOCAL struct {
    uint16_t *words;
    uint32_t left, change_count;
} chunk;

static size_t hash(uint64_t value, unsigned bits)
{
    return value * 0x9E3779B97F4A7C15 >> (64 - bits);
}

static atomic_uint *bucket_of(const struct gcc_class *class, const struct gcc_selector *selector)
{
    uint64_t id = selector->id; // two small numbers, one in each half
    return &buckets[hash((uintptr_t) class ^ id << 24, BUCKET_BITS)];
}

static unsigned version_of(const struct gcc_selector *selector)
{
    return graph_version + selector_versions[hash(selector->id, SELECTOR_GROUP_BITS)];
}

static inline uint32_t find_message(const struct gcc_class *class, const struct gcc_selector *selector)
{
    uint32_t number = *bucket_of(class, selector);
    while (number && (messages[number].class != class || messages[number].selector.id != selector->id))
        number = messages[number].next;
    return number;
}

static const char *find_implementer(const struct gcc_class *class, uintptr_t selector, void *implementation)
{
    for (; class; class = class->superclass)
        for (const struct gcc_method_list *list = class->methods; list; list = list->next)
            for (const struct gcc_method *method = list->methods; method < list->methods + list->count;
                 method++)
                if (method->implementation == implementation && method->selector->id == selector)
                    return class->name;
    return "";
}

// A selector's name needs the runtime's mutex, and a +initialize that holds it may be waiting for this very
// thread. So names are fetched only when the mutex is free, and otherwise on a later call.
static void name_selectors(void)
{
    if (named_count == message_count || runtime.try_lock(*runtime.mutex) <= 0)
        return;
    while (named_count < message_count)
        journal_add(EVENT_SELECTOR, 0, runtime.selector_name(&messages[++named_count].selector), "");
    runtime.unlock(*runtime.mutex);
}

__attribute__((destructor)) static void name_waiting_selectors(void)
{
    if (!journal_begin())
        return;
    name_selectors();
    journal_end();
}

static uint32_t add_message(const struct gcc_class *class, const struct gcc_selector *selector,
                            const char *implementer)
{
    if (message_count == MESSAGE_LIMIT) {
        spool->full = true;
        return 0;
    }
    const char *names =
        journal_add(EVENT_MESSAGE, (class->flags & GCC_METACLASS) != 0, class->name, implementer);
    if (!names)
        return 0;
    struct message *message = &messages[++message_count];
    message->class = class;
    message->selector = *selector;
    message->names = names;
    message->next = *bucket_of(class, selector);
    *bucket_of(class, selector) = message_count;
    return message_count;
}

__attribute__((noinline)) static uint32_t
check_message(const struct gcc_class *class, const struct gcc_selector *selector, void *implementation)
{
    if (!journal_begin())
        return 0;
    const char *implementer = find_implementer(class, selector->id, implementation);
    uint32_t number = find_message(class, selector);
    const char *names = messages[number].names;
    // The receiver's name counts too: a new class may take the address of one that was disposed of.
    if (!number || strcmp(names, class->name) != 0 || strcmp(names + strlen(names) + 1, implementer) != 0)
        number = add_message(class, selector, implementer);
    if (number) {
        messages[number].implementation = *implementer ? implementation : NULL;
        messages[number].version = version_of(selector);
    }
    name_selectors();
    journal_end();
    return number;
}

__attribute__((noinline)) static bool take_chunk(void)
{
    if (spool->full)
        return false;
    if (named_count != message_count)
        name_waiting_selectors();
    chunk.change_count = change_count;
    uint32_t index = spool->chunk_count++;
    if (index >= CHUNK_LIMIT) {
        spool->full = true;
        return false;
    }
    chunk.words = spool->chunks[index];
    chunk.left = CHUNK_WORDS;
    return true;
}

void sends_record(const struct gcc_class *class, const struct gcc_selector *selector, void *implementation)
{
    uint32_t number = find_message(class, selector);
    const struct message *message = &messages[number];
    void *known = message->implementation;
    if (!number || message->version != version_of(selector) || (known && known != implementation))
        number = check_message(class, selector, implementation);
    uint32_t size = number < TWO_WORDS ? 1 : 2;
    if (!number || ((chunk.left < size || chunk.change_count != change_count) && !take_chunk()))
        return;
    // Read again, because a signal handler may have sent messages meanwhile.
    atomic_signal_fence(memory_order_seq_cst);
    uint32_t left = chunk.left;
    if (left < size)
        return;
    chunk.left = left - size;
    uint16_t *words = chunk.words + CHUNK_WORDS - left;
    if (size == 2)
        *words++ = (uint16_t)(TWO_WORDS | number >> 16);
    *words = (uint16_t)number;
}

void sends_note_change(enum event_kind kind, const char *image, const struct gcc_selector *selector)
{
    if (selector)
        selector_versions[hash(selector->id, SELECTOR_GROUP_BITS)]++;
    else
        graph_version++;
    // In this order, a chunk taken in between counts as following the change, and is given up at once.
    journal_add(kind, spool->chunk_count, image, "");
    change_count++;
}

bool sends_open(void)
{
    graph_version = 1; // so that a message is out of date until its version is set
    messages = mmap(NULL, (MESSAGE_LIMIT + 1) * sizeof *messages, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return messages != MAP_FAILED;
}
