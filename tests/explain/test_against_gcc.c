// Random hierarchies, late images, added methods and exchanges: every strategy answers as GCC's libobjc does.
#include "contenders/stage.h"
#include "harness/steps/made_up_steps.h"
#include "harness/steps/script.h"
#include "support/program.h"
#include "workload/builder.h"

enum {
    SEEDS = 24,
    STEPS = 1500
};

// GCC's runtime loses some of its own blocks.
const char *__lsan_default_suppressions(void) // NOLINT(bugprone-reserved-identifier)
{
    return "leak:libobjc.so";
}

static name_number class_side_name(struct workload *workload, const char *selector)
{
    g_autofree char *name = g_strconcat("+", selector, NULL);
    return builder_name(workload, name);
}

static void rename_class_methods(struct workload *workload, struct span list)
{
    for (uint32_t member = list.first; member < list.first + list.count; member++)
        workload->members[member] =
            class_side_name(workload, workload_name(workload, workload->members[member]));
}

// GCC copies a root's instance methods into its metaclass, where they go stale, and Apple does not. So class
// messages get selectors of their own. The first image then refers to every selector that a step names.
static void separate_sides(struct workload *workload, char **steps, uint32_t *references)
{
    for (uint32_t index = 0; index < workload->class_count; index++)
        rename_class_methods(workload, workload->classes[index].members[CLASS_METHODS]);
    for (uint32_t index = 0; index < workload->category_count; index++)
        rename_class_methods(workload, workload->categories[index].members[CLASS_METHODS]);
    g_autoptr(Script) script = script_new(workload, (const char *const *)steps, NULL);
    assert_non_null(script);
    for (size_t index = 0; index < STEPS; index++) {
        const struct target *target = script->steps[index].targets;
        if (!target->selector)
            continue;
        builder_member(workload, &workload->images[0].selector_references,
                       target->class_side ? class_side_name(workload, target->selector)
                                          : builder_name(workload, target->selector));
        references[index] = workload->member_count - 1;
    }
    assert_true(builder_finish(workload, "test", NULL));
}

// After an exchange GCC updates only the classes that own the methods, and Apple their subclasses too. So
// this finds only a method of the target's own that overrides none, in a class that has no subclass.
static void *exchangeable(struct stage *stage, const struct target *target, uint32_t reference)
{
    const struct workload *workload = stage->workload;
    for (uint32_t index = 0; index < workload->class_count; index++)
        if (workload->classes[index].superclass == target->class_index)
            return NULL;
    const struct stage_operations *operations = stage->operations;
    uint32_t superclass = workload->classes[target->class_index].superclass;
    if (superclass != NO_CLASS &&
        operations->find_method(stage, operations->bind(stage, superclass, target->class_side, reference)))
        return NULL;
    return operations->find_method(
        stage, operations->bind(stage, target->class_index, target->class_side, reference));
}

static bool exchange(struct stage *stage, const struct step *const steps[2], const uint32_t *references)
{
    void *methods[2];
    for (size_t index = 0; index < 2; index++)
        methods[index] = exchangeable(stage, steps[index]->targets, references[steps[index]->index]);
    if (!methods[0] || !methods[1] || methods[0] == methods[1])
        return false;
    stage->operations->exchange(stage, methods[0], methods[1]);
    return true;
}

// Records one word for each step: the body that a send reached, or whether a method could be added. Few
// methods are exchangeable, so a send to one is followed by an exchange with the last such. Returns how many
// were made.
static size_t play(struct stage *stage, const struct script *script, const uint32_t *references,
                   uintptr_t *answers)
{
    const struct stage_operations *operations = stage->operations;
    const struct step *partner = NULL;
    size_t exchanges = 0;
    uint32_t loaded = 0;
    assert_true(operations->load(stage, loaded++, 1));
    for (size_t index = 0; index < STEPS; index++) {
        const struct step *step = &script->steps[index];
        const struct target *target = step->targets;
        answers[index] = step->kind == STEP_LOAD && operations->load(stage, loaded++, 1);
        if (!target->selector)
            continue;
        struct call call =
            operations->bind(stage, target->class_index, target->class_side, references[index]);
        if (step->kind != STEP_SEND) {
            answers[index] = operations->add_method(stage, call, script_step_body(script, step));
            continue;
        }
        answers[index] = (uintptr_t)stage->lookup(call.receiver, call.selector);
        if (exchangeable(stage, target, references[index])) {
            exchanges += partner && exchange(stage, (const struct step *[]){partner, step}, references);
            partner = step;
        }
    }
    operations->destroy(stage);
    return exchanges;
}

TEST(every_strategy_answers_as_gcc_does)
{
    size_t answered = 0, exchanged = 0;
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(Workload) workload = random_workload(random, 4u << seed % 6);
        g_auto(GStrv) steps = random_steps(random, workload, STEPS);
        uint32_t references[STEPS];
        separate_sides(workload, steps, references);
        g_autoptr(Script) script = script_new(workload, (const char *const *)steps, NULL);
        assert_non_null(script);

        uintptr_t expected[STEPS], answers[STEPS];
        struct stage *gcc = real_runtime_stage_new("libobjc.so.4", workload, script->bodies, NULL);
        assert_non_null(gcc);
        exchanged += play(gcc, script, references, expected);
        for (const db_strategy *const *each = db_strategies; *each; each++) {
            struct strategy_choice choice = {.strategy = *each, .policy = (db_policy)(seed % 4)};
            play(strategy_stage_new(choice, workload, script->bodies), script, references, answers);
            for (size_t index = 0; index < STEPS; index++)
                if (answers[index] != expected[index])
                    fail_msg("seed %u, step %zu, '%s': %s differs from GCC", seed, index, steps[index],
                             (*each)->name);
        }
        for (size_t index = 0; index < STEPS; index++)
            answered += script_has_body(script, (db_imp)expected[index]);
    }
    assert_in_range(answered, SEEDS * STEPS / 3, SEEDS * STEPS);
    assert_in_range(exchanged, 200, SEEDS * STEPS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_strategy_answers_as_gcc_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
