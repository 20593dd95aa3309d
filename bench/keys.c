/* How soon the screen appears, and how soon it answers a key. */
#include "session.h"
#include "workload.h"

#include "base/clock.h"

#include <math.h>
#include <stdio.h>

enum { ROUNDS = 4, LEAST_LOADS = 10, LEAST_KEYS_IN_LOADS = 300 };

/* Smoothing stays on throughout. At every zoom, the cursor moves and the smoothing, the axis and the tag change. */
static void explore(struct session *s, const struct workload *w, timings *answered, timings *settled)
{
    const int zooms = (int)log2(w->steps / 8.0);
    for (int i = 0; i < zooms; i++)
        session_press(s, "hhlsSyyjk+", answered, settled);
    session_press(s, "<>", answered, settled);
    for (int i = 0; i < zooms; i++)
        session_press(s, "-", answered, settled);
    session_press(s, "0gg2G1", answered, settled);
    session_press(s, w->runs > 1 ? "sSG\r" : "", answered, settled);
}

/* A load is over so soon that it takes several to catch enough keys for a percentile. */
static void during_load(const struct bench *b, const char *directory, timings *first, timings *answered)
{
    for (int i = 0; i < LEAST_LOADS || answered->len < LEAST_KEYS_IN_LOADS; i++) {
        struct session s = session_start(b, NULL, directory);
        VEC_PUSH(first, session_await(&s, "quit") - s.started);
        for (uint64_t read = 0; session_usage(&s).bytes_read > read + 1000;) {
            read = session_usage(&s).bytes_read;
            session_press(&s, "\t", answered, NULL);
        }
        session_end(&s);
    }
}

static void print_row(const struct bench *b, const struct workload *w)
{
    char *const directory = workload_prepare(w, b->directory);
    timings first = {0};
    timings loading = {0};
    timings answered = {0};
    timings settled = {0};
    during_load(b, directory, &first, &loading);
    struct session s = session_start(b, "--smoothing=0.6", directory);
    session_await(&s, "smoothing");
    session_drain(&s, 1);
    for (int i = 0; i < ROUNDS; i++)
        explore(&s, w, &answered, &settled);
    const double peak = session_end(&s);
    printf("%-8s %8.1f ms %8.1f ms %8.1f ms %8.1f ms %8.1f ms %6zu %6.0f MB\n", w->name, percentile(&first, 0.5),
           percentile(&loading, 0.99), percentile(&answered, 0.5), percentile(&answered, 0.99),
           percentile(&settled, 0.99), answered.len, peak);
    VEC_FREE(&first);
    VEC_FREE(&loading);
    VEC_FREE(&answered);
    VEC_FREE(&settled);
    free(directory);
}

static void print_heading(void)
{
    printf("\n%-8s %11s %11s %11s %11s %11s %6s %9s\n", "keys", "first frame", "loading p99", "median", "p99",
           "settled p99", "keys", "peak");
}

void bench_keys(const struct bench *b)
{
    print_heading();
    for (enum workload_id id = WORKLOAD_LONG; id <= WORKLOAD_MEDIA; id++)
        print_row(b, &workloads[id]);
}

void bench_keys_tenfold(const struct bench *b)
{
    print_heading();
    print_row(b, &workloads[WORKLOAD_TENFOLD]);
}
