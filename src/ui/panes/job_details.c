#include "ui/panes/job_details.h"

#include "query/runs/job_text.h"
#include "query/runs/progress.h"

#include <math.h>

static void write_name(struct doc *doc, int column, const char *label, const struct name *name)
{
    if (!name)
        return;
    doc_label(doc, column, label);
    doc_text(doc, PLAIN, name_bytes(name));
}

static struct label bytes_label(double bytes)
{
    return bytes >= 0 && bytes < LARGEST_PLAN ? human_bytes((uint64_t)bytes) : label_printf("?");
}

static struct label percent_label(double percent)
{
    return isfinite(percent) ? label_printf("%.0f%%", percent) : label_printf("?");
}

static void write_usage(struct doc *doc, int column, const struct job_usage *usage)
{
    doc_label(doc, column, "cpu");
    doc_printf(doc, PLAIN, "%s of a core", percent_label(usage->cpu).text);
    if (usage->processes > 1)
        doc_printf(doc, PLAIN, ", in %s processes", human_grouped(usage->processes).text);
    doc_label(doc, column, "memory");
    doc_puts(doc, PLAIN, bytes_label(usage->memory).text);
    if (!usage->gpus)
        return;
    struct buffer list = {0};
    gpus_put_list(&list, usage->gpus);
    doc_label(doc, column, "gpu");
    doc_printf(doc, PLAIN, "%s · utilisation %s · memory %s", buffer_text(&list), percent_label(usage->gpu_util).text,
               gpu_memory_label(usage->gpu_memory).text);
    buffer_free(&list);
}

static void write_process(struct doc *doc, int column, const struct log_writer *writer, double now)
{
    const struct writer_process *const p = &writer->process;
    doc_label(doc, column, "process");
    if (p->liveness == LIVENESS_ENDED && p->pid)
        doc_printf(doc, PLAIN, "%d, which ended %s ago", (int)p->pid, human_age(now - p->ended_at).text);
    else if (p->liveness == LIVENESS_ENDED)
        doc_puts(doc, PLAIN, "has ended");
    else if (p->is_shared)
        doc_puts(doc, PLAIN, "several have its log open");
    else
        doc_printf(doc, PLAIN, "%d, running for %s", (int)p->pid, human_age(now - p->started_at).text);
    write_name(doc, column, "command", p->is_shared ? NULL : p->command);
    write_name(doc, column, "launcher", p->launcher);
    if (writer->usage.sampled_at > 0)
        write_usage(doc, column, &writer->usage);
}

static void write_batch(struct doc *doc, int column, const struct ui_state *ui, const struct run *run)
{
    const struct batch_job *const job = run->job.batch;
    const double allowed = run_seconds_allowed(run, ui->now);
    const struct error warning = time_limit_warning(run, ui->runs.basis.planned_steps, ui->now);
    write_name(doc, column, "job id", run->job.id);
    if (job->phase)
        doc_printf(doc, PLAIN, ", %s in Slurm", job->state->text);
    if (isnan(allowed))
        return;
    doc_label(doc, column, "time limit");
    doc_printf(doc, PLAIN, "%s, in %s", human_duration(job->time_limit).text, human_age(allowed).text);
    if (warning.text[0]) {
        doc_label(doc, column, "");
        doc_printf(doc, BAD, "The run %s", warning.text);
    }
}

void job_details_write(struct doc *doc, int column, const struct ui_state *ui, const struct run *run)
{
    if (!run->job.host && !run->job.id)
        return;
    doc_heading(doc, "Job");
    write_name(doc, column, "host", run->job.host);
    if (run->job.writer->process.liveness && !run->host->link.is_lost)
        write_process(doc, column, run->job.writer, run_clock(run, ui->now));
    if (run->job.id)
        write_batch(doc, column, ui, run);
}
