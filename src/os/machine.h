/* The machine's processors and memory. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct machine_kind {
    char text[160];
};

/* As uname -sm prints it. */
struct machine_kind machine_kind(void);
/* How many processors this process may run on. */
int machine_cpus(void);
/* Has the heap grow in large steps. Otherwise each few pages that a reader stores cost a system call. */
void machine_tune_heap(void);
/* Gives the pages that are free back to the system. */
void machine_trim_heap(void);

/* Has the calling thread give way to those of usual priority. */
void machine_give_way(void);

/* What the calling thread has done so far. */
struct thread_usage {
    double cpu_seconds;
    long sleeps; /* the times that it gave the processor up to wait; being preempted is not one */
};

struct thread_usage machine_thread_usage(void);

/* Whether the address space is limited, as by ulimit -v, to less than 64 GiB. */
bool machine_limits_addresses(void);
/* Raises the limit on open files as far as it may, and returns it. */
uint64_t machine_allow_descriptors(void);

/* Has the calling thread take subnormal floats for zero, and make none, or stop doing so. */
void machine_flush_subnormals(bool flushes);
