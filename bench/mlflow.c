/* Following an mlflow.db that holds many finished runs, and one that logs. */
#include "base/clock.h"
#include "io/file.h"
#include "measure.h"
#include "session.h"
#include "support/files.h"

#include <err.h>
#include <sqlite3.h>
#include <stdio.h>

enum { RUNS = 10000, TAGS = 2, WRITES_A_SECOND = 5, MEASURED_SECONDS = 20 };

static void execute(const char *path, char *statements)
{
    sqlite3 *db;
    if (sqlite3_open(path, &db) != SQLITE_OK || sqlite3_exec(db, statements, NULL, NULL, NULL) != SQLITE_OK)
        errx(1, "%s: %s", path, sqlite3_errmsg(db));
    sqlite3_close(db);
    free(statements);
}

static void create(const char *path)
{
    remove_tree(path);
    file_write(path, bytes_of(""));
    execute(
        path,
        xformat("CREATE TABLE runs (run_uuid TEXT PRIMARY KEY, name, status, lifecycle_stage, start_time, end_time,"
                "                   artifact_uri);"
                "CREATE TABLE tags (key, value, run_uuid, PRIMARY KEY (key, run_uuid));"
                "CREATE TABLE params (key, value, run_uuid);"
                "CREATE TABLE metrics (key, value, timestamp, run_uuid, step, is_nan);"
                "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)"
                "INSERT INTO runs SELECT printf('%%032x', i), 'run-' || i, iif(i = 1, 'RUNNING', 'FINISHED'), 'active',"
                "    1.7e12, iif(i = 1, NULL, 1.7e12 + 2e4), printf('/project/mlruns/1/%%032x/artifacts', i) FROM n;"
                "INSERT INTO params SELECT 'lr', rowid %% 7 * 0.001, run_uuid FROM runs;"
                "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 19)"
                "INSERT INTO metrics SELECT iif(i %% 2, 'loss', 'accuracy'), 1.0 / (i + 1), 1.7e12 + i * 1e3, run_uuid,"
                "    i / 2, 0 FROM runs CROSS JOIN n;",
                RUNS));
}

static void log_point(const char *path, int count)
{
    execute(path, xformat("PRAGMA synchronous = OFF;"
                          "INSERT INTO metrics VALUES ('loss', %g, %.0f, printf('%%032x', 1), %d, 0)",
                          1.0 / (count + 21), clock_wall() * 1000, count + 10));
}

static void follow(const char *path, const char *title, const char *const *argv)
{
    create(path);
    struct session s = session_run(argv);
    session_await_rest(&s);
    const double share = session_share_during(&s, WRITES_A_SECOND, MEASURED_SECONDS, log_point, path);
    printf("Following it with %d writes a second, %s: %.1f%% of a core\n", WRITES_A_SECOND, title, 100 * share);
    session_kill(&s);
}

void bench_mlflow(const struct bench *b)
{
    char *const path = xformat("%s/mlflow/mlflow.db", b->directory);
    create(path);
    const char *const argv[] = {b->tftop, "--scalars", "--format", "jsonl", path, NULL};
    expect_lines(argv, (uint64_t)RUNS * TAGS);
    const struct cost cost = measure((struct command){argv}, b->repeats);
    printf("\nAn mlflow.db of %d runs loads in %.2f s and %.0f MB\n", RUNS, cost.seconds, cost.peak_megabytes);
    follow(path, "on the screen", (const char *[]){b->tftop, path, NULL});
    follow(path, "under --check -f", (const char *[]){b->tftop, "--check", "-f", path, NULL});
    free(path);
}
