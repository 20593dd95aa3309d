/* What real pixels cost: bytes for a live chart and an idle one, and time for a key. */
#include "session.h"
#include "workload.h"

#include "base/clock.h"

#include <err.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

enum { LIVE_SECONDS = 30, IDLE_SECONDS = 11, STEPS_PER_SECOND = 10, KEY_ROUNDS = 10 };

static const char *const options[] = {"--pixels=off", "--pixels=kitty", "--pixels=sixel"};

static struct session start(const struct bench *b, const char *option, const char *directory)
{
    struct session s = session_start(b, option, directory);
    session_await(&s, "trend");
    session_drain(&s, 2);
    return s;
}

/* The bytes for each second, while every run logs or while none does. */
static double watch(struct session *s, const struct workload *w, const char *directory, int seconds, bool live)
{
    const uint64_t before = s->received;
    const double begun = clock_steady();
    for (int step = 0; step < seconds * STEPS_PER_SECOND; step++) {
        for (int run = 0; live && run < w->runs; run++)
            workload_append(w, directory, run, w->steps + step);
        while (clock_steady() < begun + (step + 1.0) / STEPS_PER_SECOND)
            session_drain(s, 0.005);
    }
    return (double)(s->received - before) / (clock_steady() - begun);
}

static void print_bytes(const struct bench *b, const struct workload *w, const char *option)
{
    char *const directory = workload_prepare(w, b->directory);
    struct session s = start(b, option, directory);
    const uint64_t first = s.received;
    const double idle = watch(&s, w, directory, IDLE_SECONDS, false);
    const double cpu = session_usage(&s).cpu_seconds;
    const double live = watch(&s, w, directory, LIVE_SECONDS, true);
    printf("%-8s %-15s %8.0f kB %7.0f B/s %6.1f kB/s %8.1f %%\n", w->name, option, (double)first / 1000, idle,
           live / 1000, 100 * (session_usage(&s).cpu_seconds - cpu) / LIVE_SECONDS);
    session_end(&s);
    for (int run = 0; run < w->runs; run++)
        workload_forget_appended(directory, run);
    free(directory);
}

static void press(const struct session *s, char key)
{
    if (write(s->terminal, &key, 1) != 1)
        err(1, "write");
}

/* A key is answered when the title names the log axis. Each comes while the picture for the key before is being sent.
 */
static void print_keys(const struct bench *b, const struct workload *w, const char *option)
{
    char *const directory = workload_prepare(w, b->directory);
    struct session s = start(b, option, directory);
    timings answered = {0};
    timings drawn = {0};
    press(&s, 'y');
    session_drain(&s, 1);
    for (int i = 0; i < KEY_ROUNDS * KEY_ROUNDS; i++) {
        press(&s, 'y');
        session_await(&s, "");
        usleep((useconds_t)(i % KEY_ROUNDS) * 500);
        const double pressed = clock_steady();
        press(&s, 'y');
        const double shown = session_await(&s, "log y");
        VEC_PUSH(&answered, shown - pressed);
        VEC_PUSH(&drawn, fmax(shown, session_drain(&s, 0.05)) - pressed);
    }
    printf("%-8s %-15s %8.1f ms %8.1f ms %8.1f ms\n", w->name, option, percentile(&answered, 0.5),
           percentile(&answered, 0.99), percentile(&drawn, 0.5));
    session_end(&s);
    VEC_FREE(&answered);
    VEC_FREE(&drawn);
    free(directory);
}

void bench_pixels(const struct bench *b)
{
    printf("\n%-24s %11s %11s %11s %10s\n", "pixels", "first chart", "idle", "live", "of a core");
    for (size_t i = 0; i < COUNT_OF(options); i++)
        print_bytes(b, &workloads[WORKLOAD_YOUNG], options[i]);
    printf("\n%-24s %11s %11s %11s\n", "keys amid pixels", "median", "p99", "whole chart");
    for (enum workload_id id = WORKLOAD_LONG; id <= WORKLOAD_SWEEP; id++)
        for (size_t i = 0; i < COUNT_OF(options); i++)
            print_keys(b, &workloads[id], options[i]);
}
