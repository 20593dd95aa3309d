/* MLflow's file store and database, as they are written. */
#include "data/datum.h"
#include "io/file.h"
#include "support/files.h"
#include "support/loaded.h"
#include "support/random.h"
#include "support/test.h"

#include <math.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#define RUN "1/0123456789abcdef0123456789abcdef"

static struct loaded *follow(void)
{
    return load_with("logs", (struct load_options){.watch = WATCH_BY_POLLING, .threads = 2});
}

static void catch_up(struct loaded *l)
{
    loader_refresh(l->loader);
    assert_catches_up(l);
}

static void put(const char *path, const char *content)
{
    file_write(path, bytes_of(content));
}

TEST(a_directory_of_small_files_is_one_run)
{
    put("logs/1/meta.yaml", "experiment_id: '1'\nlifecycle_stage: active\n");
    put("logs/" RUN "/meta.yaml", "run_id: x\nlifecycle_stage: active\nstatus: 1\nrun_name: ''\n");
    put("logs/" RUN "/tags/mlflow.runName", "brave-owl");
    put("logs/" RUN "/params/optim/lr", "0.25");
    put("logs/" RUN "/metrics/loss", "1700000000000 2 0\n1700000009000 1 1 data 12ab\n1700000009500 0.");
    put("logs/" RUN "/metrics/metrics/m AP.csv", "1700000001000 nan\n");
    put("logs/" RUN "/artifacts/results.csv", "epoch,loss\n1,1\n");
    struct loaded *const l = follow();
    const struct run *const run = l->model.runs.at[0];
    assert_true(l->model.runs.len == 1 && run->writers == 1 && !run->damaged && name_is(run->facts.title, "brave-owl"));
    assert_true(count_scalars(l, RUN, "loss") == 2 && count_scalars(l, RUN, "metrics/m AP.csv") == 1);
    assert_true(datum_unpack(series_last_value(find_series(l, RUN, "optim/lr", KIND_HPARAMS))).number.real == 0.25);
    file_append("logs/" RUN "/metrics/loss", bytes_of("5 2\n"));
    put("logs/" RUN "/meta.yaml", "run_id: x\nlifecycle_stage: active\nstatus: 4\n");
    catch_up(l);
    assert_true(series_last(find_series(l, RUN, "loss", KIND_SCALAR)).value.real == 0.5);
    assert_int_equal(run->facts.outcome, OUTCOME_FAILED);
    put("logs/" RUN "/meta.yaml", "run_id: x\nlifecycle_stage: deleted\n");
    catch_up(l);
    assert_int_equal(l->model.runs.len, 0);
    load_end(l);
}

static void execute(sqlite3 *db, const char *statements)
{
    assert_that(sqlite3_exec(db, statements, NULL, NULL, NULL) == SQLITE_OK, "%s", sqlite3_errmsg(db));
}

static sqlite3 *create(const char *pragma)
{
    sqlite3 *db;
    put("logs/mlflow.db", "");
    assert_int_equal(sqlite3_open("logs/mlflow.db", &db), SQLITE_OK);
    sqlite3_busy_timeout(db, 20000);
    execute(db, pragma);
    execute(
        db,
        "PRAGMA synchronous = OFF;"
        "CREATE TABLE runs (run_uuid, name, status, lifecycle_stage, start_time);"
        "CREATE TABLE tags (key, value, run_uuid); CREATE TABLE params (key, value, run_uuid);"
        "CREATE TABLE metrics (key, value, timestamp, run_uuid, step, is_nan);"
        "INSERT INTO runs VALUES ('a', '', 'RUNNING', 'active', 1.7e12), ('b', 'two', 'FINISHED', 'active', 1.7e12);"
        "INSERT INTO tags VALUES ('mlflow.runName', 'one', 'a'); INSERT INTO params VALUES ('lr', '0.5', 'a');"
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 25000) "
        "INSERT INTO metrics SELECT 'loss', i, 1.7e12 + i, iif(i % 2, 'a', 'b'), i, 0 FROM n;");
    return db;
}

static void follow_changes(sqlite3 *db)
{
    struct loaded *const l = follow();
    assert_true(l->model.runs.len == 2 && count_scalars(l, "a", "loss") == 12500);
    assert_true(name_is(l->model.runs.at[0]->facts.title, "one") && l->model.runs.at[1]->facts.outcome == OUTCOME_DONE);
    execute(db, "INSERT INTO metrics VALUES ('loss', 0, 1.8e12, 'a', 30000, 1), ('loss', -1.7976931348623157e308, "
                "1.8e12, 'a', 30001, 0);"
                "UPDATE runs SET status = 'FAILED' WHERE run_uuid = 'a'; UPDATE runs SET lifecycle_stage = 'deleted' "
                "WHERE run_uuid = 'b';");
    catch_up(l);
    assert_true(l->model.runs.len == 1 && l->model.runs.at[0]->facts.outcome == OUTCOME_FAILED);
    assert_int_equal(find_series(l, "a", "loss", KIND_SCALAR)->stats.nonfinite, 2);
    execute(db, "DELETE FROM tags;");
    catch_up(l);
    assert_null(l->model.runs.at[0]->facts.title);
    execute(db, "UPDATE runs SET lifecycle_stage = 'active'; DELETE FROM runs WHERE run_uuid = 'a'; DELETE FROM "
                "metrics WHERE run_uuid = 'a';");
    catch_up(l);
    assert_true(l->model.runs.len == 1 && count_scalars(l, "b", "loss") == 12500);
    load_end(l);
}

TEST(a_database_is_followed_as_runs_grow_end_and_go)
{
    sqlite3 *const db = create("");
    follow_changes(db);
    sqlite3_close(db);
}

TEST(a_write_ahead_log_is_read_but_never_made)
{
    sqlite3 *const db = create("PRAGMA journal_mode = WAL");
    follow_changes(db);
    sqlite3_close(db);
    struct loaded *const l = load_once("logs");
    assert_int_equal(count_scalars(l, "b", "loss"), 12500);
    assert_false(file_exists("logs/mlflow.db-wal") || file_exists("logs/mlflow.db-shm"));
    load_end(l);
}

#define MANY_RUNS                                                                     \
    "DELETE FROM metrics WHERE step > 9;"                                             \
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000) " \
    "INSERT INTO runs SELECT 'r' || i, 'r', 'RUNNING', 'active', 1.7e12 FROM n;"

/* Each change comes with a new point, which is when so many runs are not all looked at. */
TEST(among_many_runs_those_that_log_are_followed_and_the_others_catch_up)
{
    static const char *const changes[] = {
        "",
        "INSERT INTO metrics VALUES ('loss', 1, 1.8e12, 'r7', 1, 0)",
        "INSERT INTO runs VALUES ('new', 'n', 'RUNNING', 'active', 1.8e12)",
        "INSERT INTO params VALUES ('k', '1', 'new')",
        "UPDATE runs SET status = 'FAILED' WHERE run_uuid IN ('new', 'r7')",
        "DELETE FROM runs WHERE run_uuid = 'r7'",
        "UPDATE runs SET name = 'renamed' WHERE run_uuid = 'r9'",
    };
    sqlite3 *const db = create("");
    execute(db, MANY_RUNS);
    struct loaded *const l = follow();
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        char *const both =
            xformat("INSERT INTO metrics VALUES ('loss', 1, 1.8e12, 'a', %zu, 0); %s", 10 + i, changes[i]);
        execute(db, both);
        assert_catches_up(l);
        assert_int_equal(count_scalars(l, "a", "loss"), 6 + i);
        free(both);
    }
    assert_true(name_is(model_run(&l->model, name_of("r9"))->facts.title, "renamed"));
    load_end(l);
    sqlite3_close(db);
}

TEST(a_refresh_finds_any_change_among_many_runs)
{
    sqlite3 *const db = create("PRAGMA journal_mode = WAL");
    execute(db, MANY_RUNS);
    struct loaded *const l = follow();
    execute(db, "UPDATE runs SET status = 'FAILED' WHERE run_uuid = 'r9'");
    loader_refresh(l->loader);
    LOAD_UNTIL(l, load_is_idle(l));
    assert_int_equal(model_run(&l->model, name_of("r9"))->facts.outcome, OUTCOME_FAILED);
    load_end(l);
    sqlite3_close(db);
}

TEST(a_pipe_in_place_of_a_journal_is_not_waited_for)
{
    sqlite3_close(create(""));
    assert_true(mkfifo("logs/mlflow.db-journal", 0600) == 0 && mkfifo("logs/mlflow.db-wal", 0600) == 0);
    struct loaded *const l = load_once("logs");
    assert_int_equal(count_scalars(l, "b", "loss"), 12500);
    load_end(l);
}

TEST(a_view_in_place_of_a_table_is_refused)
{
    sqlite3 *const db = create("");
    execute(db, "DROP TABLE runs; CREATE VIEW runs AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
                "SELECT i AS run_uuid, i AS name, i AS status, i AS lifecycle_stage, i AS start_time FROM n;");
    sqlite3_close(db);
    struct loaded *const l = load_once("logs");
    assert_non_null(first_file(l, ".")->error);
    load_end(l);
}

static void assert_in_order(const struct loaded *l, const char *run, int64_t count)
{
    const struct series *const s = find_series(l, run, "loss", KIND_SCALAR);
    assert_true(series_count(s) == (uint64_t)count && !series_superseded(s));
    for (int64_t i = 0; i < count; i++)
        assert_int_equal(series_point(s, (uint64_t)i).step, i);
}

TEST(points_written_out_of_order_are_read_in_order_of_time)
{
    enum { POINTS = 1500, THREADS = 10 };
    struct random r = {1};
    put("logs/" RUN "/meta.yaml", "run_id: x\nlifecycle_stage: active\nstatus: 1\n");
    struct loaded *const l = follow();
    struct buffer lines = {0};
    for (int i = 0; i < POINTS; i++) {
        const int step = i / THREADS * THREADS + i * 7 % THREADS;
        buffer_printf(&lines, "%lld 1 %d\n", 1700000000000LL + step / 2, step);
        if (random_one_in(&r, 100) || i + 1 == POINTS) {
            file_append("logs/" RUN "/metrics/loss", buffer_bytes(&lines));
            buffer_truncate(&lines, 0);
            catch_up(l);
        }
    }
    assert_in_order(l, RUN, POINTS);
    /* A later time with an earlier step is still a restart. */
    file_append("logs/" RUN "/metrics/loss", bytes_of("1800000000000 1 9\n"));
    catch_up(l);
    assert_int_equal(count_scalars(l, RUN, "loss"), 10);
    buffer_free(&lines);
    load_end(l);
}

static void copy_file(const char *from, const char *to)
{
    struct buffer content = {0};
    file_read(from, &content);
    file_write(to, buffer_bytes(&content));
    file_make_old(to, 100);
    buffer_free(&content);
}

static void assert_committed_rows_and_no_change(const char *path)
{
    struct file_status before;
    struct file_status after;
    file_stat("copy/mlflow.db", &before);
    struct loaded *const l = load_once(path);
    assert_true(count_scalars(l, "a", "loss") == 12500 && !l->model.runs.at[0]->damaged);
    file_stat("copy/mlflow.db", &after);
    assert_true(file_stamp_equal(&before.stamp, &after.stamp) && !file_exists("copy/mlflow.db-shm"));
    load_end(l);
}

TEST(what_was_committed_is_read_past_a_journal_or_a_lock)
{
    sqlite3 *const db = create("PRAGMA cache_size = 4");
    execute(db, "BEGIN EXCLUSIVE; DELETE FROM metrics WHERE step > 100");
    copy_file("logs/mlflow.db", "copy/mlflow.db");
    copy_file("logs/mlflow.db-journal", "copy/mlflow.db-journal");
    assert_committed_rows_and_no_change("copy");
    assert_true(file_exists("copy/mlflow.db-journal"));
    assert_committed_rows_and_no_change("logs");
    sqlite3_close(db);
}

TEST(a_write_ahead_log_is_found_without_its_index_and_behind_a_link)
{
    sqlite3 *const db = create("PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0");
    copy_file("logs/mlflow.db", "copy/mlflow.db");
    copy_file("logs/mlflow.db-wal", "copy/mlflow.db-wal");
    sqlite3_close(db);
    make_directory("link");
    assert_int_equal(symlink("../copy/mlflow.db", "link/mlflow.db"), 0);
    assert_committed_rows_and_no_change("copy");
    assert_committed_rows_and_no_change("link");
}

TEST(a_writer_that_never_waits_is_never_refused)
{
    enum { COMMITS = 300 };
    sqlite3 *const db = create("");
    sqlite3_busy_timeout(db, 0);
    struct loaded *const l = load_start("logs", (struct load_options){.watch = WATCH_PROMPTLY, .threads = 2});
    for (int i = 0; i < COMMITS; i++) {
        char *const insert = xformat("INSERT INTO metrics VALUES ('loss', 1, 1.8e12 + %d, 'a', %d, 0)", i, 30000 + i);
        execute(db, insert);
        free(insert);
        loader_wait(l->loader, 0);
    }
    catch_up(l);
    assert_int_equal(count_scalars(l, "a", "loss"), 12500 + COMMITS);
    load_end(l);
    sqlite3_close(db);
}
