// binary: each list is sorted by selector once, in place, and searched by halves. With no cache, nothing can
// go stale. It shows what sorting alone buys over `linear`.
#include "no_cache.h"
#include "sorted_search.h"

static db_imp search_chain(db_class *cls, db_selector selector)
{
    return db_search_chain(cls, selector, NULL, search_class_by_halves);
}

DB_STRATEGY(binary) = {
    .name = "binary",
    .summary = "searches sorted lists by halves, with no cache",
    DB_ENTRY_POINTS(always_miss),
    .prepare_list = db_unique_and_sort_list,
    .search_class = search_class_by_halves,
    .search_chain = search_chain,
};
