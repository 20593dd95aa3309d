/* How long it takes to load a directory, and in how much memory. --scalars loads the same model as the screen. */
#include "bench.h"

#include "base/human.h"
#include "peer.h"
#include "workload.h"

#include <stdio.h>

static struct cost load_by_tftop(const struct bench *b, const struct workload *w, const char *directory)
{
    const char *const argv[] = {b->tftop, "--scalars", "--format", "jsonl", directory, NULL};
    expect_lines(argv, workload_series(w));
    return measure((struct command){argv}, b->repeats);
}

static struct cost read_by_cat(const struct bench *b, const char *directory)
{
    const char *const argv[] = {"sh", "-c", "exec cat \"$0\"/*/*", directory, NULL};
    measure((struct command){argv}, 1); /* warms the images too, which tftop does not read */
    return measure((struct command){argv}, b->repeats);
}

static void print_row(const struct bench *b, const struct workload *w, const char *directory, bool with_peer)
{
    const struct cost cat = read_by_cat(b, directory);
    const struct cost ours = load_by_tftop(b, w, directory);
    printf("%-8s %12s %7.3f s %7.3f s %6.0f MB", w->name, human_grouped(workload_points(w)).text, cat.seconds,
           ours.seconds, ours.peak_megabytes);
    if (with_peer) {
        const struct cost peer = peer_load(b, directory);
        printf(" %7.2f s %6.0f MB %8.1fx", peer.seconds, peer.peak_megabytes, peer.seconds / ours.seconds);
    }
    putchar('\n');
}

static void print_table(const struct bench *b, const enum workload_id *ids, size_t count)
{
    char *directories[WORKLOAD_COUNT];
    for (size_t i = 0; i < count; i++)
        directories[i] = workload_prepare(&workloads[ids[i]], b->directory);
    putchar('\n');
    const bool with_peer = peer_introduce(b);
    printf("%-8s %12s %9s %9s %9s", "load", "points", "cat", "tftop", "peak");
    if (with_peer)
        printf(" %9s %9s %9s", "peer", "peak", "speed-up");
    putchar('\n');
    for (size_t i = 0; i < count; i++) {
        print_row(b, &workloads[ids[i]], directories[i], with_peer);
        free(directories[i]);
    }
}

void bench_load(const struct bench *b)
{
    static const enum workload_id ids[] = {WORKLOAD_LONG, WORKLOAD_SWEEP, WORKLOAD_WIDE, WORKLOAD_MEDIA};
    print_table(b, ids, COUNT_OF(ids));
}

void bench_load_tenfold(const struct bench *b)
{
    static const enum workload_id ids[] = {WORKLOAD_LONG, WORKLOAD_TENFOLD};
    print_table(b, ids, COUNT_OF(ids));
}
