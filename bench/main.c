/* Runs the benchmarks named on the command line, or all but the slowest. `make bench` builds and starts this. */
#include "bench.h"

#include "base/pool.h"
#include "measure.h"

#include <err.h>
#include <stdio.h>
#include <string.h>

static const struct benchmark {
    const char *name;
    void (*run)(const struct bench *b);
    bool by_default;
    const char *about;
} benchmarks[] = {
    {"load", bench_load, true, "load four workloads (2.5 GB on disk), beside cat and the peer"},
    {"export", bench_export, true, "print ten million points as CSV"},
    {"findings", bench_findings, true, "what findings and a derived series add to a load"},
    {"text-logs", bench_text_logs, true, "load ten million values of CSV and of JSON lines, and skip data sets"},
    {"console", bench_console, true, "load console logs of a million lines, beside a regex loop in Python"},
    {"wandb", bench_wandb, true, "load a W&B file of 1 GB, beside wandb's own reader and its viewer, LEET"},
    {"states", bench_states, true, "load HuggingFace's states: 300 checkpoints, and one of 72 MB"},
    {"mlflow", bench_mlflow, true, "load and watch an mlflow.db of 10,000 runs"},
    {"cliffs", bench_cliffs, true, "200,000 tags in a family, names that no two runs share, and endless pickles"},
    {"jobs", bench_jobs, true, "join the sources of 5,000 jobs"},
    {"processes", bench_processes, true, "watch 5,000 runs among 2,000 processes"},
    {"keys", bench_keys, true, "the first frame, and from a key to its frame"},
    {"follow", bench_follow, true, "watch 5,000 runs of which 10 are live"},
    {"hosts", bench_hosts, true, "load and watch other hosts, through a pipe"},
    {"mount", bench_mount, true, "load with 3 ms added to every call, beside the peer"},
    {"project", bench_project, true, "watch a run that has a large data set beside it"},
    {"extremes", bench_extremes, true, "replaced files, 20,000 runs, restarting steps, and little memory"},
    {"pixels", bench_pixels, true, "bytes and keys with kitty's graphics and with sixel"},
    {"graph", bench_graph, true, "open, search and compare large graphs"},
    {"compute", bench_compute, true, "compute MobileNetV2 on one image"},
    {"weights", bench_weights, true, "check checkpoints of 2 GB, beside cat"},
    {"listing", bench_listing, true, "list weights of 10 GB (sparse) in each format"},
    {"records", bench_records, true, "check and print a million Examples"},
    {"tenfold", bench_load_tenfold, false, "load 100 million points (5.6 GB more on disk); only when named"},
    {"tenfold-keys", bench_keys_tenfold, false, "keys on those 100 million points; only when named"},
    {"tenfold-text-logs", bench_text_logs_tenfold, false, "text-logs at ten times the size (8 GB); only when named"},
    {"tenfold-console", bench_console_tenfold, false, "console at ten times the size (3 GB); only when named"},
    {"tenfold-wandb", bench_wandb_tenfold, false, "load a W&B file of 10 GB; only when named"},
};

static _Noreturn void usage(void)
{
    fputs("usage: tftop-bench TFTOP [BENCHMARK...], or make bench [BENCH='BENCHMARK...']\n\n", stderr);
    for (size_t i = 0; i < COUNT_OF(benchmarks); i++)
        fprintf(stderr, "  %-20s %s\n", benchmarks[i].name, benchmarks[i].about);
    fputs("\n  TFTOP_BENCH_DIR      where generated data is kept (default bench-data)\n"
          "  TFTOP_BENCH_PEER     the server binary of tensorboard-data-server (default server, on PATH)\n"
          "  TFTOP_BENCH_PYTHON   Python, with wandb for that benchmark (default python3)\n"
          "  TFTOP_BENCH_REPEATS  how many timings each median is taken from (default 3)\n",
          stderr);
    exit(2);
}

static const struct benchmark *benchmark_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(benchmarks); i++)
        if (strcmp(benchmarks[i].name, name) == 0)
            return &benchmarks[i];
    warnx("no benchmark is named '%s'", name);
    usage();
}

static const char *setting(const char *name, const char *otherwise)
{
    const char *const value = getenv(name);
    return value && value[0] ? value : otherwise;
}

static int repeats(void)
{
    char *end;
    const long count = strtol(setting("TFTOP_BENCH_REPEATS", "3"), &end, 10);
    if (*end || count < 1 || count > MOST_REPEATS)
        errx(2, "TFTOP_BENCH_REPEATS must be a number from 1 to %d", MOST_REPEATS);
    return (int)count;
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "--lag") == 0) {
        lag(strtod(argv[2], NULL) / 1000);
        return 0;
    }
    if (argc < 2 || argv[1][0] == '-')
        usage();
    for (int i = 2; i < argc; i++)
        benchmark_named(argv[i]);
    const struct bench b = {argv[1], setting("TFTOP_BENCH_PEER", "server"), setting("TFTOP_BENCH_DIR", "bench-data"),
                            repeats(), setting("TFTOP_BENCH_PYTHON", "python3")};
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("Whole processes on a warm cache, median of %d; tftop reads with %d threads.\n", b.repeats,
           pool_default_threads());
    for (size_t i = 0; i < COUNT_OF(benchmarks); i++)
        if (argc == 2 && benchmarks[i].by_default)
            benchmarks[i].run(&b);
    for (int i = 2; i < argc; i++)
        benchmark_named(argv[i])->run(&b);
    return 0;
}
