// The parts of a report. Each adds its blocks to a document.
#pragma once

#include "report/document.h"
#include "report/machine.h"

// findings.c
void add_findings(struct document *document, const struct machine *machine);

// tables.c. A chapter is a list of topics; see machine_chapters().
void add_heat_map(struct document *document, const GPtrArray *chapter, bool with_variants);
void add_rival_table(struct document *document, const struct machine *machine);
void add_loss_tables(struct document *document, const struct machine *machine);
void add_side_by_side(struct document *document, const GPtrArray *machines);
void add_memory_table(struct document *document, const struct topic *topic);
void add_case_table(struct document *document, const struct machine *machine, const char *suite);
struct cell value_cell(struct pool *pool, const struct result_case *entry);
const char *ratio_text(struct pool *pool, struct estimate ratio);

// charts.c. These return lists of plots.
GPtrArray *topic_plots(const struct topic *topic);
GPtrArray *time_against_memory_plots(const struct machine *machine);

// about.c
void add_failures(struct document *document, const GPtrArray *machines);
void add_warnings(struct document *document, const GPtrArray *machines);
void add_about(struct document *document, const GPtrArray *machines);

// exports.c
char *machines_to_csv(const GPtrArray *machines);
char *machine_to_benchmark_json(const struct machine *machine);
