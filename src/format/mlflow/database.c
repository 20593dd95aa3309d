/* mlflow.db holds many runs. Its tables only grow, unless runs are purged, so each read takes the rows after the last.
 */
#include "base/alloc.h"
#include "base/limits.h"
#include "format/batch_builder.h"
#include "format/mlflow/mlflow.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <sqlite3.h>

/* A writer must wait while a statement runs, so each takes only so many rows. */
#define AFTER "WHERE rowid > ?1 AND rowid <= ?2 ORDER BY rowid LIMIT 20000"

enum { BUSY_MILLISECONDS = 2000, STEPS_BETWEEN_LOOKS = 100000, WRITE_VERSION_AT = 18, WAL_VERSION = 2 };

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
    sqlite3 *db;
    struct reached reached, ends;
    VEC(struct run_reading *) runs;
    struct map runs_by_id, names;
};

enum match mlflow_match_database(struct file_head *head)
{
    enum { SCHEMA_BYTES = 1 << 20 };
    static const char column[] = "run_uuid";
    const struct bytes start = source_read(
        head->source, 0, bytes_starts(source_read(head->source, 0, 16), "SQLite format 3") ? SCHEMA_BYTES : 0);
    return bytes_has(start, column) ? MATCH_BINARY : MATCH_NONE;
}

static int is_cancelled(void *range)
{
    return log_range_is_cancelled(range);
}

/* Even for reading, SQLite makes the two files of a write-ahead log. If they are absent, nobody is writing. */
static bool open_database(struct reading *r, struct log_range *range, bool has_wal)
{
    struct buffer uri = {0};
    char *const index = xformat("%s-shm", range->path->text);
    buffer_puts(&uri, "file:");
    for (const char *c = range->path->text; *c; c++)
        buffer_printf(&uri, isalnum((uint8_t)*c) ? "%c" : "%%%02X", (uint8_t)*c);
    buffer_puts(&uri, !has_wal ? "" : file_exists(index) ? "?readonly_shm=1" : "?immutable=1");
    const int status =
        sqlite3_open_v2(buffer_text(&uri), &r->db, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
    buffer_free(&uri);
    free(index);
    if (status != SQLITE_OK)
        return false;
    /* A view could run a query of the file's own choosing. */
    sqlite3_db_config(r->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(r->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(r->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_limit(r->db, SQLITE_LIMIT_LENGTH, LIMIT_SETTINGS_BYTES);
    sqlite3_busy_timeout(r->db, BUSY_MILLISECONDS);
    sqlite3_progress_handler(r->db, STEPS_BETWEEN_LOOKS, is_cancelled, range);
    return true;
}

/* Columns were added over time, so there may be a second query to try. */
static sqlite3_stmt *prepare(const struct reading *r, const char *query, const char *older)
{
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(r->db, query, -1, &statement, NULL) != SQLITE_OK && older)
        sqlite3_prepare_v2(r->db, older, -1, &statement, NULL);
    return statement;
}

static struct bytes text_at(sqlite3_stmt *row, int column)
{
    const unsigned char *const text = sqlite3_column_text(row, column);
    return text ? bytes_at(text, (size_t)sqlite3_column_bytes(row, column)) : bytes_of("");
}

/* Before the runs are read, so that no row is met whose run is newer than they. */
static bool find_ends(struct reading *r)
{
    sqlite3_stmt *const row =
        prepare(r, "SELECT (SELECT max(rowid) FROM metrics), (SELECT max(rowid) FROM params)", NULL);
    if (row && sqlite3_step(row) == SQLITE_ROW)
        r->ends = (struct reached){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1)};
    return row && sqlite3_finalize(row) == SQLITE_OK;
}

static void take_run(struct reading *r, sqlite3_stmt *row)
{
    enum { ID, NAME, STATUS, STAGE, START };
    const struct bytes status = text_at(row, STATUS);
    struct run_reading *const run = xcalloc(1, sizeof *run);
    run->known.id = name_intern(text_at(row, ID));
    run->known.facts = (struct log_facts){STANDING_OWN,
                                          bytes_is(status, "FINISHED")                               ? OUTCOME_DONE
                                          : bytes_is(status, "FAILED") || bytes_is(status, "KILLED") ? OUTCOME_FAILED
                                                                                                     : OUTCOME_RUNNING,
                                          text_at(row, NAME).len ? name_intern(text_at(row, NAME)) : NULL,
                                          .is_deleted = bytes_is(text_at(row, STAGE), "deleted")};
    run->start_time = sqlite3_column_double(row, START) / 1000;
    run->is_news = true;
    VEC_PUSH(&r->runs, run);
    map_put(&r->runs_by_id, map_key(run->known.id), run);
}

static bool read_runs(struct reading *r)
{
    sqlite3_stmt *const rows = prepare(
        r,
        "SELECT run_uuid, coalesce(nullif(name, ''), (SELECT value FROM tags WHERE tags.run_uuid = runs.run_uuid AND "
        "key = 'mlflow.runName')), status, lifecycle_stage, start_time FROM runs",
        "SELECT run_uuid, name, status, lifecycle_stage, start_time FROM runs");
    while (rows && sqlite3_step(rows) == SQLITE_ROW)
        take_run(r, rows);
    return rows && sqlite3_finalize(rows) == SQLITE_OK;
}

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

enum { ROW_ID, ROW_RUN, ROW_KEY, ROW_VALUE, ROW_TIME, ROW_STEP, ROW_IS_NAN };

static void take_metric(struct run_reading *run, const struct name *key, sqlite3_stmt *row)
{
    const double stored = sqlite3_column_double(row, ROW_VALUE);
    const double value = sqlite3_column_int(row, ROW_IS_NAN) ? (double)NAN
                         : fabs(stored) == DBL_MAX           ? stored * 2
                                                             : stored;
    batch_stream_add(batch_stream_for(&run->builder, key, KIND_SCALAR), sqlite3_column_int64(row, ROW_STEP),
                     sqlite3_column_double(row, ROW_TIME) / 1000, number_f64(value));
}

static void take_param(struct run_reading *run, const struct name *key, sqlite3_stmt *row)
{
    batch_add_hparam(&run->builder, (struct hparam){key, hparam_from_text(text_at(row, ROW_VALUE))}, 0,
                     run->start_time);
}

/* Takes over the statement, which ends with AFTER. */
static bool read_rows(struct reading *r, sqlite3_stmt *rows, int64_t *reached, int64_t end,
                      void (*take)(struct run_reading *, const struct name *, sqlite3_stmt *))
{
    int status = rows ? SQLITE_DONE : SQLITE_ERROR;
    for (int64_t before = INT64_MIN; status == SQLITE_DONE && before < *reached && *reached < end;) {
        before = *reached;
        sqlite3_reset(rows);
        sqlite3_bind_int64(rows, 1, before);
        sqlite3_bind_int64(rows, 2, end);
        while ((status = sqlite3_step(rows)) == SQLITE_ROW) {
            struct run_reading *const run =
                map_get(&r->runs_by_id, map_key(name_cached(&r->names, text_at(rows, ROW_RUN))));
            *reached = sqlite3_column_int64(rows, ROW_ID);
            if (run && !run->known.facts.is_deleted) {
                take(run, name_cached(&r->names, text_at(rows, ROW_KEY)), rows);
                run->records++;
            }
        }
    }
    sqlite3_finalize(rows);
    return status == SQLITE_DONE;
}

static bool read_params(struct reading *r)
{
    return read_rows(r, prepare(r, "SELECT rowid, run_uuid, key, value FROM params " AFTER, NULL),
                     &r->reached.param_row, r->ends.param_row, take_param);
}

static bool read_metrics(struct reading *r)
{
    sqlite3_stmt *const rows =
        prepare(r, "SELECT rowid, run_uuid, key, value, timestamp, step, is_nan FROM metrics " AFTER,
                "SELECT rowid, run_uuid, key, value, timestamp, 0, 0 FROM metrics " AFTER);
    return read_rows(r, rows, &r->reached.metric_row, r->ends.metric_row, take_metric);
}

static void hand_over(struct reading *r, struct batch *out)
{
    buffer_add(&out->state, bytes_at(&r->reached, sizeof r->reached));
    VEC_EACH (i, &r->runs) {
        struct run_reading *const run = r->runs.at[i];
        struct batch *const part = xmalloc(sizeof *part);
        *part = (struct batch){.run_id = run->known.id, .facts = run->known.facts, .records = run->records};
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
    const struct bytes head = source_read(source, 0, WRITE_VERSION_AT + 1);
    const bool has_wal = head.len > WRITE_VERSION_AT && head.data[WRITE_VERSION_AT] == WAL_VERSION;
    const char *const placeholder = detect_placeholder(source);
    struct log_range own = *range;
    struct reading r = {0};
    *out = (struct batch){.at_tail = true, .changes_unseen = has_wal};
    const bool has_runs =
        source->size && !placeholder && open_database(&r, &own, has_wal) && find_ends(&r) && read_runs(&r);
    out->starts_over = has_runs ? !goes_on_from(&r, range->state) : !source->size;
    const bool is_sound = has_runs && read_params(&r) && read_metrics(&r);
    if (!is_sound && source->size)
        error_set(&source->error, "%s", placeholder ? placeholder : sqlite3_errmsg(r.db));
    hand_over(&r, out);
    if (!has_runs) {
        buffer_truncate(&out->state, 0);
        buffer_add(&out->state, out->starts_over ? bytes_of("") : range->state);
    }
    sqlite3_close(r.db);
    VEC_FREE(&r.runs);
    map_free(&r.runs_by_id);
    map_free(&r.names);
}

const struct log_format mlflow_database_format = {
    .growth = LOG_QUERIED,
    .traits.must_prove_itself = true,
    .hides_run_name = true,
    .read = read_database,
};
