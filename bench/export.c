/* How fast points are printed, loading included. */
#include "bench.h"

#include "measure.h"
#include "workload.h"

#include <stdio.h>

void bench_export(const struct bench *b)
{
    const struct workload *const w = &workloads[WORKLOAD_LONG];
    char *const directory = workload_prepare(w, b->directory);
    const char *const argv[] = {b->tftop, "--export", directory, NULL};
    expect_lines(argv, 1 + workload_points(w));
    const struct cost cost = measure((struct command){argv}, b->repeats);
    printf("\n--export of %s: %.2f s, %.2f million rows a second, peak %.0f MB\n", w->name, cost.seconds,
           (double)workload_points(w) / cost.seconds / 1e6, cost.peak_megabytes);
    free(directory);
}
