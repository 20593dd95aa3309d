/* What it costs to read another host. This machine stands in for each, through a pipe in place of ssh. */
#include "measure.h"
#include "session.h"
#include "workload.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "io/file.h"
#include "support/files.h"

#include <err.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HOSTS = 32, IDLE_SECONDS = 20, UPDATES = 10, ROUND_TRIP_MS = 100 };

/* The commands get the host in $1, and tftop's command in $2. */
static void stand_in_for_ssh(const struct bench *b, const char *commands)
{
    char *const path = xformat("%s/ssh", b->directory);
    char *const script = xformat("#!/bin/sh\n%s\n", commands);
    file_write(path, bytes_of(script));
    if (chmod(path, S_IRWXU) != 0)
        err(1, "%s", path);
    setenv("TFTOP_SSH", path, 1);
    free(script);
    free(path);
}

static struct cost load(const struct bench *b, const struct workload *w, const char *path)
{
    const char *const argv[] = {b->tftop, "--scalars", "--format", "jsonl", path, NULL};
    expect_lines(argv, workload_series(w));
    return measure((struct command){argv}, b->repeats);
}

static void compare_loads(const struct bench *b, const struct workload *w)
{
    char *const here = workload_prepare(w, b->directory);
    char *const there = xformat("far:%s", here);
    char *const wire = xformat("%s/ssh.wire", b->directory);
    struct file_status sent = {0};
    stand_in_for_ssh(b, "sh -c \"$2\" | tee \"$0.wire\"");
    load(b, w, there);
    file_stat(wire, &sent);
    unlink(wire);
    stand_in_for_ssh(b, "exec sh -c \"$2\"");
    const struct cost local = load(b, w, here);
    const struct cost far = load(b, w, there);
    printf("%-8s %7.3f s %7.3f s %6.2fx %14.1f\n", w->name, local.seconds, far.seconds, far.seconds / local.seconds,
           (double)sent.stamp.size / (double)workload_points(w));
    free(wire);
    free(there);
    free(here);
}

static void watch(const struct bench *b)
{
    const struct workload *const w = &workloads[WORKLOAD_YOUNG];
    char *const directory = workload_prepare(w, b->directory);
    char *const there = xformat("far:%s", directory);
    timings delays = {0};
    struct session s = session_start(b, NULL, there);
    session_await(&s, "trend");
    session_drain(&s, 1);
    const uint64_t before = session_usage(&s).bytes_read;
    for (const double end = clock_steady() + IDLE_SECONDS; clock_steady() < end;)
        session_drain(&s, 0.1);
    const double idle = (double)(session_usage(&s).bytes_read - before) / IDLE_SECONDS;
    for (int i = 0; i < UPDATES; i++) {
        const double start = clock_steady();
        for (int run = 0; run < w->runs; run++)
            workload_append(w, directory, run, w->steps + i);
        VEC_PUSH(&delays, session_await(&s, "") - start);
        session_drain(&s, 0.005);
    }
    session_end(&s);
    printf("An idle host sends %.0f bytes a second. A new point is on the screen within %.0f ms.\n", idle,
           percentile(&delays, 1));
    for (int run = 0; run < w->runs; run++)
        workload_forget_appended(directory, run);
    VEC_FREE(&delays);
    free(there);
    free(directory);
}

static void load_many(const struct bench *b)
{
    const struct workload *const w = &workloads[WORKLOAD_YOUNG];
    char *const directory = workload_prepare(w, b->directory);
    const char *argv[HOSTS + 5] = {b->tftop, "--scalars", "--format", "jsonl"};
    char *paths[HOSTS];
    for (int i = 0; i < HOSTS; i++)
        argv[4 + i] = paths[i] = xformat("far%d:%s", i, directory);
    expect_lines(argv, HOSTS * workload_series(w));
    const struct cost cost = measure((struct command){argv}, b->repeats);
    printf("%d hosts of %d runs each: %.2f s, %.0f MB\n", HOSTS, w->runs, cost.seconds, cost.peak_megabytes);
    for (int i = 0; i < HOSTS; i++)
        free(paths[i]);
    free(directory);
}

static double first_chart(const struct bench *b, const char *path)
{
    struct session s = session_start(b, NULL, path);
    const double seconds = session_await(&s, "trend") - s.started;
    session_end(&s);
    return seconds;
}

static void load_from_afar(const struct bench *b)
{
    const struct workload *const w = &workloads[WORKLOAD_CLUSTER];
    char *const directory = workload_prepare(w, b->directory);
    char *const there = xformat("far:%s", directory);
    const double near_chart = first_chart(b, there);
    const double near_all = load(b, w, there).seconds;
    char *const relay =
        xformat("lag() { /proc/%d/exe --lag %d; }; lag | sh -c \"$2\" | lag", getpid(), ROUND_TRIP_MS / 2);
    stand_in_for_ssh(b, relay);
    printf("%d runs, with %d ms added to each round trip: the first chart in %.2f s (%.2f s without),", w->runs,
           ROUND_TRIP_MS, first_chart(b, there), near_chart);
    printf(" and all in %.2f s (%.2f s)\n", load(b, w, there).seconds, near_all);
    free(relay);
    free(there);
    free(directory);
}

void bench_hosts(const struct bench *b)
{
    printf("\n%-8s %9s %9s %7s %14s\n", "hosts", "here", "there", "", "bytes a point");
    compare_loads(b, &workloads[WORKLOAD_LONG]);
    compare_loads(b, &workloads[WORKLOAD_SWEEP]);
    compare_loads(b, &workloads[WORKLOAD_WIDE]);
    watch(b);
    load_many(b);
    load_from_afar(b);
    unsetenv("TFTOP_SSH");
}
