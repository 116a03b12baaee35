// What the report's words mean. A page links each use of a term to its row here.
#include "report/content/parts.h"

static const char *const general_terms[][2] = {
    {"contender", "Something that is timed: a design for method dispatch, a model of Apple's objc4, a real "
                  "runtime, a plug-in or a limit."},
    {"limit", "A contender that shows the least that a metric could cost. It is not a usable design, so it "
              "never wins."},
    {"objc4 model",
     "A design that follows the published source of one version of Apple's runtime. It is not Apple's code; "
     "dispatchbench's manual compares the two. objc4-680 leaves out that version's cpuid barrier."},
    {"prelinked",
     "Selectors are registered and method lists prepared beforehand, as in Apple's shared cache. That work "
     "counts towards neither time nor memory."},
    {"stress",
     "A made-up load that is harsher than any recorded program. It is never a part of the verdict."},
    {"made-up trace",
     "The workload had no recorded sends, so they were invented. It is never a part of the verdict."},
    {"realloc-memmove", "The attach policy of objc4-680: grow the array of method lists with realloc, then "
                        "move the old lists up."},
    {"malloc-copy", "The attach policy of objc4-951: allocate a new array of the exact size, copy the lists "
                    "and free the old one."},
    {"headroom", "This project's attach policy: keep spare room at the front of the array, and double it "
                 "when there is none."},
    {"noise", "How far a time strays from round to round. A ratio is marked ≈ when its 95% interval includes "
              "1 and stays "
              "within 10% of it. It is marked ? when the interval includes 1 and is wider, so that the run "
              "cannot tell."},
    {"simulated", "Counted by Valgrind on a model of a processor, not by the real one."},
    {"agreed", "Recorded sends for which the workload chooses the method that the program really ran."},
    {"differed",
     "Recorded sends for which the workload chooses another method, or none, as when the program added "
     "methods that the workload lacks."},
    {"forwarded",
     "Recorded sends that the program passed on to another object, since no method answered them."},
    {"unanswered", "Recorded sends that no method of the workload answers."}};

static void add_term(struct pool *pool, struct table *table, GPtrArray *seen, struct cell term,
                     const char *meaning)
{
    guint known = seen->len;
    if (!*meaning || list_add_once(seen, term.text) < known)
        return;
    table_add_row(pool, table);
    table_add_cell(pool, table, term);
    table_add_text(pool, table, meaning);
}

// In a sentence, a name such as "start" or "merged" is more often the ordinary word.
static enum term use_of(const char *name, bool is_known)
{
    return is_known || strpbrk(name, "_-0123456789") ? TERM_ANYWHERE : TERM_IN_CELLS;
}

void add_terms(struct document *document, const GPtrArray *machines)
{
    struct pool *pool = document->pool;
    struct table *contenders = TABLE_NEW(pool, "Name", "Idea"),
                 *metrics = TABLE_NEW(pool, "Name", "What is measured"),
                 *others = TABLE_NEW(pool, "Word", "Meaning");
    GPtrArray *seen = pool_list(pool);
    FOR_EACH (struct machine, machine, machines)
        FOR_EACH (struct topic, topic, machine->topics) {
            add_term(pool, metrics, seen,
                     (struct cell){topic->name, topic->title, .term = use_of(topic->metric, false)},
                     topic->explanation);
            FOR_EACH (struct entry, entry, topic->entries) {
                const char *name = entry->measured->strategy;
                const json_t *facts =
                    json_object_get(json_object_get(machine->result->context, "strategies"), name);
                add_term(pool, contenders, seen,
                         (struct cell){
                             name, entry->kind == KIND_BASELINE ? "simple design" : kind_name(entry->kind),
                             .term = use_of(name, entry->kind == KIND_OURS || same(name, "floor"))},
                         text_at(facts, "summary"));
            }
        }
    for (size_t index = 0; seen->len > 0 && index < G_N_ELEMENTS(general_terms); index++)
        add_term(pool, others, seen, (struct cell){general_terms[index][0], .term = TERM_ANYWHERE},
                 general_terms[index][1]);
    document_add_table(document, "Contenders", contenders);
    document_add_table(document, "Metrics", metrics);
    document_add_table(document, "Other words", others);
}
