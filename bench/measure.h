/* Times other programs. One that fails ends the benchmark, since its time would mean nothing. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MOST_REPEATS = 99 };

struct command {
    const char *const *argv; /* ends with NULL; the program is looked up on PATH */
    const char *until;       /* if set, the program is timed to this text on standard error, and then killed */
};

struct cost {
    double seconds;
    double peak_megabytes; /* resident, in millions of bytes */
    double cpu_seconds;    /* of all threads, which other work on the machine changes less */
};

/* The median times and the highest peak of several runs, with standard output thrown away. */
struct cost measure(struct command command, int repeats);
/* Runs the program once, which also warms the cache, and insists on this many lines of output. */
void expect_lines(const char *const *argv, uint64_t expected);
/* False if the program cannot be started or prints nothing. */
bool read_first_line(const char *const *argv, char *line, int size);
