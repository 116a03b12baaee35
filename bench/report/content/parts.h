// The parts of a report. Each adds its blocks to a document.
#pragma once

#include "report/content/ranking.h"

// outline.c: the whole report. `title` may be NULL.
struct document *report_compose(struct pool *pool, const GPtrArray *machines, const char *title);

// verdict.c. The headline is the replay of whole programs: one ranking for each metric, over all the
// recordings or over all the made-up traces. Stress metrics come last.
#define HEADLINE_SUITE "replay"
GPtrArray *headline_rankings(const struct machine *machine, bool made_up);
const char *headline_caption(const GPtrArray *headline);
void add_verdict_lines(struct document *document, const struct machine *machine);
void add_verdict(struct document *document, const struct machine *machine);

// share.c: dispatch as a share of each program's own time.
const char *describe_share(const struct machine *machine);
void add_share(struct document *document, const struct machine *machine);

// questions.c
void add_questions(struct document *document, const GPtrArray *machines);
void add_other_findings(struct document *document, const struct machine *machine);

// tables.c
void add_suite_tables(struct document *document, const struct machine *machine, const char *suite);
void add_variant_table(struct document *document, const struct machine *machine);
void add_allocator_table(struct document *document, const struct machine *machine);
void add_loss_table(struct document *document, const struct machine *machine);
void add_side_by_side(struct document *document, const GPtrArray *machines);
void add_case_table(struct document *document, const GPtrArray *machines);

// "0.950x to 1.79x": the ratios of the entries to the same cases under the usual allocator. "" if there are
// none.
const char *describe_allocator_effect(const GPtrArray *entries);

// charts.c. `name` ends the name of the plot's files, after the suite and the metric.
struct plot *plot_new(const struct topic *topic, enum plot_kind kind, const char *name, const char *subtitle);
void plot_add_mark(struct pool *pool, struct plot *plot, struct series series, struct mark mark);
struct plot *ranking_plot(const struct ranking *ranking);

// Entries along an axis, with a line for each value of the key `lines`. NULL if they are all at one point.
struct plot *line_plot(const GPtrArray *entries, const char *axis, const char *lines);
void add_topic_plots(struct document *document, const struct topic *topic);

// trends.c: the headline's metrics against a plug-in's macros, and every metric over a machine's runs.
void add_build_plots(struct document *document, const struct machine *machine);
void add_history_plots(struct document *document, const GPtrArray *history, bool of_headline);

// sites.c
void add_site_gains(struct document *document, const struct machine *machine);
void add_sites(struct document *document, const struct machine *machine);

// audit.c
void add_audit(struct document *document, const struct machine *machine);

// about.c
const char *describe_run(const struct machine *machine);
const char *describe_doubts(const struct machine *machine); // "" if the run can be trusted
void add_failures(struct document *document, const GPtrArray *machines);
void add_about(struct document *document, const GPtrArray *machines);

// terms.c
void add_terms(struct document *document, const GPtrArray *machines);

// exports.c
char *machines_to_csv(const GPtrArray *machines);
char *machine_to_benchmark_json(const struct machine *machine);
