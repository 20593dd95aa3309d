/* mlflow.db holds many runs. Its tables only grow, unless runs are purged, so each read takes the rows after the last.
 */
#include "base/alloc.h"
#include "format/mlflow/mlflow.h"
#include "format/mlflow/sqlite_reader.h"

#include <float.h>
#include <math.h>

#define NEXT_ROWS "WHERE rowid > ?1 AND rowid <= ?2 ORDER BY rowid LIMIT ?3"

/* The state is this, followed by a known_run for each run. */
struct reached {
    int64_t metric_row, param_row;
};

struct known_run {
    const struct name *id;
    struct log_facts facts;
};

struct run_reading {
    struct known_run known;
    double start_time;
    bool is_news;
    uint64_t records;
    struct batch_builder builder;
};

struct reading {
    struct reached reached, ends;
    VEC(struct run_reading *) runs;
    struct map runs_by_id;
};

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
    run->known.id = row[ID].text;
    run->known.facts =
        (struct log_facts){SOURCE_MLFLOW,
                           name_is(status, "FINISHED")                              ? OUTCOME_DONE
                           : name_is(status, "FAILED") || name_is(status, "KILLED") ? OUTCOME_FAILED
                                                                                    : OUTCOME_RUNNING,
                           row[NAME].text->len ? row[NAME].text : NULL, .ended_at = fmax(mlflow_time(row[END].real), 0),
                           .is_deleted = name_is(row[STAGE].text, "deleted")};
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

/* False if a run has been purged or restored, and so everything must be read again. */
static bool goes_on_from(struct reading *r, struct bytes state)
{
    for (size_t at = sizeof r->reached; at < state.len; at += sizeof(struct known_run)) {
        struct known_run before;
        memcpy(&before, state.data + at, sizeof before);
        struct run_reading *const run = map_get(&r->runs_by_id, map_key(before.id));
        if (!run || before.facts.is_deleted > run->known.facts.is_deleted)
            return false;
        const struct log_facts *const now = &run->known.facts;
        run->is_news = now->outcome != before.facts.outcome || now->title != before.facts.title ||
                       now->is_deleted != before.facts.is_deleted;
    }
    struct reached before = {0};
    if (state.len)
        memcpy(&before, state.data, sizeof before);
    const bool has_only_grown = before.metric_row <= r->ends.metric_row && before.param_row <= r->ends.param_row;
    r->reached = has_only_grown ? before : r->reached;
    return has_only_grown;
}

enum { ROW_RUN = 1, ROW_KEY, ROW_VALUE, ROW_TIME, ROW_STEP, ROW_IS_NAN };

/* NULL if the row's run is unknown or deleted. */
static struct run_reading *count_row(const struct reading *r, const struct sqlite_cell *row)
{
    struct run_reading *const run = map_get(&r->runs_by_id, map_key(row[ROW_RUN].text));
    if (!run || run->known.facts.is_deleted)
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

static void hand_over(struct reading *r, struct batch *out)
{
    buffer_add(&out->state, bytes_at(&r->reached, sizeof r->reached));
    VEC_EACH (i, &r->runs) {
        struct run_reading *const run = r->runs.at[i];
        struct batch *const part = xmalloc(sizeof *part);
        *part = (struct batch){
            .run_id = run->known.id, .facts = run->known.facts, .has_all_facts = true, .records = run->records};
        batch_builder_finish(&run->builder, part);
        if (run->is_news || run->records || out->starts_over)
            VEC_PUSH(&out->parts, part);
        else
            free(part);
        buffer_add(&out->state, bytes_at(&run->known, sizeof run->known));
        free(run);
    }
}

static void read_database(const struct log_range *range, struct source *source, struct batch *out)
{
    const char *const placeholder = detect_placeholder(source);
    const bool is_empty = !source->size;
    if (!source->error.text[0])
        source_close(source); /* the reader needs its descriptor */
    struct sqlite_reader *const db = !is_empty && !placeholder ? sqlite_reader_open(range) : NULL;
    struct error *const err = &source->error;
    struct reading r = {0};
    if (placeholder)
        error_set(err, "%s", placeholder);
    /* The ends come first, so that no row is met whose run is newer than the runs that were read. */
    const bool has_runs = db && sqlite_reader_read(db, &ends_query, &(int64_t){0}, 1, &r, err) &&
                          sqlite_reader_read(db, &runs_query, &(int64_t){0}, INT64_MAX, &r, err);
    *out = (struct batch){.at_tail = true, .starts_over = has_runs ? !goes_on_from(&r, range->state) : is_empty};
    if (has_runs && sqlite_reader_read(db, &params_query, &r.reached.param_row, r.ends.param_row, &r, err))
        sqlite_reader_read(db, &metrics_query, &r.reached.metric_row, r.ends.metric_row, &r, err);
    out->changes_unseen = db && sqlite_reader_changes_unseen(db);
    hand_over(&r, out);
    if (!has_runs) {
        buffer_truncate(&out->state, 0);
        buffer_add(&out->state, out->starts_over ? bytes_of("") : range->state);
    }
    if (db)
        sqlite_reader_close(db);
    VEC_FREE(&r.runs);
    map_free(&r.runs_by_id);
}

const struct log_format mlflow_database_format = {
    .growth = LOG_QUERIED,
    .hides_run_name = true,
    .read = read_database,
};
