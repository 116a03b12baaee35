// Works out classes from a message log.
//
// A line shows that its implementer has the method, and is the receiver or one of its ancestors. If a
// second ancestor has that method too, the line also shows that the second is further up. Classes are
// put in one order that respects these facts, and the hierarchy is that order's elimination tree, in which
// every implementer is an ancestor of its receivers.
#include "workload/builder.h"
#include "workload/log.h"

struct node {
    name_number name, superclass;
    GHashTable *methods[2]; // by side: a set of selectors, plus one
    GArray *method_order[2];
    GPtrArray *ancestors, *descendants; // as the lines show them directly
    GPtrArray *above;                   // every class known to be further up, starting with `ancestors`
    GHashTable *places_above;           // node -> its index in `above`, plus one
    guint visited_above;
    bool visited, placed;
    struct node *top; // a shortcut towards the root of its tree so far
};

static void node_free(void *pointer)
{
    struct node *node = pointer;
    for (int side = 0; side < 2; side++) {
        g_hash_table_unref(node->methods[side]);
        g_array_unref(node->method_order[side]);
    }
    g_ptr_array_unref(node->ancestors);
    g_ptr_array_unref(node->descendants);
    g_ptr_array_unref(node->above);
    g_hash_table_unref(node->places_above);
    g_free(node);
}

// One of the classes that have a method.
struct owner {
    struct node *node;
    guint next;  // in `owners`; 0 ends the list
    guint count; // from this one to the end
};

struct graph {
    GPtrArray *nodes; // in order of first mention
    struct node **of_name;
    GArray *owners;
    guint *first_owner; // for each selector and side
};

static struct node *node_named(struct graph *graph, name_number name)
{
    if (graph->of_name[name])
        return graph->of_name[name];
    struct node *node = graph->of_name[name] = g_new(struct node, 1);
    *node = (struct node){.name = name,
                          .superclass = NO_NAME,
                          .ancestors = g_ptr_array_new(),
                          .descendants = g_ptr_array_new(),
                          .above = g_ptr_array_new(),
                          .places_above = g_hash_table_new(NULL, NULL)};
    for (int side = 0; side < 2; side++) {
        node->methods[side] = g_hash_table_new(NULL, NULL);
        node->method_order[side] = g_array_new(FALSE, FALSE, sizeof(name_number));
    }
    g_ptr_array_add(graph->nodes, node);
    return node;
}

// Whether that is news. Past the depth limit the workload is refused anyway.
static bool note_above(struct node *node, struct node *other)
{
    if (other == node || node->above->len > WORKLOAD_DEPTH_LIMIT ||
        g_hash_table_contains(node->places_above, other))
        return false;
    g_ptr_array_add(node->above, other);
    g_hash_table_insert(node->places_above, other, GUINT_TO_POINTER(node->above->len));
    return true;
}

static guint *first_owner(const struct graph *graph, const struct log_message *message)
{
    return &graph->first_owner[2 * (size_t)message->selector + message->to_class];
}

static void note_method(struct graph *graph, struct node *implementer, const struct log_message *message)
{
    if (!g_hash_table_add(implementer->methods[message->to_class], GUINT_TO_POINTER(message->selector + 1)))
        return;
    g_array_append_val(implementer->method_order[message->to_class], message->selector);
    guint *first = first_owner(graph, message);
    struct owner owner = {implementer, *first, g_array_index(graph->owners, struct owner, *first).count + 1};
    *first = graph->owners->len;
    g_array_append_val(graph->owners, owner);
}

static struct graph graph_from(const struct workload *workload, const GArray *messages)
{
    struct graph graph = {g_ptr_array_new_with_free_func(node_free),
                          g_new0(struct node *, workload->name_count),
                          g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct owner)), 1),
                          g_new0(guint, 2 * (size_t)workload->name_count)};
    for (guint index = 0; index < messages->len; index++) {
        const struct log_message *message = &g_array_index(messages, struct log_message, index);
        struct node *receiver = node_named(&graph, message->receiver);
        struct node *implementer = node_named(&graph, message->implementer);
        note_method(&graph, implementer, message);
        if (note_above(receiver, implementer)) {
            g_ptr_array_add(receiver->ancestors, implementer);
            g_ptr_array_add(implementer->descendants, receiver);
        }
    }
    return graph;
}

static void graph_clear(struct graph *graph)
{
    g_ptr_array_unref(graph->nodes);
    g_free(graph->of_name);
    g_array_unref(graph->owners);
    g_free(graph->first_owner);
}

static int compare_places(gconstpointer left, gconstpointer right)
{
    return (int)*(const guint *)left - (int)*(const guint *)right;
}

// The places of the receiver's ancestors that have the method, in order. Walks the shorter of the two lists.
static void find_owning_ancestors(const struct graph *graph, const struct log_message *message,
                                  GArray *places)
{
    const struct node *receiver = graph->of_name[message->receiver];
    const struct owner *owners = (const struct owner *)graph->owners->data;
    const struct owner *owner = &owners[*first_owner(graph, message)];
    g_array_set_size(places, 0);
    if (owner->count < receiver->ancestors->len) {
        for (; owner != owners; owner = &owners[owner->next]) {
            guint place = GPOINTER_TO_UINT(g_hash_table_lookup(receiver->places_above, owner->node)) - 1;
            if (place < receiver->ancestors->len)
                g_array_append_val(places, place);
        }
        g_array_sort(places, compare_places);
        return;
    }
    for (guint place = 0; place < receiver->ancestors->len; place++) {
        const struct node *ancestor = receiver->ancestors->pdata[place];
        if (g_hash_table_contains(ancestor->methods[message->to_class],
                                  GUINT_TO_POINTER(message->selector + 1)))
            g_array_append_val(places, place);
    }
}

static void note_overrides(struct graph *graph, const GArray *messages)
{
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint index = 0; index < messages->len; index++) {
        const struct log_message *message = &g_array_index(messages, struct log_message, index);
        const GPtrArray *ancestors = graph->of_name[message->receiver]->ancestors;
        find_owning_ancestors(graph, message, places);
        for (guint at = 0; at < places->len; at++)
            note_above(graph->of_name[message->implementer],
                       ancestors->pdata[g_array_index(places, guint, at)]);
    }
}

static int most_inherited_first(const void *left, const void *right)
{
    const struct node *first = *(struct node *const *)left, *second = *(struct node *const *)right;
    return (int)second->descendants->len - (int)first->descendants->len;
}

// Each class comes after those above it, unless the facts contradict each other.
static GPtrArray *order_from_the_top(struct graph *graph)
{
    g_ptr_array_sort(graph->nodes, most_inherited_first);
    GPtrArray *order = g_ptr_array_new();
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    for (guint index = 0; index < graph->nodes->len; index++) {
        struct node *next = graph->nodes->pdata[index];
        do {
            if (next && !next->visited) {
                next->visited = true;
                g_ptr_array_add(path, next);
            }
            if (path->len == 0)
                break;
            struct node *node = path->pdata[path->len - 1];
            next = node->visited_above < node->above->len ? node->above->pdata[node->visited_above++] : NULL;
            if (!next)
                g_ptr_array_add(order, g_ptr_array_remove_index(path, path->len - 1));
        } while (path->len > 0);
    }
    return order;
}

// Makes `ancestor` the superclass of the root of the tree that `node` is in.
static void hang_under(struct node *node, struct node *ancestor)
{
    while (node != ancestor) {
        struct node *top = node->top;
        node->top = ancestor;
        if (!top) {
            node->superclass = ancestor->name;
            return;
        }
        node = top;
    }
}

static void add_class(struct workload *workload, const struct node *node, name_number superclass)
{
    struct workload_class *class = builder_class(workload, node->name, superclass);
    for (int side = 0; side < 2; side++)
        for (guint index = 0; index < node->method_order[side]->len; index++)
            builder_member(workload, &class->members[side ? CLASS_METHODS : INSTANCE_METHODS],
                           g_array_index(node->method_order[side], name_number, index));
}

void infer_all_classes(struct workload *workload, const GArray *messages)
{
    struct graph graph = graph_from(workload, messages);
    note_overrides(&graph, messages);
    g_autoptr(GPtrArray) order = order_from_the_top(&graph);
    for (guint index = order->len; index-- > 0;) {
        struct node *node = order->pdata[index];
        node->placed = true;
        for (guint place = 0; place < node->descendants->len; place++) {
            struct node *descendant = node->descendants->pdata[place];
            if (descendant->placed)
                hang_under(descendant, node);
        }
    }

    // A class that never inherited a method is most likely under the main root as well.
    const struct node *root = order->pdata[0];
    builder_image(workload, workload->name);
    for (guint index = 0; index < order->len; index++) {
        const struct node *node = order->pdata[index];
        add_class(workload, node,
                  node == root || node->superclass != NO_NAME ? node->superclass : root->name);
    }
    graph_clear(&graph);
}

uint32_t infer_observer_classes(struct workload *workload, const GArray *messages)
{
    struct graph graph = graph_from(workload, messages);
    uint32_t count = 0;
    for (guint index = 0; index < graph.nodes->len; index++) {
        const struct node *node = graph.nodes->pdata[index];
        const char *name = workload_name(workload, node->name);
        name += strspn(name, "."); // as some systems name that of a Swift class
        if (workload->class_of_name[node->name] != NO_CLASS || !g_str_has_prefix(name, OBSERVER_PREFIX))
            continue;
        uint32_t observed = find_logged_class(workload, name + strlen(OBSERVER_PREFIX));
        if (observed == NO_CLASS)
            continue;
        if (count++ == 0)
            builder_image(workload, builder_name(workload, "classes made at run time"))->late = true;
        add_class(workload, node, workload->classes[observed].name);
    }
    graph_clear(&graph);
    return count;
}
