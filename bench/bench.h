/* What every benchmark is given. To add one, write its file and give it a row in main.c. */
#pragma once

#include "base/alloc.h"

struct bench {
    const char *tftop;     /* the program under test */
    const char *peer;      /* TensorBoard's data server, which may be absent */
    const char *directory; /* keeps generated data between runs */
    int repeats;
    const char *python; /* one that has wandb, perhaps */
};

void bench_load(const struct bench *b);
void bench_load_tenfold(const struct bench *b);
void bench_export(const struct bench *b);
void bench_findings(const struct bench *b);
void bench_keys(const struct bench *b);
void bench_keys_tenfold(const struct bench *b);
void bench_follow(const struct bench *b);
void bench_text_logs(const struct bench *b);
void bench_text_logs_tenfold(const struct bench *b);
void bench_console(const struct bench *b);
void bench_console_tenfold(const struct bench *b);
void bench_wandb(const struct bench *b);
void bench_wandb_tenfold(const struct bench *b);
void bench_states(const struct bench *b);
void bench_mlflow(const struct bench *b);
void bench_cliffs(const struct bench *b);
void bench_jobs(const struct bench *b);
void bench_processes(const struct bench *b);
void bench_mount(const struct bench *b);
void bench_project(const struct bench *b);
void bench_extremes(const struct bench *b);
void bench_pixels(const struct bench *b);
void bench_graph(const struct bench *b);
void bench_compute(const struct bench *b);
void bench_weights(const struct bench *b);
void bench_listing(const struct bench *b);
void bench_records(const struct bench *b);
void bench_hosts(const struct bench *b);

/* For `tftop-bench --lag MILLISECONDS`: copies standard input to standard output, so much later. */
void lag(double seconds);
