// What a real runtime can do. docs/runtimes.md lists the faults that the known ones have.
#include "contenders/contender.h"
#include "workload/builder.h"

#include <dlfcn.h>

// A root with one method and a subclass, and then a category that overrides the method.
static struct workload *overriding_program(void)
{
    struct workload *program = builder_new("abilities");
    name_number root = builder_name(program, "TriedRoot"), run = builder_name(program, "run");
    builder_member(program, &builder_image(program, builder_name(program, "First"))->selector_references,
                   run);
    builder_member(program, &builder_class(program, root, NO_NAME)->members[INSTANCE_METHODS], run);
    builder_class(program, builder_name(program, "TriedSubclass"), root);
    builder_image(program, builder_name(program, "Second"));
    builder_member(
        program,
        &builder_category(program, builder_name(program, "Override"), root)->members[INSTANCE_METHODS], run);
    builder_finish(program, "abilities", NULL);
    return program;
}

// Whether both classes and their instances all reach the body.
static bool all_reach(struct stage *stage, db_imp body)
{
    bool reached = true;
    for (uint32_t side = 0; side < 4; side++) {
        struct call call = stage->operations->bind(stage, side / 2, side % 2,
                                                   stage->workload->images[0].selector_references.first);
        reached &= stage->lookup(call.receiver, call.selector) == body;
    }
    return reached;
}

static bool overrides(struct stage *stage, const struct bodies *bodies)
{
    const struct workload *program = stage->workload;
    return stage->operations->load(stage, 0, 1) &&
           all_reach(stage, body_at(bodies, program->classes[0].members[INSTANCE_METHODS].first)) &&
           stage->operations->load(stage, 1, 1) &&
           all_reach(stage, body_at(bodies, program->categories[0].members[INSTANCE_METHODS].first));
}

// Some faults show only in large programs or by chance, so their runtimes are known by symbols of their own.
static unsigned known_to_lack(const char *library)
{
    void *handle = dlopen(library, RTLD_NOW | RTLD_NOLOAD);
    if (dlsym(handle, "__objc_uninstalled_dtable")) // GCC's
        return CAN_REACH_SUBCLASSES | CAN_ATTACH_BESIDE_SENDERS;
    return dlsym(handle, "objc_setForwardHandler") ? CAN_ATTACH_BESIDE_SENDERS : 0; // ObjFW's
}

unsigned real_runtime_abilities(const char *library, GError **error)
{
    g_autoptr(Workload) program = overriding_program();
    g_autoptr(Bodies) bodies = bodies_new(program->member_count, error);
    struct stage *stage = bodies ? real_runtime_stage_new(library, program, bodies, error) : NULL;
    if (!stage)
        return 0;
    const struct stage_operations *operations = stage->operations;
    unsigned abilities = CAN_ANSWER | CAN_CACHE | CAN_LOAD;
    abilities |= overrides(stage, bodies) ? CAN_OVERRIDE : 0;
    abilities |= operations->add_method ? CAN_ADD_METHOD : 0;
    abilities |= operations->replace_method ? CAN_REPLACE_METHOD : 0;
    abilities |= operations->find_method && operations->exchange ? CAN_EXCHANGE : 0;
    abilities |= operations->associate ? CAN_ASSOCIATE : 0;
    abilities |= (CAN_REACH_SUBCLASSES | CAN_ATTACH_BESIDE_SENDERS) & ~known_to_lack(library);
    operations->destroy(stage);
    return abilities;
}
