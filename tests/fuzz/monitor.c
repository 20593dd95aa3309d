/* What /proc, nvidia-smi and Slurm print, and the names that say who wrote a log. */
#include "base/limits.h"
#include "format/console/job_id.h"
#include "format/tfevents/event_name.h"
#include "fuzz/fuzz.h"
#include "io/procfs.h"
#include "load/monitor/gpu_report.h"
#include "load/monitor/slurm.h"

static void read_as_gpus(struct bytes input)
{
    struct gpu_report report = {0};
    const size_t taken = gpu_report_take(input, &report);
    INSIST(taken <= input.len && !taken == !report.gpus.len && report.gpus.len <= LIMIT_GPUS);
    VEC_EACH (i, &report.users)
        INSIST(report.users.at[i].gpu < report.gpus.len && !(report.users.at[i].memory < 0));
    gpu_report_free(&report);
}

static void read_as_slurm(struct bytes input)
{
    struct slurm_question asked[] = {{name_of("12")}, {name_of("12_3")}};
    slurm_take_reply(input, &(slurm_questions){asked, COUNT_OF(asked)});
    for (size_t i = 0; i < COUNT_OF(asked); i++)
        INSIST(!asked[i].answer.phase ||
               (asked[i].answer.id == asked[i].id && asked[i].answer.state && asked[i].answer.time_limit >= 0));
}

/* An id becomes an argument of squeue. */
static void read_as_console(struct bytes input)
{
    struct job_id printed = {0};
    char *const base = xformat("%.*s", (int)MIN(input.len, LIMIT_KEY_BYTES), input.len ? (const char *)input.data : "");
    job_id_take_line(&printed, input);
    const struct name *const id = job_id_of_console(&printed, base);
    INSIST(!id || (id->len && id->len <= LIMIT_JOB_ID_BYTES && strspn(id->text, "0123456789_") == id->len));
    free(base);
}

static void run(struct bytes input)
{
    struct proc_stat stat;
    const struct writer_claim claim = event_name_claim(input);
    INSIST(claim.pid >= 0 && (claim.host || !claim.pid));
    INSIST(!proc_parse_stat(input, &stat) ||
           (stat.parent >= 0 && stat.cpu_seconds >= 0 && strlen(stat.name) < sizeof stat.name));
    INSIST(proc_field(input, '\n', "Pss:").len <= input.len);
    read_as_gpus(input);
    read_as_slurm(input);
    read_as_console(input);
}

static void sow(seed_list *out, const char *path, struct bytes content)
{
    static const char report[] =
        "Timestamp : x\nAttached GPUs : 1\nGPU 0:1\n    FB Memory Usage\n        Used : 5 MiB\n"
        "    Utilization\n        Gpu : 5 %\n    Processes\n        Process ID : 7\n"
        "            Used GPU Memory : N/A\n\n";
    static const char *const texts[] = {
        report,
        "7 (a) b) S 1 7 7 0 -1 64 1 0 0 0 5 6 0 0 20 0 1 0 300 4096 12 9\nPss: 4 kB\n",
        "12|12|RUNNING|a[1-2]|1|2|3|1-02:03:04\n12_3|14|CANCELLED by 5|None assigned|1|Unknown|3|UNLIMITED\n",
        "events.out.tfevents.17.10.0.0.1.55.0.v2.gz",
        "slurm-12_3.out",
        "error: *** JOB 12 ON a CANCELLED AT x ***",
    };
    (void)path;
    (void)content;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        seed_add(out, bytes_of(texts[i]));
}

const struct target monitor_target = {"monitor", run, sow};
