/* Inputs on which a careless cost grows with the square of their size, or without end. Each has several sizes. */
#include "base/clock.h"
#include "io/file.h"
#include "measure.h"
#include "session.h"
#include "support/files.h"
#include "support/weight_files.h"
#include "workload.h"

#include <stdio.h>

/* The tags are in four families, and the first is unfolded with the cursor just under its heading. */
static void select_family(const struct bench *b, int tags)
{
    char *const name = xformat("family-%d", tags);
    char *const directory =
        workload_prepare(&(struct workload){name, .runs = 1, .tags = 4 * tags, .steps = 3}, b->directory);
    timings answered = {0};
    struct session s = session_start(b, NULL, directory);
    session_await_rest(&s);
    const double before = session_usage(&s).cpu_seconds;
    session_press(&s, "k", &answered, NULL);
    session_await_rest(&s);
    const double used = session_usage(&s).cpu_seconds - before;
    session_press(&s, "jkjkjk", &answered, NULL);
    printf("A family of %d tags is drawn in %.2f s of CPU; a key takes %.0f ms at worst\n", tags, used,
           percentile(&answered, 1));
    session_end(&s);
    VEC_FREE(&answered);
    free(directory);
    free(name);
}

static void write_run_with_own_names(const char *directory, int run)
{
    enum { OWN_NAMES = 10 };
    char *const log = xformat("%s/run%d/metrics.csv", directory, run);
    char *const sidecar = xformat("%s/run%d/hparams.yaml", directory, run);
    struct buffer text = {0};
    buffer_printf(&text, "lr: 0.00%d\n", 1 + run % 3);
    for (int i = 0; i < OWN_NAMES; i++)
        buffer_printf(&text, "run%d_setting%d: %d\n", run, i, i);
    if (!file_exists(log)) {
        file_write(sidecar, buffer_bytes(&text));
        buffer_truncate(&text, 0);
        buffer_printf(&text, "step,loss\n1,9\n2,%d.%d\n", run % 3, run % 7);
        file_replace(log, buffer_bytes(&text));
    }
    buffer_free(&text);
    free(sidecar);
    free(log);
}

static void rank_effects(const struct bench *b, int runs)
{
    char *const directory = xformat("%s/own-names-%d", b->directory, runs);
    for (int run = 0; run < runs; run++)
        write_run_with_own_names(directory, run);
    const char *const argv[] = {"sh", "-c", "exec \"$0\" --effects \"$1\" 2>/dev/null", b->tftop, directory, NULL};
    printf("--effects of %d runs that each have ten names of their own: %.2f s\n", runs,
           measure((struct command){argv}, b->repeats).seconds);
    free(directory);
}

/* Each of 60 tuples holds the one before twice, and the first holds the leaf. */
static void refuse_pickle(const struct bench *b, const char *title, struct bytes leaf)
{
    char *const path = xformat("%s/endless.pt", b->directory);
    struct buffer pickle = {0};
    buffer_puts(&pickle, "\x80\x02");
    buffer_add(&pickle, leaf);
    buffer_repeat(&pickle, "2\x86", 60);
    buffer_putc(&pickle, '.');
    torch_file_write(path, buffer_bytes(&pickle), bytes_of("four"));
    const char *const argv[] = {b->tftop, "--variables", path, NULL};
    const struct cost cost = measure((struct command){argv, .until = "past the limit"}, b->repeats);
    printf("A pickle that repeats %s without end is refused in %.2f s and %.0f MB\n", title, cost.seconds,
           cost.peak_megabytes);
    buffer_free(&pickle);
    free(path);
}

void bench_cliffs(const struct bench *b)
{
    struct buffer tensor = {0};
    putchar('\n');
    select_family(b, 20000);
    select_family(b, 200000);
    for (int runs = 300; runs <= 30000; runs *= 10)
        rank_effects(b, runs);
    pickle_put_view(&tensor, (struct written_view){"0", 1, 0, {1, 1}, {1, 1}});
    refuse_pickle(b, "a number", bytes_of("K\x01"));
    refuse_pickle(b, "a tensor", buffer_bytes(&tensor));
    buffer_free(&tensor);
}
