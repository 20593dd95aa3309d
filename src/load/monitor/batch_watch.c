#include "load/monitor/batch_watch.h"

#include "base/clock.h"
#include "base/limits.h"

enum { ASKING_SECONDS = 30, CLOCKS_DIFFER_SECONDS = 300, MOST_MISSES = 3 };

struct known_job {
    struct batch_job job;
    double answered_at; /* Unix time */
    uint32_t misses;    /* answers in a row that did not have it */
    bool is_asked;
};

static void ask(struct background_task *e)
{
    struct batch_watch *const b = (struct batch_watch *)e;
    b->is_whole = slurm_ask(&b->questions);
}

static void take_answers(struct background_task *e)
{
    struct batch_watch *const b = (struct batch_watch *)e;
    VEC_EACH (i, &b->questions) {
        struct known_job *const known = map_get(&b->known, map_key(b->questions.at[i].id));
        const struct batch_job answer = b->questions.at[i].answer;
        /* A job that was running is no longer known to be. */
        known->job = answer.phase || known->job.phase < BATCH_DONE ? answer : known->job;
        known->misses = answer.phase ? 0 : known->misses + (b->is_whole ? MOST_MISSES : 1);
        known->answered_at = clock_wall();
        known->is_asked = false;
    }
    b->questions.len = 0;
}

void batch_watch_init(struct batch_watch *b)
{
    *b = (struct batch_watch){.background_task = {.run = ask, .finish = take_answers}};
}

static const struct name *id_of(const struct watched_log *w)
{
    return w->log.claim.job_id ? w->log.claim.job_id : w->found.process.job_id;
}

/* Ids are used again, and a log may be a copy from another cluster. A requeued job counts as submitted again. */
static bool fits(const struct batch_job *job, const struct watched_log *w)
{
    const double modified = file_stamp_modified(&w->log.stamp);
    return !w->log.claim.job_id || (modified > job->submitted_at - CLOCKS_DIFFER_SECONDS &&
                                    (job->phase < BATCH_DONE || modified < job->ended_at + CLOCKS_DIFFER_SECONDS));
}

/* A job that has ended may be requeued, and then its log grows again. */
static bool may_have_changed(const struct known_job *known, const struct watched_log *w)
{
    enum { QUIET_SECONDS = 3600 };
    const double unseen_from = known->answered_at - (known->job.phase ? 0 : QUIET_SECONDS);
    if (known->job.phase ? known->job.phase < BATCH_DONE : known->misses < MOST_MISSES)
        return true;
    return file_stamp_modified(&w->log.stamp) > unseen_from;
}

static int compare_newest_first(const void *a, const void *b)
{
    return name_compare(((const struct slurm_question *)b)->id, ((const struct slurm_question *)a)->id);
}

static void start_asking(struct batch_watch *b, struct pool *pool)
{
    VEC_SORT(&b->questions, compare_newest_first);
    while (b->questions.len > LIMIT_SLURM_JOBS)
        ((struct known_job *)map_get(&b->known, map_key(b->questions.at[--b->questions.len].id)))->is_asked = false;
    b->background_task.due = clock_steady() + ASKING_SECONDS;
    background_task_start(&b->background_task, pool);
}

void batch_watch_update(struct batch_watch *b, const watched_logs *logs, struct pool *pool)
{
    const bool may_ask = !b->background_task.is_out && clock_steady() >= b->background_task.due;
    VEC_EACH (i, logs) {
        struct watched_log *const w = logs->at[i];
        const struct name *const id = id_of(w);
        if (id && !map_get(&b->known, map_key(id)))
            map_put(&b->known, map_key(id), xcalloc(1, sizeof(struct known_job)));
        struct known_job *const known = id ? map_get(&b->known, map_key(id)) : NULL;
        w->found.batch = known && fits(&known->job, w) ? known->job : (struct batch_job){0};
        if (known && may_ask && !known->is_asked && may_have_changed(known, w)) {
            known->is_asked = true;
            VEC_PUSH(&b->questions, (struct slurm_question){id});
        }
    }
    if (may_ask && b->questions.len)
        start_asking(b, pool);
}

void batch_watch_free(struct batch_watch *b)
{
    VEC_FREE(&b->questions);
    map_free_values(&b->known);
}
