// A strategy with no cache that goes wrong as $FAULT says. Apart from "load" and "check", it does so only on
// a class with many lists, so that it passes the check and some of its cases succeed. Each time, it adds its
// process's number to the file $FAULT_LOG.
#include <dispatchbench/strategy.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MANY_LISTS = 500,
    GREEDY_BYTES = 512 << 20
};

static size_t fatal_list_count;

static bool fault_is(const char *name)
{
    const char *fault = getenv("FAULT");
    return fault && strcmp(fault, name) == 0;
}

static void go_wrong(void)
{
    const char *path = getenv("FAULT_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (log) {
        fprintf(log, "%d\n", getpid());
        fclose(log);
    }
    fputs("first words\nlast words\n", stderr);
    if (fault_is("exit"))
        _exit(0);
    if (fault_is("greed")) {
        volatile char *block = malloc(GREEDY_BYTES);
        for (size_t place = 0; block && place < GREEDY_BYTES; place += 4096)
            block[place] = 1;
    }
    if (fault_is("hang") || fault_is("greed"))
        sleep(60);
    abort();
}

__attribute__((constructor)) static void on_load(void)
{
    if (fault_is("load"))
        go_wrong();
    fatal_list_count = fault_is("none") ? SIZE_MAX : fault_is("check") ? 1 : MANY_LISTS;
}

static db_method *search_list(db_method_list *list, db_selector selector)
{
    for (size_t index = 0; index < list->count; index++)
        if ((db_selector)list->methods[index].name == selector)
            return &list->methods[index];
    return NULL;
}

static db_method *search_class(db_class *cls, db_selector selector)
{
    if (db_class_lists(cls, DB_METHODS).count >= fatal_list_count)
        go_wrong();
    return db_search_lists(cls, selector, search_list);
}

// NOLINTNEXTLINE(readability-non-const-parameter): this is a db_probe
DB_INLINE bool probe(const db_class *cls, db_selector selector, db_imp *imp, size_t *probes)
{
    (void)cls, (void)selector, (void)imp, (void)probes;
    return false;
}

DB_DEFINE_ENTRY_POINTS(probe)

DB_STRATEGY(faulty) = {.name = "faulty", DB_ENTRY_POINTS(probe), .search_class = search_class};
