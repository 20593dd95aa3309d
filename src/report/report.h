/* The modes that print and exit. Each has a file of its own; this is what they share. */
#pragma once

#include "load/loader.h"
#include "query/host_text.h"
#include "query/runs/run_join.h"
#include "query/runs/run_looks.h"
#include "query/runs/run_table.h"
#include "report/output.h"
#include "report/request.h"

struct report {
    const struct request *request;
    struct load_options load;
    struct model model;
    struct loader *loader;
    struct grouping grouping;
    struct run_join join;
    struct comparison_basis basis;
    bool quiet_about_damage; /* the mode reports it in its own way */
    struct map warned;       /* what has been complained of already */
    struct host_news host_news;
};

/* As much as the request needs. */
enum monitoring report_monitoring(const struct request *q);
/* Runs the request's mode. */
enum exit_status report_run(const struct request *request, const struct load_options *load);

/* Loads the PATHs, with progress on a terminal, and warns of damage. False, with a message, if nothing is readable. */
bool report_load(struct report *r);
/* For --follow: waits until the model changes or a clock_steady deadline passes. Files may still be partly read. */
void report_await_change(struct report *r, double deadline);
/* Looks at every file again, and waits until all that is there has been read. */
void report_catch_up(struct report *r);

/* Says each thing once, however long the logs are followed. */
PRINTF_LIKE(2, 3) void report_warn_once(struct report *r, const char *format, ...);
/* Says once if the run will not finish before its Slurm job ends. */
void report_warn_of_time_limit(struct report *r, const struct run *run);

/* By --run and --where. */
bool report_wants_run(const struct report *r, const struct run *run);
/* The wanted runs, grouped as asked. */
void report_tabulate(struct report *r, struct run_table *out, bool fold);
/* By what differs among the runs that --run matches. */
void report_label_runs(const struct report *r, struct run_looks *looks);
/* The field that --sort names, or the run's name. False, with a message, if there is no such field. */
bool report_order(const struct report *r, struct run_field *field, bool *reversed);
/* As run_field_find, and ready to be read. FIELD_NONE, with a message that names the option, if it cannot be. */
struct run_field report_field(const struct report *r, const char *option, struct bytes key);
/* Appends the scalar tags that the filters accept, in natural order. */
void report_matching_tags(const struct report *r, name_list *out);

/* Steps through the series of a kind that the filters accept, by run and then tag. Start with a zeroed cursor. */
struct series_cursor {
    size_t run, series;
};
const struct series *report_next_series(const struct report *r, enum series_kind kind, struct series_cursor *cursor);
/* The status for a mode that printed `count` things. If that is 0, it also says that there were no `things`. */
enum exit_status report_conclude(const struct report *r, uint64_t count, const char *things);

#define AS_MODE_PROTOTYPE(id, function, ...) enum exit_status function(struct report *r);
MODES(AS_MODE_PROTOTYPE)
/* Takes the place of --scalars when runs are grouped. */
enum exit_status report_groups(struct report *r);
