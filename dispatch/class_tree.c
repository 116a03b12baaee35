// The tree of realized classes, along which changes spread. Roots are one another's siblings, and a root's
// metaclass is one of its subclasses.
#include "internal.h"

static db_class **sibling_list(db_class *cls)
{
    return cls->superclass ? &cls->superclass->state->first_subclass : &cls->runtime->first_root;
}

void db_link_class(db_class *cls)
{
    db_class **first = sibling_list(cls);
    cls->state->next_sibling = *first;
    *first = cls;
}

void db_unlink_class(db_class *cls)
{
    db_class **link = sibling_list(cls);
    while (*link != cls)
        link = &(*link)->state->next_sibling;
    *link = cls->state->next_sibling;
}

db_class *db_first_class(db_runtime *runtime, db_class *top)
{
    return top ? top : runtime->first_root;
}

static void visit_subtree(db_runtime *runtime, db_class *top, void (*visit)(db_class *cls))
{
    for (db_class *cls = db_first_class(runtime, top); cls; cls = db_next_class(cls, top)) {
        DB_OBSERVE(runtime, DB_EVENT_CLASS_VISITED, .cls = cls);
        visit(cls);
    }
}

void db_visit_affected(db_runtime *runtime, const struct db_change *change, void (*visit)(db_class *cls))
{
    if (change->kind == DB_IMPS_SET) {
        for (size_t index = 0; index < change->method_count; index++)
            if (index == 0 || change->methods[index].owner != change->methods[0].owner)
                visit_subtree(runtime, change->methods[index].owner, visit);
        return;
    }
    visit_subtree(runtime, change->cls, visit);
    if (db_changes_metaclass_too(change))
        visit_subtree(runtime, change->cls->isa, visit);
}
