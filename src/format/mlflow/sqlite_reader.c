#include "format/mlflow/sqlite_reader.h"

#include "base/clock.h"
#include "base/limits.h"
#include "format/mlflow/sqlite_files.h"

#include <sqlite3.h>

enum { FEWEST_ROWS = 16, MOST_ROWS = 16384, PATIENCE_SECONDS = 10, STEPS_BETWEEN_LOOKS = 100000 };

struct sqlite_reader {
    struct log_range range;
    struct sqlite_files *files;
    sqlite3 *db; /* NULL until it is needed */
    int rows_at_once;
    VEC(struct sqlite_cell) cells;
    struct map names;
};

struct sqlite_reader *sqlite_reader_open(const struct log_range *range)
{
    struct sqlite_reader *const r = xmalloc(sizeof *r);
    *r = (struct sqlite_reader){*range, sqlite_files_open(range->path->text), .rows_at_once = MOST_ROWS};
    return r;
}

void sqlite_reader_close(struct sqlite_reader *r)
{
    sqlite3_close(r->db);
    sqlite_files_close(r->files);
    VEC_FREE(&r->cells);
    map_free(&r->names);
    free(r);
}

bool sqlite_reader_changes_unseen(const struct sqlite_reader *r)
{
    return sqlite_files_use_log(r->files) || sqlite_files_have_journal(r->files);
}

static int is_cancelled(void *range)
{
    return log_range_is_cancelled(range);
}

static bool connect_to(struct sqlite_reader *r)
{
    /* Only a connection that may write rolls a journal back. */
    if (sqlite3_open_v2(SQLITE_FILES_DATABASE, &r->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                        sqlite_files_vfs(r->files)) != SQLITE_OK)
        return false;
    /* A view could run a query of the file's own choosing. */
    sqlite3_db_config(r->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(r->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(r->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_limit(r->db, SQLITE_LIMIT_LENGTH, LIMIT_HPARAMS_BYTES);
    sqlite3_progress_handler(r->db, STEPS_BETWEEN_LOOKS, is_cancelled, &r->range);
    return sqlite3_exec(r->db, "PRAGMA temp_store = MEMORY", NULL, NULL, NULL) == SQLITE_OK &&
           (!sqlite_files_use_log(r->files) ||
            sqlite3_exec(r->db, "PRAGMA locking_mode = EXCLUSIVE", NULL, NULL, NULL) == SQLITE_OK);
}

static struct sqlite_cell cell_at(struct sqlite_reader *r, sqlite3_stmt *row, int column, char type)
{
    if (type != 't')
        return type == 'i' ? (struct sqlite_cell){sqlite3_column_int64(row, column)}
                           : (struct sqlite_cell){.real = sqlite3_column_double(row, column)};
    const unsigned char *const text = sqlite3_column_text(row, column);
    return (struct sqlite_cell){
        .text =
            name_cached(&r->names, text ? bytes_at(text, (size_t)sqlite3_column_bytes(row, column)) : bytes_of(""))};
}

/* Leaves the rows in `cells`. */
static bool fetch(struct sqlite_reader *r, const struct sqlite_query *query, int64_t after, int64_t end,
                  struct error *err)
{
    sqlite3_stmt *rows = NULL;
    r->cells.len = 0;
    if (sqlite_files_error(r->files))
        return FAIL(err, "%s", sqlite_files_error(r->files));
    const bool is_connected = r->db || connect_to(r);
    for (size_t i = 0; is_connected && !rows && i < COUNT_OF(query->forms) && query->forms[i]; i++)
        sqlite3_prepare_v2(r->db, query->forms[i], -1, &rows, NULL);
    if (!rows)
        return FAIL(err, "%s", sqlite3_errmsg(r->db));
    sqlite3_bind_int64(rows, 1, after);
    sqlite3_bind_int64(rows, 2, end);
    sqlite3_bind_int(rows, 3, r->rows_at_once);
    while (sqlite3_step(rows) == SQLITE_ROW)
        for (int i = 0; query->types[i]; i++)
            VEC_PUSH(&r->cells, cell_at(r, rows, i, query->types[i]));
    return sqlite3_finalize(rows) == SQLITE_OK || FAIL(err, "%s", sqlite3_errmsg(r->db));
}

/* Parsing the schema can take longer than the pause between two commits, so the connection is kept if it can be. */
static void start_again(struct sqlite_reader *r, bool has_failed)
{
    if (r->db && (has_failed || sqlite_files_use_log(r->files))) {
        sqlite3_close(r->db);
        r->db = NULL;
    } else if (r->db) {
        sqlite3_db_release_memory(r->db);
    }
    sqlite_files_renew(r->files);
}

static bool fetch_committed(struct sqlite_reader *r, const struct sqlite_query *query, int64_t after, int64_t end,
                            struct error *err)
{
    for (const double deadline = clock_steady() + PATIENCE_SECONDS; !log_range_is_cancelled(&r->range);) {
        struct error fault = {0};
        const bool is_fetched = fetch(r, query, after, end, &fault);
        if (sqlite_files_are_unchanged(r->files))
            return is_fetched || FAIL(err, "%s", fault.text);
        if (clock_steady() > deadline)
            break;
        r->rows_at_once = MAX(r->rows_at_once / 4, FEWEST_ROWS);
        start_again(r, !is_fetched);
    }
    return FAIL(err, "it kept changing while tftop tried to read it");
}

bool sqlite_reader_read(struct sqlite_reader *r, const struct sqlite_query *query, int64_t *reached, int64_t end,
                        void *context, struct error *err)
{
    const size_t width = strlen(query->types);
    for (bool has_more = true; has_more && *reached < end;) {
        if (!fetch_committed(r, query, *reached, end, err))
            return false;
        const int64_t before = *reached;
        for (size_t at = 0; at < r->cells.len; at += width) {
            *reached = r->cells.at[at].integer;
            query->take(context, &r->cells.at[at]);
        }
        has_more = r->cells.len == width * (size_t)r->rows_at_once && *reached > before;
        r->rows_at_once = MIN(r->rows_at_once * 2, MOST_ROWS);
    }
    return true;
}
