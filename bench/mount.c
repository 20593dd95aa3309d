/* Loading from a mount on which every lookup and read takes 3 ms. slow_mount.c, preloaded, makes it so. */
#include "base/clock.h"
#include "peer.h"
#include "session.h"
#include "workload.h"

#include <err.h>
#include <stdio.h>
#include <unistd.h>

#define SLOW_MOUNT_LIBRARY "bench/slow-mount.so"

static void load_cluster(const struct bench *b, const char *directory, bool with_peer)
{
    const struct workload *const w = &workloads[WORKLOAD_CLUSTER];
    const char *const all[] = {b->tftop, "--scalars", "--format", "jsonl", directory, NULL};
    const char *const one[] = {b->tftop, "--scalars", "--format", "jsonl", "-r", "^run7$", directory, NULL};
    expect_lines(all, workload_series(w));
    const double ours = measure((struct command){all}, b->repeats).seconds;
    printf("%d runs: %.2f s", w->runs, ours);
    if (with_peer) {
        const double peer = peer_load(b, directory).seconds;
        printf("; the peer takes %.1f s, %.0f times as long", peer, peer / ours);
    }
    expect_lines(one, (uint64_t)w->tags);
    printf("\nOne of them, chosen with -r: %.2f s\n", measure((struct command){one}, b->repeats).seconds);
}

static void time_first_chart(const struct bench *b, const char *directory)
{
    struct session s = session_start(b, NULL, directory);
    printf("One run beside %d folders: its chart after %.2f s\n", workloads[WORKLOAD_FOLDERS].data_folders,
           session_await(&s, "trend") - s.started);
    session_end(&s);
}

void bench_mount(const struct bench *b)
{
    char *const cluster = workload_prepare(&workloads[WORKLOAD_CLUSTER], b->directory);
    char *const folders = workload_prepare(&workloads[WORKLOAD_FOLDERS], b->directory);
    puts("\nWith 3 ms added to every lookup and read.");
    const bool with_peer = peer_introduce(b);
    /* The loader would only warn, and the figures would be a local disk's. */
    if (access(SLOW_MOUNT_LIBRARY, R_OK) != 0)
        err(1, SLOW_MOUNT_LIBRARY);
    setenv("LD_PRELOAD", SLOW_MOUNT_LIBRARY, 1);
    setenv("SLOW_MOUNT", b->directory, 1);
    load_cluster(b, cluster, with_peer);
    time_first_chart(b, folders);
    unsetenv("LD_PRELOAD");
    free(cluster);
    free(folders);
}
