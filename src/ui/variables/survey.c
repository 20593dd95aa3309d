#include "ui/variables/survey.h"

#include "base/clock.h"
#include "load/fetch/checkpoint.h"

/* Each task is this long, or one tensor if that takes longer, and its figures are shown when it ends. */
#define TASK_SECONDS 0.15
#define LOOK_AGAIN_SECONDS 1.0

enum survey_step {
    STEP_BEGIN,
    STEP_GO_ON,
    STEP_LOOK_AGAIN, /* at the files alone */
};

struct survey_task {
    struct task task;
    enum survey_step step;
    struct shared_weights *now, *before;
    const struct name *earlier; /* may be NULL */
    size_t first;

    struct weights_files files;
    VEC(struct weight_figures) figures;
};

static void release_weights(struct refcount *count)
{
    weights_free(&((struct shared_weights *)count)->weights);
}

struct shared_weights *shared_weights_create(void)
{
    return refcount_create(sizeof(struct shared_weights), release_weights);
}

static void list_earlier(struct survey_task *t)
{
    struct error err;
    char *const index = checkpoint_locate(t->earlier->text, &err);
    /* Ignore a damaged index, since the tensors missing from it would be shown as new. */
    if (!index || !checkpoint_open(&t->before->weights, index, &err) ||
        (err.text[0] && t->before->weights.entries.len < t->now->weights.entries.len))
        weights_free(&t->before->weights);
    free(index);
}

static void work(struct task *task)
{
    struct survey_task *const t = (struct survey_task *)task;
    const struct weights *const now = &t->now->weights;
    if (t->step == STEP_BEGIN && t->earlier)
        list_earlier(t);
    const struct weights *const before = t->before->weights.format ? &t->before->weights : NULL;
    if (t->step != STEP_GO_ON) {
        const struct weights_files old = before ? weights_look_at_files(before) : (struct weights_files){true};
        t->files = weights_look_at_files(now);
        t->files = (struct weights_files){t->files.are_whole && old.are_whole, t->files.fingerprint + old.fingerprint};
    }
    const double deadline = clock_steady() + TASK_SECONDS;
    for (size_t i = t->first; i < now->entries.len && !task->job.cancelled && clock_steady() < deadline; i++) {
        struct weight_figures f = figures_measure(now, &now->entries.at[i], before, &task->job.cancelled);
        f.movement = t->earlier && !before && f.has_range ? MOVEMENT_UNREADABLE : f.movement;
        VEC_PUSH(&t->figures, f);
    }
}

static void release(struct task *task)
{
    struct survey_task *const t = (struct survey_task *)task;
    refcount_release(&t->now->refcount);
    refcount_release(&t->before->refcount);
    VEC_FREE(&t->figures);
}

static void start_task(struct weight_survey *s, struct pool *pool, enum survey_step step)
{
    struct survey_task *const t = xcalloc(1, sizeof *t);
    *t = (struct survey_task){
        {.work = work, .release = release}, step, s->now, s->before, s->earlier.path, s->total.tensors};
    /* The first task gets its own weights, since it may be cancelled and still be running when the next starts. */
    if (step == STEP_BEGIN)
        t->before = shared_weights_create();
    else
        refcount_retain(&t->before->refcount);
    refcount_retain(&t->now->refcount);
    task_start(&s->task, &t->task, pool);
}

static void start_again(struct weight_survey *s, struct shared_weights *now)
{
    task_drop(&s->task);
    if (now)
        refcount_retain(&now->refcount);
    if (s->now)
        refcount_release(&s->now->refcount);
    if (s->before)
        refcount_release(&s->before->refcount);
    struct weight_survey old = *s;
    *s = (struct weight_survey){now, .version = old.version + 1, .earlier = old.earlier};
    VEC_FREE(&old.figures);
    for (size_t i = 0; now && i < now->weights.entries.len; i++) {
        VEC_PUSH(&s->figures, figures_listed(&now->weights.entries.at[i]));
        s->bytes += MIN(VEC_LAST(&s->figures).bytes, INT64_MAX - s->bytes);
    }
}

static void collect(struct weight_survey *s, const struct survey_task *t)
{
    s->next_look = clock_steady() + LOOK_AGAIN_SECONDS;
    if (t->step == STEP_BEGIN) {
        s->before = t->before;
        s->files = t->files;
        refcount_retain(&s->before->refcount);
    }
    VEC_EACH (i, &t->figures) {
        s->figures.at[t->first + i] = t->figures.at[i];
        figures_add(&s->total, &t->figures.at[i], s->now->weights.entries.at[t->first + i].dtype);
    }
    s->version += t->figures.len > 0;
    if (t->step == STEP_LOOK_AGAIN && t->files.fingerprint != s->files.fingerprint)
        start_again(s, s->now);
    task_drop(&s->task);
}

void survey_sync(struct weight_survey *s, const struct ui_state *ui, struct shared_weights *now,
                 const struct asset *earlier)
{
    const struct asset wanted = earlier ? *earlier : (struct asset){0};
    /* A saver removes its oldest checkpoints, and what was measured against one of those still holds. */
    const bool is_kept = !earlier && s->before && survey_is_done(s) && s->files.are_whole;
    if (now != s->now || (!is_kept && (wanted.path != s->earlier.path || wanted.revision != s->earlier.revision))) {
        s->earlier = wanted;
        start_again(s, now);
    }
    if (s->task && s->task->done)
        collect(s, (const struct survey_task *)s->task);
    if (ui->paused)
        task_drop(&s->task);
    if (!s->now || s->task || ui->paused)
        return;
    if (!s->before || !survey_is_done(s))
        start_task(s, ui->pool, s->before ? STEP_GO_ON : STEP_BEGIN);
    else if (!s->files.are_whole && clock_steady() >= s->next_look)
        start_task(s, ui->pool, STEP_LOOK_AGAIN);
}
