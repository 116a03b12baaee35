#include "sites/code.h"

#include "sites/instructions.h"
#include "sites/nearby_memory.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LEAD_BYTES = 64,        // unused, since Clang's function sanitizer reads the bytes before a function
    MOST_PIECE_BYTES = 256, // of a site's code, or of what the sites share
    GAP_STEP = 4
};

// One mapping holds the code, the addresses that it jumps through, and the caches, each on pages of its own.
struct site_code {
    enum form form;
    char *mapping;
    size_t size;
    char **targets; // of each site, and then of the stub
    char *caches;
    struct site_code_counts counts;
};

static struct site_code *running; // for count_miss()

static db_imp count_miss(db_object *receiver, void *site)
{
    running->counts.misses++;
    return running->form == FORM_CACHED      ? db_site_miss(receiver, site)
           : running->form == FORM_VERSIONED ? db_versioned_site_miss(receiver, site)
                                             : db_hashed_site_miss(receiver, site);
}

static const struct {
    size_t bytes;
    void (*miss)(void);
} caches[FORM_KNOWN + 1] = {
    [FORM_CACHED] = {sizeof(db_site), (void (*)(void))db_site_miss},
    [FORM_VERSIONED] = {sizeof(db_versioned_site), (void (*)(void))db_versioned_site_miss},
    [FORM_HASHED] = {sizeof(db_hashed_site), (void (*)(void))db_hashed_site_miss}};
_Static_assert(offsetof(db_site, last) + offsetof(db_versioned_site, last) + offsetof(db_hashed_site, slots) +
                       offsetof(struct db_site_entry, cls) ==
                   0,
               "site code reads these at the start of their structures");

// The one function that the sites call directly. FORM_KNOWN calls none, and lies where the others would.
static char *callee(const struct site_plan *plan)
{
    if (plan->form == FORM_KNOWN)
        return (char *)(uintptr_t)db_site_miss;
    if (form_has_cache(plan->form))
        return (char *)(plan->counts_misses ? (uintptr_t)count_miss : (uintptr_t)caches[plan->form].miss);
    return (char *)(plan->send ? (uintptr_t)plan->send : (uintptr_t)plan->lookup);
}

// What a site's code refers to.
struct links {
    const char *callee, *leave, *miss, *cache;
    char *const *targets;
};

static void emit_lookup_call(struct cursor *code, const char *lookup)
{
    emit_call(code, lookup);
    emit_take_method(code);
    emit_load_arguments(code);
}

// The hit paths of <dispatchbench/sites.h>.
static void emit_probe(struct cursor *code, enum form form, const struct links *links)
{
    emit_branch_if_nil(code, links->miss);
    emit_load_class(code);
    (form == FORM_HASHED ? emit_load_hashed_entry : emit_load_entry)(code, links->cache);
    emit_branch_if_other_class(code, links->miss);
    if (form == FORM_VERSIONED)
        emit_branch_if_outdated(code, links->miss);
    emit_load_method(code);
}

// Returns where the method is called, which is where a miss comes back to.
static const char *emit_send(struct cursor *code, const struct site_plan *plan, const struct links *links)
{
    emit_load_arguments(code);
    if (form_has_cache(plan->form))
        emit_probe(code, plan->form, links);
    else if (plan->form != FORM_KNOWN && !plan->send)
        emit_lookup_call(code, links->callee);
    const char *call = code->at;
    if (plan->form == FORM_KNOWN)
        emit_call_register(code, SELECTOR);
    else if (form_has_cache(plan->form) || !plan->send)
        emit_call_register(code, METHOD);
    else
        emit_call(code, links->callee);
    return call;
}

// Offsets in a site's code, which depend only on the form and the number of successors.
struct shape {
    size_t miss, end;
};

static struct shape emit_site(char *start, const struct site_plan *plan, const struct site *site,
                              const struct links *links)
{
    struct cursor code = {start};
    const char *call = emit_send(&code, plan, links);
    emit_add_result(&code);
    emit_advance_or_branch(&code, links->leave);
    emit_load_site(&code);
    for (const uint32_t *next = site->successors; next < site->successors + site->successor_count; next++)
        emit_branch_if_site(&code, *next, links->targets[*next]);
    emit_jump_by_site(&code, links->targets);

    const char *miss = code.at;
    if (form_has_cache(plan->form)) {
        emit_address(&code, SELECTOR, links->cache);
        emit_lookup_call(&code, links->callee);
        emit_jump(&code, call);
    }
    return (struct shape){(size_t)(miss - start), (size_t)(code.at - start)};
}

static void measure_shapes(const struct site_plan *plan, struct shape *shapes)
{
    char scratch[MOST_PIECE_BYTES];
    struct links links = {scratch, scratch, scratch, scratch, &(char *){scratch}};
    for (uint32_t count = 0; count <= SITE_SUCCESSORS; count++)
        shapes[count] = emit_site(scratch, plan, &(struct site){.successor_count = count}, &links);
}

// The function's two ends, and the stub.
static struct links emit_shared(struct site_code *self, const struct site_plan *plan)
{
    struct cursor code = {self->mapping + LEAD_BYTES};
    struct links links = {.callee = callee(plan), .targets = self->targets};
    emit_enter(&code);
    emit_load_site(&code);
    emit_jump_by_site(&code, self->targets);
    links.leave = code.at;
    emit_leave(&code);
    if (plan->form == FORM_STUB) {
        self->targets[plan->site_count] = callee(plan);
        links.callee = code.at;
        emit_jump_through(&code, &self->targets[plan->site_count]);
    }
    self->counts.code_bytes = (size_t)(code.at - self->mapping) - LEAD_BYTES;
    return links;
}

// Returns the offset of the code's end. Until there is a mapping, it only measures.
static size_t place_sites(const struct site_code *self, const struct site_plan *plan,
                          const struct shape *shapes)
{
    size_t offset = LEAD_BYTES + MOST_PIECE_BYTES;
    for (const struct placement *each = plan->placements; each < plan->placements + plan->site_count;
         each++) {
        offset += each->gap - each->gap % GAP_STEP;
        if (self->mapping)
            self->targets[each->site] = self->mapping + offset;
        offset += shapes[plan->sites[each->site].successor_count].end;
    }
    return offset;
}

static void *cache_of(const struct site_code *self, uint32_t site)
{
    return self->caches + site * caches[self->form].bytes;
}

static void emit_all(struct site_code *self, const struct site_plan *plan, const struct shape *shapes)
{
    place_sites(self, plan, shapes);
    struct links links = emit_shared(self, plan);
    for (uint32_t index = 0; index < plan->site_count; index++) {
        const struct site *site = &plan->sites[index];
        links.miss = self->targets[index] + shapes[site->successor_count].miss;
        links.cache = cache_of(self, index);
        self->counts.code_bytes += emit_site(self->targets[index], plan, site, &links).end;
    }
}

static size_t whole_pages(size_t bytes)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    return (bytes + page - 1) / page * page;
}

struct site_code *site_code_new(const struct site_plan *plan)
{
    struct site_code *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    struct shape shapes[SITE_SUCCESSORS + 1];
    measure_shapes(plan, shapes);
    self->form = plan->form;
    self->counts.cache_bytes = plan->site_count * caches[plan->form].bytes;
    size_t code_bytes = whole_pages(place_sites(self, plan, shapes));
    size_t target_bytes = whole_pages(((size_t)plan->site_count + 1) * sizeof *self->targets);
    self->size = code_bytes + target_bytes + whole_pages(self->counts.cache_bytes);
    self->mapping = map_nearby(callee(plan), self->size, instruction_reach);
    if (self->mapping) {
        self->targets = (char **)(void *)(self->mapping + code_bytes);
        self->caches = self->mapping + code_bytes + target_bytes;
        emit_all(self, plan, shapes);
        __builtin___clear_cache(self->mapping, self->mapping + code_bytes);
        if (mprotect(self->mapping, code_bytes, PROT_READ | PROT_EXEC) == 0)
            return self;
    }
    site_code_free(self);
    return NULL;
}

void site_code_free(struct site_code *code)
{
    if (code && code->mapping)
        munmap(code->mapping, code->size);
    free(code);
}

void site_code_bind(struct site_code *code, uint32_t site, db_selector selector)
{
    if (code->form == FORM_CACHED)
        db_site_init(cache_of(code, site), selector);
    else if (code->form == FORM_VERSIONED)
        db_versioned_site_init(cache_of(code, site), selector);
    else if (code->form == FORM_HASHED)
        db_hashed_site_init(cache_of(code, site), selector);
}

uintptr_t site_code_run(struct site_code *code, struct site_stream stream, const void *calls)
{
    if (stream.count == 0)
        return 0;
    running = code;
    site_function *function = (site_function *)(uintptr_t)(code->mapping + LEAD_BYTES);
    return function(stream.sites + stream.count, stream.messages + stream.count, -(ptrdiff_t)stream.count,
                    calls, (const void *)&db_site_version);
}

struct site_code_counts site_code_counts(const struct site_code *code)
{
    return code->counts;
}
