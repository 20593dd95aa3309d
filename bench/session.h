/* Drives a program on a pseudo-terminal of 200 by 50, and times what it sends back. */
#pragma once

#include "bench.h"

#include "base/vec.h"

#include <stdint.h>
#include <sys/types.h>

struct session {
    pid_t pid;
    int terminal;
    double started; /* clock_steady time */
    uint64_t received;
};

/* The arguments end with NULL. The program may open only 256 files. */
struct session session_run(const char *const *argv);
/* Of tftop. `option` may be NULL. */
struct session session_start(const struct bench *b, const char *option, const char *path);
/* Returns its peak resident memory, in millions of bytes. */
double session_end(struct session *s);
/* For a mode that has no way to end well. It must still be running. */
void session_kill(struct session *s);

/* Returns the clock_steady time at which the text came. */
double session_await(struct session *s, const char *text);
/* Reads until nothing has come for so many seconds. Returns when the last byte came, or NaN if none did. */
double session_drain(struct session *s, double silence);

/* Reads until the program has used next to no CPU for a second. */
void session_await_rest(struct session *s);
/* Calls `act` so many times a second for so many seconds, and returns the share of a core that the program used. */
double session_share_during(struct session *s, int rate, int seconds, void (*act)(const char *path, int count),
                            const char *path);

typedef VEC(double) timings;

/* Presses each of the keys, all of which must change the screen. Appends the seconds until the answering frame is
 * whole, and until the frames that refine it are over too. */
void session_press(struct session *s, const char *keys, timings *answered, timings *settled);
/* In milliseconds. Sorts the timings. */
double percentile(timings *t, double share);

struct usage {
    double cpu_seconds;
    uint64_t bytes_read;
    uint64_t resident_bytes;
};

struct usage session_usage(const struct session *s);
