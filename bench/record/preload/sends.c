// Records sends. The usual one finds its message and its call in hash tables and stores two bytes, with no
// lock.
//
// A message's implementer is worked out from the IMP that the runtime returned, not from what the recorder
// believes the graph to be, so that it can check that graph.
#include "record/preload/recorder.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

enum {
    BUCKET_BITS = 17,
    SELECTOR_GROUP_BITS = 12,
    CHUNKS_IN_SAMPLE = 64,          // one chunk in this many is timed
    INTERRUPTED_NANOSECONDS = 50000 // a sample that takes longer was interrupted
};

struct message {
    const struct gcc_class *class;
    struct gcc_selector selector;
    const char *names;                  // of the receiver and the implementer, in the journal
    const struct gcc_method_list *list; // that holds the method
    _Atomic(void *) implementation;     // NULL if forwarded, since each forwarding may make a new one
    atomic_uint version;
    uint32_t next; // in its bucket, where a newer message hides an older one
};

struct call {
    const void *site;
    uint32_t message, next;
};

static struct call *calls; // by number, like the messages
static uint32_t call_count;
static atomic_uint call_buckets[1 << BUCKET_BITS];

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

static atomic_uint *call_bucket_of(const void *site, const struct gcc_class *class,
                                   const struct gcc_selector *selector)
{
    return &call_buckets[hash((uintptr_t)site ^ (uintptr_t) class << 20 ^ selector->id << 12, BUCKET_BITS)];
}

// The bucket does not depend on the message, so that the processor can seek both at once.
static inline uint32_t find_call(const void *site, const struct gcc_class *class,
                                 const struct gcc_selector *selector, uint32_t message)
{
    uint32_t number = *call_bucket_of(site, class, selector);
    while (number && (calls[number].site != site || calls[number].message != message))
        number = calls[number].next;
    return number;
}

// The first method with this selector and, unless it is NULL, this IMP.
static struct implementer find_method(const struct gcc_class *class, uintptr_t selector, void *implementation)
{
    for (; class; class = class->superclass)
        for (const struct gcc_method_list *list = class->methods; list; list = list->next)
            for (const struct gcc_method *method = list->methods; method < list->methods + list->count;
                 method++)
                if ((!implementation || method->implementation == implementation) && method->selector &&
                    method->selector->id == selector)
                    return (struct implementer){class->name, list};
    return (struct implementer){"", NULL};
}

struct implementer find_implementer(const struct gcc_class *class, uintptr_t selector, void *implementation)
{
    struct implementer found = find_method(class, selector, implementation);
    // After a swizzle, the runtime goes on giving subclasses the body that the method had before.
    if (!found.list)
        return find_method(class, selector, NULL);
    if (!(class->flags & GCC_METACLASS))
        return found;
    // The runtime copies a root class's instance methods into its metaclass.
    while (class->superclass)
        class = class->superclass;
    struct implementer original =
        strcmp(found.class_name, class->name) == 0 ? find_method(class, selector, implementation) : found;
    return original.list ? original : found;
}

// A selector's name needs the runtime's mutex, and a +initialize that holds it may be waiting for this very
// thread. So names are fetched only when the mutex is free, and otherwise on a later call.
static void name_selectors(void)
{
    if (named_count == message_count || runtime.try_lock(*runtime.mutex) <= 0)
        return;
    while (named_count < message_count)
        journal_add(EVENT_SELECTOR, 0, NULL, runtime.selector_name(&messages[++named_count].selector), "");
    runtime.unlock(*runtime.mutex);
}

__attribute__((destructor)) void sends_settle(void)
{
    if (!journal_begin())
        return;
    name_selectors();
    spool->process_time = clock_nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
    journal_end();
}

static uint32_t add_message(const struct gcc_class *class, const struct gcc_selector *selector,
                            struct implementer implementer)
{
    if (message_count == MESSAGE_LIMIT) {
        spool->full = true;
        return 0;
    }
    const char *names = journal_add(EVENT_MESSAGE, (class->flags & GCC_METACLASS) != 0, implementer.list,
                                    class->name, implementer.class_name);
    if (!names)
        return 0;
    struct message *message = &messages[++message_count];
    message->class = class;
    message->selector = *selector;
    message->names = names;
    message->list = implementer.list;
    message->next = *bucket_of(class, selector);
    *bucket_of(class, selector) = message_count;
    return message_count;
}

static uint32_t check_message(const struct gcc_class *class, const struct gcc_selector *selector,
                              void *implementation)
{
    struct implementer implementer = find_implementer(class, selector->id, implementation);
    uint32_t number = find_message(class, selector);
    const char *names = messages[number].names;
    // The receiver's name counts too: a new class may take the address of one that was disposed of.
    if (!number || messages[number].list != implementer.list || strcmp(names, class->name) != 0 ||
        strcmp(names + strlen(names) + 1, implementer.class_name) != 0)
        number = add_message(class, selector, implementer);
    if (number) {
        messages[number].implementation = implementer.list ? implementation : NULL;
        messages[number].version = version_of(selector);
    }
    name_selectors();
    return number;
}

static uint32_t add_call(const void *site, uint32_t message)
{
    if (call_count == CALL_LIMIT || !journal_add(EVENT_CALL, message, site, "", "")) {
        spool->full = true;
        return 0;
    }
    atomic_uint *bucket = call_bucket_of(site, messages[message].class, &messages[message].selector);
    calls[++call_count] = (struct call){site, message, *bucket};
    *bucket = call_count;
    return call_count;
}

// The message's number, or 0 if it is new or may have another answer.
static inline uint32_t find_current_message(const struct gcc_class *class,
                                            const struct gcc_selector *selector, void *implementation)
{
    uint32_t number = find_message(class, selector);
    void *known = messages[number].implementation;
    return messages[number].version != version_of(selector) || (known && known != implementation) ? 0
                                                                                                  : number;
}

__attribute__((noinline)) static uint32_t check_call(const struct gcc_class *class,
                                                     const struct gcc_selector *selector,
                                                     void *implementation, const void *site)
{
    if (!journal_begin())
        return 0;
    uint32_t message = find_current_message(class, selector, implementation);
    if (!message)
        message = check_message(class, selector, implementation);
    uint32_t number = find_call(site, class, selector, message);
    if (message && !number)
        number = add_call(site, message);
    journal_end();
    return number;
}

// The usual way of a send is too short to time as it happens. So the sends of this thread's last chunk are
// looked up once more, and that is timed.
static void time_last_chunk(void)
{
    struct {
        const struct gcc_class *class;
        struct gcc_selector selector;
        void *implementation;
        const void *site;
    } sent[CHUNK_WORDS / 2]; // the stack may be a small one
    size_t count = 0;
    for (size_t index = 0; index < CHUNK_WORDS - chunk.left && count < CHUNK_WORDS / 2; index++, count++) {
        uint32_t number = chunk.words[index];
        if (number >= TWO_WORDS)
            number = (number - TWO_WORDS) << 16 | chunk.words[++index];
        const struct call *call = &calls[number <= call_count ? number : 0];
        const struct message *message = &messages[call->message];
        sent[count] =
            (__typeof__(*sent)){message->class, message->selector, message->implementation, call->site};
    }
    uint64_t before = clock_nanoseconds(CLOCK_MONOTONIC), start = clock_nanoseconds(CLOCK_MONOTONIC);
    // In a program, lookups are too far apart to overlap. So here each waits for the one before.
    for (size_t index = 0; index < count; index++) {
        uint32_t message =
            find_current_message(sent[index].class, &sent[index].selector, sent[index].implementation);
        uint32_t number = find_call(sent[index].site, sent[index].class, &sent[index].selector, message);
        index += number >> 31; // always 0
    }
    uint64_t time = clock_nanoseconds(CLOCK_MONOTONIC) - start, clock_cost = start - before;
    if (time > clock_cost && time < INTERRUPTED_NANOSECONDS) {
        spool->sample_time += time - clock_cost;
        spool->sample_sends += count;
    }
}

// The next chunks' pages are asked for here, so that their faults count as the recorder's time.
static void take_sample(uint32_t index)
{
    if (!journal_begin())
        return;
    int saved_errno = errno;
    madvise(spool_chunk(spool, spool_size, index), CHUNKS_IN_SAMPLE * CHUNK_WORDS * sizeof(uint16_t),
            MADV_POPULATE_WRITE);
    errno = saved_errno;
    if (chunk.words)
        time_last_chunk();
    spool->process_time = clock_nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
    journal_end();
}

__attribute__((noinline)) static bool take_chunk(void)
{
    if (spool->full)
        return false;
    if (named_count != message_count)
        sends_settle();
    chunk.change_count = change_count;
    uint32_t index = spool->chunk_count++;
    if (index >= spool_chunk_limit(spool_size)) {
        spool->full = true;
        return false;
    }
    if (index % CHUNKS_IN_SAMPLE == 0 && index + CHUNKS_IN_SAMPLE <= spool_chunk_limit(spool_size))
        take_sample(index);
    chunk.words = spool_chunk(spool, spool_size, index);
    chunk.left = CHUNK_WORDS;
    return true;
}

void sends_record(const struct gcc_class *class, const struct gcc_selector *selector, void *implementation,
                  const void *site)
{
    uint32_t number = find_call(site, class, selector, find_current_message(class, selector, implementation));
    if (!number)
        number = check_call(class, selector, implementation, site);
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
    journal_add(kind, spool->chunk_count, NULL, image, "");
    change_count++;
}

bool sends_open(void)
{
    graph_version = 1; // so that a message is out of date until its version is set
    messages = mmap(NULL, (MESSAGE_LIMIT + 1) * sizeof *messages, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    calls = mmap(NULL, (CALL_LIMIT + 1) * sizeof *calls, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return messages != MAP_FAILED && calls != MAP_FAILED;
}
