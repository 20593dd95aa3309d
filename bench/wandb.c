/* How long it takes to load a W&B file, beside the Python reader of wandb itself. */
#include "big_file.h"

#include "format/proto/wire.h"
#include "format/wandb/frame.h"
#include "format/wandb/walk.h"
#include "session.h"

#include <limits.h>
#include <stdio.h>

enum { TAGS = 10, USUAL_ROWS = 1000000, VIEWED_ROWS = 100000, SUMMARY_FIELD = 3 };

/* It decodes every value of the history, and keeps none. */
static const char python_reader[] = "import json, sys\n"
                                    "from wandb.proto.wandb_internal_pb2 import Record\n"
                                    "from wandb.sdk.internal.datastore import DataStore\n"
                                    "store, record = DataStore(), Record()\n"
                                    "store.open_for_scan(sys.argv[1])\n"
                                    "while (data := store.scan_data()) is not None:\n"
                                    "    record.ParseFromString(data)\n"
                                    "    for item in record.history.item:\n"
                                    "        tuple(item.nested_key), json.loads(item.value_json)\n";

PRINTF_LIKE(3, 4) static void put_item(struct buffer *out, const char *key, const char *format, ...)
{
    const size_t item = wire_begin(out, 1);
    wire_put_bytes(out, 2, bytes_of(key));
    const size_t json = wire_begin(out, 16);
    va_list args;
    va_start(args, format);
    buffer_vprintf(out, format, args);
    va_end(args);
    wire_end(out, json);
    wire_end(out, item);
}

static void put_record(struct buffer *file, uint64_t written, uint32_t kind, const struct buffer *body)
{
    struct buffer record = {0};
    wire_put_bytes(&record, kind, buffer_bytes(body));
    frame_write(file, written, buffer_bytes(&record));
    buffer_free(&record);
}

/* As a new client does: the items in any order, and two updates of the summary beside each row. */
static void put_row(struct buffer *file, uint64_t written, int step, struct random *r)
{
    static const char *const tags[TAGS] = {
        "train/loss",       "train/accuracy",   "train/learning_rate", "train/grad_norm",        "train/entropy",
        "train/perplexity", "train/param_norm", "train/aux_loss",      "perf/tokens_per_second", "perf/step_seconds"};
    const double runtime = (step + random_real(r)) / 10;
    struct buffer body = {0};
    put_item(&body, "_runtime", "%.9f", runtime);
    put_record(file, written, SUMMARY_FIELD, &body);
    put_item(&body, "_step", "%d", step);
    put_item(&body, "_timestamp", "%.16e", 1.7e9 + runtime);
    for (size_t i = 0, first = random_below(r, TAGS); i < TAGS; i++)
        put_item(&body, tags[(first + i) % TAGS], "%.17g", (double)(float)random_real(r));
    put_record(file, written, SUMMARY_FIELD, &body);
    const size_t begun = wire_begin(&body, 2);
    wire_put_number(&body, 1, (uint64_t)step);
    wire_end(&body, begun);
    put_record(file, written, WANDB_HISTORY, &body);
    buffer_free(&body);
}

static void compare(const struct bench *b, int rows)
{
    char *const path = xformat("%s/run-%d.wandb", b->directory, rows);
    big_file_prepare(path, put_row, rows);
    const struct cost ours = big_file_load(b, "W&B", path, rows, TAGS);
    char version[80];
    const char *const ask[] = {"sh", "-c", "exec \"$0\" -c 'import wandb; print(wandb.__version__)' 2>/dev/null",
                               b->python, NULL};
    if (read_first_line(ask, version, sizeof version)) {
        const struct cost peer =
            measure((struct command){(const char *[]){b->python, "-c", python_reader, path, NULL}}, 1);
        printf("wandb %s in Python, timed once: %.1f s (%.1fx), %.1f s of CPU (%.1fx)\n", version, peer.seconds,
               peer.seconds / ours.seconds, peer.cpu_seconds, peer.cpu_seconds / ours.cpu_seconds);
    } else {
        printf("No peer: '%s' cannot import wandb. Set TFTOP_BENCH_PYTHON to compare.\n", b->python);
    }
    free(path);
}

/* LEET draws nothing until it has the run's own record. */
static void put_viewed_row(struct buffer *file, uint64_t written, int step, struct random *r)
{
    struct buffer body = {0};
    if (step == 0) {
        wire_put_bytes(&body, 1, bytes_of("bench"));
        put_record(file, written, WANDB_RUN, &body);
        buffer_free(&body);
    }
    put_row(file, written, step, r);
    if (step == VIEWED_ROWS - 1)
        put_record(file, written, WANDB_EXIT, &body);
}

/* What a viewer has used once it shows a tag and has come to rest. */
static struct usage view(const char *const *argv)
{
    struct session s = session_run(argv);
    session_await(&s, "accuracy");
    session_await_rest(&s);
    const struct usage used = session_usage(&s);
    session_kill(&s);
    return used;
}

/* LEET is started without Python, and told not to report to its makers. */
static void compare_viewers(const struct bench *b)
{
    static const char find_leet[] = "exec \"$0\" -c 'import wandb.util; print(wandb.util.get_core_path())' 2>/dev/null";
    char *const directory = xformat("%s/leet", b->directory);
    char *const path = xformat("%s/offline-run-20240101_000000-bench/run-bench.wandb", directory);
    char leet[PATH_MAX];
    big_file_prepare(path, put_viewed_row, VIEWED_ROWS);
    const struct usage ours = view((const char *[]){b->tftop, path, NULL});
    printf("On a screen, %d points take %.2f s of CPU and %.0f MB\n", VIEWED_ROWS * TAGS, ours.cpu_seconds,
           (double)ours.resident_bytes / 1e6);
    if (read_first_line((const char *[]){"sh", "-c", find_leet, b->python, NULL}, leet, sizeof leet)) {
        setenv("WANDB_CONFIG_DIR", directory, true);
        const struct usage peer =
            view((const char *[]){leet, "leet", "-no-observability", "-run-file", path, directory, NULL});
        printf("wandb's viewer LEET, timed once: %.1f s of CPU (%.0fx) and %.0f MB\n", peer.cpu_seconds,
               peer.cpu_seconds / ours.cpu_seconds, (double)peer.resident_bytes / 1e6);
    }
    free(path);
    free(directory);
}

void bench_wandb(const struct bench *b)
{
    compare(b, USUAL_ROWS);
    compare_viewers(b);
}

void bench_wandb_tenfold(const struct bench *b)
{
    compare(b, 10 * USUAL_ROWS);
}
