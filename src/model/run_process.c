#include "model/run_process.h"

#include "model/log_pace.h"

#include <math.h>

/* A killed job's logs end at different times, since some were buffered. */
enum { BUFFERED_SECONDS = 150, CLOCKS_DIFFER_SECONDS = 60 };

static const struct log_file *later(const struct log_file *a, const struct log_file *b)
{
    return !a || b->modified > a->modified ? b : a;
}

/* Launchers and job scripts also hold a console open, so its writer says less than a logger's. */
static bool is_console(const struct log_file *file)
{
    return file->facts.source == SOURCE_CONSOLE || file->facts.source == SOURCE_NONE;
}

static const struct log_file *better_witness(const struct log_file *a, const struct log_file *b)
{
    if (a && is_console(a) != is_console(b))
        return is_console(a) ? b : a;
    if (a && a->writer.process.has_moved_on != b->writer.process.has_moved_on)
        return a->writer.process.has_moved_on ? b : a;
    /* The order of the files is stable, while their times change with each write. */
    return !a || b->writer.process.started_at > a->writer.process.started_at ? b : a;
}

/* Whether the file shows that the job has gone on, after the writer of `ended` had stopped. */
static bool outlives(const struct log_file *file, const struct log_file *ended)
{
    const struct writer_process *const own = &file->writer.process;
    const struct writer_process *const gone = &ended->writer.process;
    if (own->liveness == LIVENESS_ENDED || file->is_copy || (!log_file_is_log(file) && !own->liveness))
        return false;
    if (own->liveness == LIVENESS_ALIVE && (!is_console(file) || own->started_at > ended->modified))
        return true;
    /* Another try, or a rank on another host. */
    if (file->facts.claim.host && fmax(file->modified, file->facts.claim.created) >= ended->facts.claim.created)
        return file->facts.claim.host != gone->host || file->modified > ended->modified;
    return file->modified > fmax(ended->modified + BUFFERED_SECONDS, gone->pid ? gone->ended_at : 0);
}

static bool is_outlived(const struct run *run, const struct log_file *ended)
{
    VEC_EACH (i, &run->files)
        if (outlives(run->files.at[i], ended))
            return true;
    return false;
}

static const struct name *job_id_of(const struct log_file *file)
{
    return file->facts.claim.job_id ? file->facts.claim.job_id : file->writer.process.job_id;
}

/* The files that best speak for the run. Any may be NULL. */
struct witnesses {
    const struct log_file *alive, *ended, *with_host, *with_job;
};

static struct witnesses find_witnesses(const struct run *run)
{
    struct witnesses w = {0};
    VEC_EACH (i, &run->files) {
        const struct log_file *const file = run->files.at[i];
        const enum liveness liveness = file->writer.process.liveness;
        w.alive = liveness == LIVENESS_ALIVE ? better_witness(w.alive, file) : w.alive;
        w.ended = liveness == LIVENESS_ENDED ? later(w.ended, file) : w.ended;
        w.with_host = file->facts.claim.host ? later(w.with_host, file) : w.with_host;
        /* A file that names the job itself says more than a process that ran within it. */
        if (job_id_of(file) && w.with_job && job_id_of(file) == job_id_of(w.with_job))
            w.with_job = w.with_job->facts.claim.job_id ? w.with_job : file;
        else if (job_id_of(file))
            w.with_job = later(w.with_job, file);
    }
    return w;
}

static void measure_progress(struct run *run)
{
    VEC_EACH (i, &run->files) {
        log_measure_pauses(run->files.at[i], run->job.started_at);
        run->job.progressed_at = fmax(run->job.progressed_at, log_last_progress(run->files.at[i]));
    }
}

void run_find_process(struct run *run)
{
    static const struct log_writer nobody;
    const struct witnesses w = find_witnesses(run);
    const struct log_file *const lead = w.ended && !is_outlived(run, w.ended) ? w.ended : w.alive;
    struct run_job *const job = &run->job;
    *job = (struct run_job){.writer = lead ? &lead->writer : &nobody,
                            .batch = w.with_job ? &w.with_job->writer.batch : &nobody.batch,
                            .id = w.with_job ? job_id_of(w.with_job) : NULL,
                            .is_whole_batch = w.with_job && w.with_job->facts.claim.job_id};
    job->liveness = job->writer->process.liveness;
    job->started_at = job->writer->process.started_at;
    job->host = lead ? lead->writer.process.host : job->batch->nodes;
    job->host = job->host || !w.with_host ? job->host : w.with_host->facts.claim.host;
    if (!lead && job->batch->phase == BATCH_RUNNING && job->is_whole_batch) {
        job->liveness = LIVENESS_ALIVE;
        job->started_at = job->batch->started_at;
    }
    if (job->liveness == LIVENESS_ALIVE)
        measure_progress(run);
}

/* A Slurm job may hold a shell, or several trainings. Its end is that of one of them only if it cut that one short. */
static bool batch_end_applies(const struct run *run)
{
    const struct run_job *const job = &run->job;
    if (job->batch->phase < BATCH_DONE || job->liveness == LIVENESS_ALIVE ||
        run->updated > job->batch->ended_at + CLOCKS_DIFFER_SECONDS)
        return false;
    return job->is_whole_batch || (job->batch->cause > CAUSE_ERROR && run->facts.outcome != OUTCOME_DONE &&
                                   job->writer->process.ended_at > job->batch->ended_at - CLOCKS_DIFFER_SECONDS);
}

void run_take_batch_outcome(struct run *run)
{
    const struct batch_job *const batch = run->job.batch;
    struct log_facts *const facts = &run->facts;
    if (!batch_end_applies(run))
        return;
    facts->outcome = MAX(facts->outcome, batch->phase == BATCH_DONE ? OUTCOME_DONE : OUTCOME_FAILED);
    /* To the job, a time limit looks like a cancellation, and running out of memory like any other kill. */
    const bool says_more = !facts->cause || (facts->cause == CAUSE_CANCELLED && batch->cause > CAUSE_ERROR) ||
                           batch->cause == CAUSE_OUT_OF_MEMORY;
    if (batch->phase == BATCH_FAILED && says_more && facts->cause != batch->cause) {
        facts->cause = batch->cause;
        facts->detail = name_format("Slurm job %s: %s", batch->id->text, batch->state->text);
    }
}

static void add_sample(struct run *run, const char *tag, double time, double value)
{
    if (isnan(value))
        return;
    struct block_builder builder = {0};
    builder_add(&builder, 0, time, number_f64(value));
    if (log_file_add(run->samples,
                     (struct series_block){name_of(tag), NULL, KIND_SCALAR, builder_seal(&builder, NULL)}))
        run->relink = true;
    builder_free(&builder);
}

bool run_sample_gpus(struct run *run)
{
    enum { LEAST_SECONDS = 1 };
    const struct job_usage *const usage = &run->job.writer->usage;
    if (!usage->gpus || (run->samples && usage->sampled_at < run->samples->last_time + LEAST_SECONDS))
        return false;
    if (!run->samples) {
        run->samples = xmalloc(sizeof *run->samples);
        *run->samples = (struct log_file){.host = run->files.at[0]->host, .path = name_of("nvidia-smi"), .run = run};
        log_file_empty(run->samples);
    }
    add_sample(run, SYSTEM_TAG_PREFIX "gpu_util", usage->sampled_at, usage->gpu_util);
    add_sample(run, SYSTEM_TAG_PREFIX "gpu_memory_GiB", usage->sampled_at, usage->gpu_memory / BYTES_IN_GIB);
    return true;
}
