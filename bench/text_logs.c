/* How long it takes to load CSV and JSON lines, and to skip data sets in those formats. */
#include "big_file.h"
#include "io/file.h"
#include "support/files.h"

#include <stdio.h>

enum { TAGS = 10, USUAL_ROWS = 1000000, PROJECT_RUNS = 20, RUN_ROWS = 1000 };

static const char *const tags[TAGS] = {"loss",       "accuracy",   "lr",       "grad_norm",         "entropy",
                                       "perplexity", "param_norm", "aux_loss", "tokens_per_second", "step_seconds"};

/* A float32 with the 17 digits that Python prints, which is the slowest kind of number to read. */
static void put_value(struct buffer *out, struct random *r)
{
    buffer_printf(out, "%.17g", (double)(float)random_real(r));
}

static void put_csv_row(struct buffer *out, uint64_t written, int step, struct random *r)
{
    (void)written;
    for (size_t i = 0; step == 0 && i < TAGS; i++)
        buffer_printf(out, "%s,%s", tags[i], i + 1 < TAGS ? "" : "step\r\n");
    for (size_t i = 0; i < TAGS; i++) {
        put_value(out, r);
        buffer_putc(out, ',');
    }
    buffer_printf(out, "%d\r\n", step);
}

static void put_json_row(struct buffer *out, uint64_t written, int step, struct random *r)
{
    (void)written;
    buffer_printf(out, "{\"step\": %d", step);
    for (size_t i = 0; i < TAGS; i++) {
        buffer_printf(out, ", \"%s\": ", tags[i]);
        put_value(out, r);
    }
    buffer_puts(out, "}\n");
}

static void put_nested_row(struct buffer *out, uint64_t written, int step, struct random *r)
{
    (void)written;
    buffer_printf(out, "{\"step\": %d", step);
    for (size_t i = 0; i < TAGS; i++) {
        buffer_printf(out, ", %s\"%s\": ", i == 0 ? "\"model\": {" : i == TAGS / 2 ? "\"speed\": {" : "", tags[i]);
        put_value(out, r);
        buffer_repeat(out, "}", i % (TAGS / 2) == TAGS / 2 - 1);
    }
    buffer_puts(out, "}\n");
}

static void put_row_with_text(struct buffer *out, uint64_t written, int step, struct random *r)
{
    put_json_row(out, written, step, r);
    buffer_truncate(out, out->len - strlen("}\n"));
    buffer_printf(out,
                  ", \"time\": \"2024-05-%02dT%02d:%02d:%02d\", \"level\": \"INFO\", "
                  "\"message\": \"Finished step %d of \\\"base\\\"\"}\n",
                  1 + step / 864000, step / 36000 % 24, step / 600 % 60, step / 10 % 60, step);
}

static void put_shuffled_row(struct buffer *out, uint64_t written, int step, struct random *r)
{
    (void)written;
    buffer_printf(out, "{\"step\": %d", step);
    for (size_t i = 0, first = random_below(r, TAGS); i < TAGS; i++) {
        buffer_printf(out, ", \"%s\": ", tags[(first + i) % TAGS]);
        put_value(out, r);
    }
    buffer_puts(out, "}\n");
}

static void put_csv_example(struct buffer *out, uint64_t written, int row, struct random *r)
{
    (void)written;
    buffer_repeat(out, "id,text,label\n", row == 0);
    buffer_printf(out, "%d,\"a review, of some length, by user %zu\",%zu\n", row, random_below(r, 99999),
                  random_below(r, 5));
}

static void put_json_example(struct buffer *out, uint64_t written, int row, struct random *r)
{
    (void)written;
    buffer_printf(out, "{\"id\": %d, \"text\": \"a review by user %zu\", \"label\": %zu}\n", row,
                  random_below(r, 99999), random_below(r, 5));
}

static void load_log(const struct bench *b, const char *title, const char *ending, row_writer *put_row, int rows)
{
    char *const path = xformat("%s/metrics-%d.%s", b->directory, rows, ending);
    big_file_prepare(path, put_row, rows);
    big_file_load(b, title, path, rows, TAGS);
    free(path);
}

static void prepare_in(const char *project, const char *name, row_writer *put_row, int rows)
{
    char *const path = xformat("%s/%s", project, name);
    big_file_prepare(path, put_row, rows);
    free(path);
}

/* Two of the data sets have the names of logs, so their content must be judged. */
static double open_project(const struct bench *b, int examples)
{
    char *const project = xformat("%s/project-%d", b->directory, examples);
    for (int i = 0; i < PROJECT_RUNS; i++) {
        char *const name = xformat("logs/version_%d/metrics.csv", i);
        prepare_in(project, name, put_csv_row, RUN_ROWS);
        free(name);
    }
    if (examples) {
        prepare_in(project, "data/train.csv", put_csv_example, examples);
        prepare_in(project, "data/catalog.csv", put_csv_example, examples);
        prepare_in(project, "data/train.jsonl", put_json_example, examples);
        prepare_in(project, "data/dialogs.jsonl", put_json_example, examples);
    }
    const char *const argv[] = {b->tftop, "--list", "--format", "jsonl", project, NULL};
    expect_lines(argv, PROJECT_RUNS);
    const double seconds = measure((struct command){argv}, MOST_REPEATS).seconds;
    free(project);
    return seconds;
}

/* A data set of small text files, any of which could be a log for all its name says. */
static void open_beside_labels(const struct bench *b, int folders, int files)
{
    char *const project = xformat("%s/labels-%d-%d", b->directory, folders, files);
    for (int i = folders * files; i-- > 0;) {
        char *const path = xformat("%s/labels/%d/%d.txt", project, i / files, i);
        if (!file_exists(path))
            file_write(path, bytes_of("3 0.41 0.57 0.2 0.3\n"));
        free(path);
    }
    prepare_in(project, "logs/metrics.csv", put_csv_row, RUN_ROWS);
    const char *const argv[] = {b->tftop, "--list", "--format", "jsonl", project, NULL};
    expect_lines(argv, 1);
    printf("One run opens beside %d text files in %d folders in %.1f ms\n", folders * files, folders,
           measure((struct command){argv}, b->repeats).seconds * 1e3);
    free(project);
}

static void run_all(const struct bench *b, int rows)
{
    load_log(b, "CSV", "csv", put_csv_row, rows);
    load_log(b, "JSON lines", "jsonl", put_json_row, rows);
    load_log(b, "JSON lines that nest", "nested.jsonl", put_nested_row, rows);
    load_log(b, "JSON lines with text", "text.jsonl", put_row_with_text, rows);
    load_log(b, "JSON lines whose keys change places", "shuffled.jsonl", put_shuffled_row, rows);
    const double without = open_project(b, 0);
    printf("\n%d runs open in %.1f ms, and beside four data sets of %d rows in %.1f ms (medians of %d)\n", PROJECT_RUNS,
           without * 1e3, rows, open_project(b, rows) * 1e3, MOST_REPEATS);
}

void bench_text_logs(const struct bench *b)
{
    run_all(b, USUAL_ROWS);
    open_beside_labels(b, 1, 100000);
    open_beside_labels(b, 50, 1000);
    open_beside_labels(b, 20000, 2);
}

void bench_text_logs_tenfold(const struct bench *b)
{
    run_all(b, 10 * USUAL_ROWS);
}
