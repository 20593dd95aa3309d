/* mlflow.db holds many runs. Its tables only grow, unless runs are purged, so each read takes the rows after the last.
 *
 * The row of any run can change, and a survey of thousands is too slow to make for each point. So between surveys, a
 * brief read looks only at the runs that are new or have been logging. */
#include "base/alloc.h"
#include "base/clock.h"
#include "format/mlflow/mlflow.h"
#include "format/mlflow/sqlite_reader.h"

#include <float.h>
#include <math.h>

#define NEXT_ROWS "WHERE rowid > ?1 AND rowid <= ?2 ORDER BY rowid LIMIT ?3"

enum { RUNS_SURVEYED_A_SECOND = 2000, FEW_RUNS = 200 };

/* The state is this, followed by a known_run for each run. */
struct reached {
    int64_t metric_row, param_row, run_row;
    int64_t modified_ns;
    double survey_due; /* clock_steady time */
};

struct known_run {
    const struct name *id, *title;
    int64_t row;
    enum run_outcome outcome;
    bool is_deleted, is_logging;
};

struct run_reading {
    struct known_run known;
    size_t position; /* in the state; SIZE_MAX if it is new */
    double start_time, ended_at;
    bool is_news;
    uint64_t records;
    struct batch_builder builder;
};

struct reading {
    struct bytes state;
    bool is_brief, needs_survey;
    struct reached reached, ends;
    VEC(struct run_reading *) runs;
    struct map runs_by_id;
};

static struct reached reached_in(struct bytes state)
{
    struct reached reached;
    log_state_head(state, &reached, sizeof reached);
    return reached;
}

static struct known_run known_at(struct bytes state, size_t position)
{
    struct known_run known;
    memcpy(&known, state.data + position, sizeof known);
    return known;
}

enum match mlflow_match_database(struct file_head *head)
{
    enum { SCHEMA_BYTES = 1 << 20 };
    static const char column[] = "run_uuid";
    const struct bytes start = source_read(
        head->source, 0, bytes_starts(source_read(head->source, 0, 16), "SQLite format 3") ? SCHEMA_BYTES : 0);
    return bytes_has(start, column) ? MATCH_BINARY : MATCH_NONE;
}

static void take_ends(void *context, const struct sqlite_cell *row)
{
    ((struct reading *)context)->ends = (struct reached){row[1].integer, row[2].integer};
}

static const struct sqlite_query ends_query = {
    {"SELECT 1, (SELECT max(rowid) FROM metrics), (SELECT max(rowid) FROM params)"}, "iii", take_ends};

static void take_run(void *context, const struct sqlite_cell *row)
{
    enum { ID = 1, NAME, STATUS, STAGE, START, END };
    struct reading *const r = context;
    const struct name *const status = row[STATUS].text;
    struct run_reading *const run = xcalloc(1, sizeof *run);
    run->known = (struct known_run){row[ID].text,
                                    row[NAME].text->len ? row[NAME].text : NULL,
                                    row[0].integer,
                                    name_is(status, "FINISHED")                              ? OUTCOME_DONE
                                    : name_is(status, "FAILED") || name_is(status, "KILLED") ? OUTCOME_FAILED
                                                                                             : OUTCOME_RUNNING,
                                    name_is(row[STAGE].text, "deleted"),
                                    .is_logging = r->state.len > 0};
    run->position = SIZE_MAX;
    run->ended_at = fmax(mlflow_time(row[END].real), 0);
    run->start_time = mlflow_time(row[START].real);
    run->is_news = true;
    VEC_PUSH(&r->runs, run);
    map_put(&r->runs_by_id, map_key(run->known.id), run);
}

#define RUN_NAME                                                                                        \
    "coalesce(nullif(name, ''), (SELECT value FROM tags WHERE tags.run_uuid = runs.run_uuid AND key = " \
    "'mlflow.runName'))"
#define SELECT_RUNS(name, end) \
    "SELECT rowid, run_uuid, " name ", status, lifecycle_stage, start_time, " end " FROM runs " NEXT_ROWS

static const struct sqlite_query runs_query = {
    {SELECT_RUNS(RUN_NAME, "end_time"), SELECT_RUNS(RUN_NAME, "0"), SELECT_RUNS("name", "0")}, "ittttrr", take_run};

static bool read_runs(struct sqlite_reader *db, struct reading *r, struct error *err)
{
    for (size_t at = sizeof r->reached; r->is_brief && at < r->state.len; at += sizeof(struct known_run)) {
        const struct known_run known = known_at(r->state, at);
        if (known.is_logging && !sqlite_reader_read(db, &runs_query, &(int64_t){known.row - 1}, known.row, r, err))
            return false;
    }
    r->reached.run_row = r->is_brief ? reached_in(r->state).run_row : 0;
    return sqlite_reader_read(db, &runs_query, &r->reached.run_row, INT64_MAX, r, err);
}

/* False if a run has been purged or restored, and so everything must be read again. */
static bool goes_on(struct reading *r)
{
    for (size_t at = sizeof r->reached; at < r->state.len; at += sizeof(struct known_run)) {
        const struct known_run before = known_at(r->state, at);
        if (r->is_brief && !before.is_logging)
            continue;
        struct run_reading *const run = map_get(&r->runs_by_id, map_key(before.id));
        if (!run || before.is_deleted > run->known.is_deleted)
            return false;
        run->position = at;
        run->known.is_logging = before.is_logging;
        run->is_news = run->known.outcome != before.outcome || run->known.title != before.title ||
                       run->known.is_deleted != before.is_deleted;
    }
    const struct reached before = reached_in(r->state);
    if (before.metric_row > r->ends.metric_row || before.param_row > r->ends.param_row)
        return false;
    r->reached.metric_row = before.metric_row;
    r->reached.param_row = before.param_row;
    return true;
}

enum { ROW_RUN = 1, ROW_KEY, ROW_VALUE, ROW_TIME, ROW_STEP, ROW_IS_NAN };

/* NULL if the row's run is unknown or deleted. */
static struct run_reading *count_row(struct reading *r, const struct sqlite_cell *row)
{
    struct run_reading *const run = map_get(&r->runs_by_id, map_key(row[ROW_RUN].text));
    r->needs_survey = r->needs_survey || (r->is_brief && !run);
    if (!run || run->known.is_deleted)
        return NULL;
    run->records++;
    return run;
}

static void take_metric(void *context, const struct sqlite_cell *row)
{
    struct run_reading *const run = count_row(context, row);
    const double stored = row[ROW_VALUE].real;
    const double value = row[ROW_IS_NAN].integer ? (double)NAN : fabs(stored) == DBL_MAX ? stored * 2 : stored;
    if (run)
        mlflow_add_point(batch_stream_for(&run->builder, row[ROW_KEY].text, KIND_SCALAR), row[ROW_TIME].real,
                         row[ROW_STEP].integer, value);
}

#define SELECT_METRICS(newer) "SELECT rowid, run_uuid, key, value, timestamp, " newer " FROM metrics " NEXT_ROWS

static const struct sqlite_query metrics_query = {
    {SELECT_METRICS("step, is_nan"), SELECT_METRICS("step, 0"), SELECT_METRICS("0, 0")}, "ittrrii", take_metric};

static void take_param(void *context, const struct sqlite_cell *row)
{
    struct run_reading *const run = count_row(context, row);
    if (run)
        batch_add_hparam(&run->builder,
                         (struct hparam){row[ROW_KEY].text, hparam_from_text(name_bytes(row[ROW_VALUE].text))}, 0,
                         run->start_time);
}

static const struct sqlite_query params_query = {
    {"SELECT rowid, run_uuid, key, value FROM params " NEXT_ROWS}, "ittt", take_param};

static void save_state(struct reading *r, struct batch *out)
{
    const bool goes_on_logging = r->state.len && !out->starts_over;
    const double rest = r->runs.len > FEW_RUNS ? (double)r->runs.len / RUNS_SURVEYED_A_SECOND : 0;
    r->reached.survey_due = r->is_brief ? reached_in(r->state).survey_due : clock_steady() + rest;
    buffer_add(&out->state, bytes_at(&r->reached, sizeof r->reached));
    if (r->is_brief)
        buffer_add(&out->state, bytes_from(r->state, sizeof r->reached));
    VEC_EACH (i, &r->runs) {
        const struct run_reading *const run = r->runs.at[i];
        struct known_run known = run->known;
        known.is_logging = goes_on_logging && (run->records || (known.is_logging && known.outcome == OUTCOME_RUNNING));
        if (r->is_brief && run->position != SIZE_MAX)
            memcpy(out->state.at + run->position, &known, sizeof known);
        else
            buffer_add(&out->state, bytes_at(&known, sizeof known));
    }
}

static void hand_over(struct reading *r, struct batch *out)
{
    VEC_EACH (i, &r->runs) {
        struct run_reading *const run = r->runs.at[i];
        if (run->is_news || run->records || out->starts_over) {
            const struct log_facts facts = {SOURCE_MLFLOW, run->known.outcome, run->known.title,
                                            .ended_at = run->ended_at, .is_deleted = run->known.is_deleted};
            struct batch *const part = xmalloc(sizeof *part);
            *part =
                (struct batch){.run_id = run->known.id, .facts = facts, .has_all_facts = true, .records = run->records};
            batch_builder_finish(&run->builder, part);
            VEC_PUSH(&out->parts, part);
        }
        free(run);
    }
    VEC_FREE(&r->runs);
    map_free(&r->runs_by_id);
}

/* False, with nothing in the batch, if a brief read finds that it will not do. */
static bool read_news(struct sqlite_reader *db, struct reading r, struct batch *out, struct error *err)
{
    const bool has_runs = read_runs(db, &r, err);
    out->starts_over = has_runs && !goes_on(&r);
    r.needs_survey = r.is_brief && out->starts_over;
    if (has_runs && !r.needs_survey &&
        sqlite_reader_read(db, &params_query, &r.reached.param_row, r.ends.param_row, &r, err))
        sqlite_reader_read(db, &metrics_query, &r.reached.metric_row, r.ends.metric_row, &r, err);
    if (has_runs)
        save_state(&r, out);
    hand_over(&r, out);
    if (!has_runs || r.needs_survey) {
        batch_free(out);
        *out = (struct batch){.at_tail = true};
    }
    out->changes_unseen = r.is_brief;
    return !r.needs_survey;
}

/* A change that adds no row is to a run. */
static bool may_be_brief(const struct reading *r)
{
    const struct reached before = reached_in(r->state);
    return clock_steady() < before.survey_due &&
           (r->reached.modified_ns == before.modified_ns || r->ends.metric_row > before.metric_row ||
            r->ends.param_row > before.param_row);
}

static void read_database(const struct log_range *range, struct source *source, struct batch *out)
{
    const char *const placeholder = detect_placeholder(source);
    const bool is_empty = !source->size;
    struct reading r = {range->state, .reached.modified_ns = source->stamp.modified_ns};
    if (!source->error.text[0])
        source_close(source); /* the reader needs its descriptor */
    struct sqlite_reader *const db = !is_empty && !placeholder ? sqlite_reader_open(range) : NULL;
    struct error *const err = &source->error;
    *out = (struct batch){.at_tail = true, .starts_over = is_empty};
    if (placeholder)
        error_set(err, "%s", placeholder);
    /* The ends come first, so that no row is met whose run is newer than the runs that were read. */
    if (db && sqlite_reader_read(db, &ends_query, &(int64_t){0}, 1, &r, err)) {
        r.is_brief = !range->is_thorough && may_be_brief(&r);
        while (!read_news(db, r, out, err))
            r.is_brief = false;
    }
    if (!out->state.len && !out->starts_over)
        buffer_add(&out->state, range->state);
    out->changes_unseen = out->changes_unseen || (db && sqlite_reader_changes_unseen(db));
    if (db)
        sqlite_reader_close(db);
}

const struct log_format mlflow_database_format = {
    .growth = LOG_QUERIED,
    .hides_run_name = true,
    .read = read_database,
};
