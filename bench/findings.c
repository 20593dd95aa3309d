/* What findings and a derived series add to a load. */
#include "bench.h"

#include "measure.h"
#include "workload.h"

#include <stdio.h>

static double cpu_seconds(const struct bench *b, const char *directory, const char *columns, const char *option)
{
    const char *const argv[] = {b->tftop, "--no-processes", "--list", "--columns", columns, directory, option, NULL};
    return measure((struct command){argv}, b->repeats).cpu_seconds;
}

void bench_findings(const struct bench *b)
{
    static const enum workload_id ids[] = {WORKLOAD_LONE, WORKLOAD_SWEEP, WORKLOAD_WIDE, WORKLOAD_FLEET,
                                           WORKLOAD_HORDE};
    printf("\n%-8s %9s %9s %9s\n", "findings", "load, CPU", "findings", "--define");
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        char *const directory = workload_prepare(&workloads[ids[i]], b->directory);
        cpu_seconds(b, directory, "run", NULL); /* warms the cache */
        const double plain = cpu_seconds(b, directory, "run", NULL);
        const double diagnosed = cpu_seconds(b, directory, "run,findings", NULL);
        const double derived = cpu_seconds(b, directory, "run", "--define=ppl=exp(layer_0/loss)");
        printf("%-8s %7.3f s %+8.0f%% %+8.0f%%\n", workloads[ids[i]].name, plain, 100 * (diagnosed / plain - 1),
               100 * (derived / plain - 1));
        free(directory);
    }
}
