#include "query/runs/job_text.h"

#include "query/runs/progress.h"

#include <math.h>

void gpus_put_list(struct buffer *out, uint64_t gpus)
{
    for (const char *separator = ""; gpus; gpus &= gpus - 1, separator = ",")
        buffer_printf(out, "%s%d", separator, __builtin_ctzll(gpus));
}

struct label gpu_memory_label(double bytes)
{
    return isfinite(bytes) ? label_printf("%.1f GiB", bytes / BYTES_IN_GIB) : label_printf("?");
}

struct error time_limit_warning(const struct run *run, int64_t given_steps, double now)
{
    struct error warning = {""};
    const double allowed = run_seconds_allowed(run, now);
    const double needed = isnan(allowed) ? allowed : run_progress(run, given_steps, now).seconds_left;
    if (needed > allowed)
        error_set(&warning, "needs about %s more, but Slurm ends job %s in %s", human_age(needed).text,
                  run->job.id->text, human_age(allowed).text);
    return warning;
}
