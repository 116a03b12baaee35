// objc4's findMethodInSortedMethodList, on a list sorted by selector address.
#pragma once

#include <dispatchbench/strategy.h>

// Halves the window while it is longer than `linear_tail`, then scans it. Among equals, the first wins.
DB_INLINE db_method *search_sorted(db_method_list *list, db_selector selector, uint32_t linear_tail)
{
    db_method *start = list->methods;
    uint32_t length = list->count;
    while (length > linear_tail) {
        db_method *probe = start + length / 2;
        if ((db_selector)probe->name == selector) {
            while (probe > list->methods && (db_selector)probe[-1].name == selector)
                probe--;
            return probe;
        }
        if (selector > (db_selector)probe->name) {
            // Keeps this a branch. Most selectors lie off one end of a list, so it predicts well, and a
            // conditional move would make each probe wait for the last.
            __asm__ volatile("");
            start = probe + 1;
            length--;
        }
        length /= 2;
    }
    for (; length && (db_selector)start->name <= selector; length--, start++)
        if ((db_selector)start->name == selector)
            return start;
    return NULL;
}

DB_INLINE db_method *search_by_halves(db_method_list *list, db_selector selector)
{
    return search_sorted(list, selector, 0);
}

DB_INLINE db_method *search_class_by_halves(db_class *cls, db_selector selector)
{
    return db_search_lists(cls, selector, search_by_halves);
}
