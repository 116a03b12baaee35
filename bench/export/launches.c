#include "export/launches.h"

enum {
    SWEEP_CLASSES = 64,
    CLASS_METHOD_COUNT = 8,
    CATEGORY_METHOD_COUNT = 4
};

static const unsigned category_counts[] = {0, 64, 512, 4096};

static const struct axis merged = {.name = "merged",
                                   .title = "Categories",
                                   .choices = {{"false", "as built"}, {"true", "merged into their classes"}}};

static const struct axis categories = {
    .name = "categories", .title = "Categories", .one = "# category", .many = "# categories"};

static const struct metric metrics[] = {
    {.name = "app_launch",
     .unit = "ns",
     .title = "Launch of the app",
     .quantity = "Time per process",
     .explanation =
         "A whole process that loads every library, sends each distinct message once and exits. In "
         "the merged app, each category's methods are written in its class.",
     .axes = {&merged}},
    {.name = "category_launch",
     .unit = "ns",
     .title = "Launch with made-up categories",
     .quantity = "Time per process",
     .explanation = "A whole process with one library of 64 classes and another of categories with 4 methods "
                    "each. It sends one method of every class and category, and exits.",
     .axes = {&categories}},
    {0}};

const struct suite export_suite = {"export",
                                   "Launches of a compiled program, with a real linker, loader and runtime.",
                                   .metrics = {metrics}};

// The categories have a library of their own, so that no linker can merge them into their classes.
static struct scenario *sweep_scenario_new(unsigned count, uint64_t seed)
{
    struct scenario *scenario = scenario_new_made_up(seed);
    for (uint32_t index = 1; index <= SWEEP_CLASSES; index++) {
        scenario_add_class(scenario, (index - 1) / 4, CLASS_METHOD_COUNT);
        scenario_ask(scenario, index, scenario_methods(scenario, index).first);
    }
    scenario_add_image(scenario);
    scenario->launch_images++;
    for (unsigned index = 0; index < count; index++) {
        uint32_t host = 1 + index % SWEEP_CLASSES;
        scenario_ask(scenario, host, scenario_add_category(scenario, host, CATEGORY_METHOD_COUNT).first);
    }
    scenario_finish(scenario);
    g_array_append_vals(scenario->legs, &(struct leg){scenario->launch_images, scenario->questions->len, 0},
                        1);
    return scenario;
}

void sources_add_sweep(struct sources *sources, uint64_t seed)
{
    g_autoptr(GString) counts = g_string_new(NULL);
    for (size_t index = 0; index < G_N_ELEMENTS(category_counts); index++) {
        g_autoptr(Scenario) scenario = sweep_scenario_new(category_counts[index], seed);
        g_autoptr(Program) program = program_new(scenario);
        g_autofree char *folder = g_strdup_printf("sweep-%u", category_counts[index]);
        sources_add_program(sources, folder, program);
        g_string_append_printf(counts, " %u", category_counts[index]);
    }
    g_string_append_printf(sources->rules, "SWEEP =%s\n", counts->str);
}
