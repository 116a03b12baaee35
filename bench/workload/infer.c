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
    GPtrArray *above;                   // every class known to be further up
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
    g_free(node);
}

struct graph {
    GPtrArray *nodes; // in order of first mention
    struct node **of_name;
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
                          .above = g_ptr_array_new()};
    for (int side = 0; side < 2; side++) {
        node->methods[side] = g_hash_table_new(NULL, NULL);
        node->method_order[side] = g_array_new(FALSE, FALSE, sizeof(name_number));
    }
    g_ptr_array_add(graph->nodes, node);
    return node;
}

static struct graph graph_from(const struct workload *workload, const GArray *messages)
{
    struct graph graph = {g_ptr_array_new_with_free_func(node_free),
                          g_new0(struct node *, workload->name_count)};
    for (guint index = 0; index < messages->len; index++) {
        const struct log_message *message = &g_array_index(messages, struct log_message, index);
        struct node *receiver = node_named(&graph, message->receiver);
        struct node *implementer = node_named(&graph, message->implementer);
        if (g_hash_table_add(implementer->methods[message->to_class],
                             GUINT_TO_POINTER(message->selector + 1)))
            g_array_append_val(implementer->method_order[message->to_class], message->selector);
        // Past the depth limit the workload is refused anyway.
        if (receiver != implementer && receiver->ancestors->len <= WORKLOAD_DEPTH_LIMIT &&
            !g_ptr_array_find(receiver->ancestors, implementer, NULL)) {
            g_ptr_array_add(receiver->ancestors, implementer);
            g_ptr_array_add(receiver->above, implementer);
            g_ptr_array_add(implementer->descendants, receiver);
        }
    }
    return graph;
}

static void graph_clear(struct graph *graph)
{
    g_ptr_array_unref(graph->nodes);
    g_free(graph->of_name);
}

static void note_overrides(struct graph *graph, const GArray *messages)
{
    for (guint index = 0; index < messages->len; index++) {
        const struct log_message *message = &g_array_index(messages, struct log_message, index);
        struct node *implementer = graph->of_name[message->implementer];
        const GPtrArray *ancestors = graph->of_name[message->receiver]->ancestors;
        for (guint place = 0; place < ancestors->len; place++) {
            struct node *other = ancestors->pdata[place];
            if (other != implementer && implementer->above->len <= WORKLOAD_DEPTH_LIMIT &&
                g_hash_table_contains(other->methods[message->to_class],
                                      GUINT_TO_POINTER(message->selector + 1)) &&
                !g_ptr_array_find(implementer->above, other, NULL))
                g_ptr_array_add(implementer->above, other);
        }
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

// Key-value observing gives an observed object a subclass made at run time, named for its own class.
uint32_t infer_observer_classes(struct workload *workload, const GArray *messages)
{
    static const char prefix[] = "NSKVONotifying_";
    struct graph graph = graph_from(workload, messages);
    uint32_t count = 0;
    for (guint index = 0; index < graph.nodes->len; index++) {
        const struct node *node = graph.nodes->pdata[index];
        const char *name = workload_name(workload, node->name);
        if (workload->class_of_name[node->name] != NO_CLASS || !g_str_has_prefix(name, prefix))
            continue;
        uint32_t observed = workload_find_class(workload, name + strlen(prefix));
        if (observed == NO_CLASS)
            continue;
        if (count++ == 0)
            builder_image(workload, builder_name(workload, "classes made at run time"))->late = true;
        add_class(workload, node, workload->classes[observed].name);
    }
    graph_clear(&graph);
    return count;
}
