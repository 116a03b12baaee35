// The parts of a report. Each adds its blocks to a document.
#pragma once

#include "report/formats/document.h"
#include "report/machine.h"

// outline.c: the whole report.
struct document *report_compose(struct pool *pool, const GPtrArray *machines);

// findings.c and trends.c: the sentences that open a report.
void add_findings(struct document *document, const struct machine *machine);
void add_trends(struct document *document, const struct machine *machine);

// heat.c. A chapter is a list of topics; see machine_chapters(). Variants are replays with parameters.
enum {
    HEAT_PLAIN = 1 << 0,
    HEAT_VARIANTS = 1 << 1
};
void add_heat_map(struct document *document, const GPtrArray *chapter, unsigned parts);

// tables.c
void add_rival_table(struct document *document, const struct machine *machine);
void add_loss_tables(struct document *document, const struct machine *machine);
void add_side_by_side(struct document *document, const GPtrArray *machines);
void add_memory_table(struct document *document, const struct topic *topic);
void add_case_table(struct document *document, const struct machine *machine, const char *suite);

// cells.c. A NULL unit means a plain count, and a NULL case or a NAN shows as a dash.
struct cell number_cell(struct pool *pool, double value, const char *unit);
struct cell count_cell(struct pool *pool, const json_t *object, const char *key);
struct cell value_cell(struct pool *pool, const struct result_case *entry);
struct cell ratio_cell(struct pool *pool, struct estimate ratio);

// "2.10x", or "≈1.02x" for a difference within noise.
const char *ratio_text(struct pool *pool, struct estimate ratio);

// audit.c
void add_audit(struct document *document, const struct machine *machine);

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
