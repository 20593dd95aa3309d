#include "model/jobs/source_curves.h"

#include "base/limits.h"
#include "base/words.h"

#include <math.h>

enum { FIRST_POINTS = 3 };

static enum distinctiveness rate(struct bytes tag)
{
    if (bytes_starts(tag, SYSTEM_TAG_PREFIX) || text_mentions(tag, "weight coef scale lambda"))
        return DISTINCT_NOTHING;
    if (metric_is_loss(tag))
        return metric_is_training_loss(tag) ? DISTINCT_TRAINING_LOSS : DISTINCT_LOSS;
    if (metric_is_known(tag))
        return DISTINCT_SOME;
    return text_mentions(tag, "lr rate time epoch step iter token sample sec mem size len") ? DISTINCT_NOTHING
                                                                                            : DISTINCT_IF_NOISY;
}

static bool tells_more(const struct strand *a, const struct strand *b)
{
    if (a->distinctiveness != b->distinctiveness)
        return a->distinctiveness > b->distinctiveness;
    return a->tag->len != b->tag->len ? a->tag->len < b->tag->len : name_compare(a->tag, b->tag) < 0;
}

struct choice {
    const struct strand *best[LIMIT_JOB_TAGS]; /* in order, and one for each tag */
    size_t count;
};

static void offer(struct choice *c, struct strand *strand)
{
    if (strand->kind != KIND_SCALAR)
        return;
    strand->distinctiveness =
        strand->distinctiveness ? strand->distinctiveness : (uint8_t)rate(name_bytes(strand->tag));
    size_t at = c->count;
    while (at && tells_more(strand, c->best[at - 1]))
        at--;
    if (strand->distinctiveness == DISTINCT_NOTHING || at == LIMIT_JOB_TAGS ||
        (at && c->best[at - 1]->tag == strand->tag) || chain_count(&strand->all) < 2)
        return;
    c->count += c->count < LIMIT_JOB_TAGS;
    for (size_t i = c->count - 1; i > at; i--)
        c->best[i] = c->best[i - 1];
    c->best[at] = strand;
}

/* Where the stretch that ends at `to` begins. */
static uint64_t stretch_start(const struct chain *points, uint64_t to)
{
    for (size_t link = chain_link_of(points, to - 1);; link--) {
        const struct link *const l = &points->at[link];
        if (!l->block->ordered) {
            int64_t steps[BLOCK_POINTS];
            block_steps(l->block, steps);
            for (size_t i = MIN(to - l->start, l->block->count); i-- > 1;)
                if (steps[i - 1] > steps[i])
                    return l->start + i;
        }
        if (!link || l[-1].block->last_step > l->block->first_step)
            return l->start;
    }
}

static void add_stretches(struct job_source *s, const struct strand *strand)
{
    const uint64_t metric = metric_key(name_bytes(strand->tag));
    int64_t restart = INT64_MAX;
    for (uint64_t to = chain_count(&strand->all), tried = 0;
         to && s->curves.len < LIMIT_JOB_CURVES && tried < LIMIT_JOB_CURVES / 2; tried++) {
        const struct stretch stretch = {&strand->all, strand->ordered ? 0 : stretch_start(&strand->all, to), to};
        const int64_t first = chain_point(&strand->all, stretch.from).step;
        to = stretch.from;
        if (stretch.to - stretch.from < 2)
            continue;
        VEC_PUSH(&s->curves, (struct source_curve){stretch, strand->tag, metric, strand->distinctiveness,
                                                   restart <= first, log_source_has_clock(strand->file->facts.source)});
        restart = MIN(restart, first);
    }
}

static void add_landmark(struct job_source *s, int64_t place, struct point_iterator *at)
{
    const double value = number_real(point_iterator_get(at).value);
    if (isfinite(value) && value != 0)
        VEC_PUSH(&s->landmarks, (struct landmark){place, value});
}

/* 10, 20, 50, 100 and so on, and the powers of two from 32. */
static int64_t round_step_after(int64_t step)
{
    int64_t decade = 10;
    while (decade * 5 <= step)
        decade *= 10;
    int64_t power = 32;
    while (power <= step)
        power *= 2;
    return MIN(power, decade > step ? decade : decade * 2 > step ? decade * 2 : decade * 5);
}

/* Logs that take their points at different intervals meet at round steps, or one before if they count from 0. */
static void add_landmarks(struct job_source *s, struct stretch stretch)
{
    struct point_iterator at;
    at.chain = stretch.points;
    at.link = NULL;
    for (at.index = stretch.from; at.index < MIN(stretch.to, stretch.from + FIRST_POINTS); at.index++)
        add_landmark(s, -1 - (int64_t)(at.index - stretch.from), &at);
    for (int64_t step = round_step_after(0); step < INT64_MAX / 16 && stretch_seek(stretch, step - 1, &at);
         step = round_step_after(step))
        for (int taken = 0; taken < 2 && at.index < stretch.to && point_iterator_get(&at).step <= step; taken++) {
            add_landmark(s, step, &at);
            at.index++;
        }
}

void source_find_curves(struct job_source *s)
{
    const struct file_set *const set = s->set;
    struct choice choice = {0};
    s->curves.len = s->landmarks.len = 0;
    VEC_EACH (i, &set->files)
        for (size_t j = 0; !set->files.at[i]->is_copy && j < set->files.at[i]->strands.len; j++)
            offer(&choice, set->files.at[i]->strands.at[j]);
    for (size_t i = 0; i < choice.count && (choice.best[i]->distinctiveness > DISTINCT_IF_NOISY ||
                                            choice.best[0]->distinctiveness == DISTINCT_IF_NOISY);
         i++) {
        for (size_t j = set->files.len; j-- > 0;) {
            const struct log_file *const file = set->files.at[j];
            const struct strand *const strand =
                map_get(&file->strands_by_key, series_key(choice.best[i]->tag, KIND_SCALAR));
            if (strand && !file->is_copy)
                add_stretches(s, strand);
        }
    }
    VEC_EACH (i, &s->curves)
        add_landmarks(s, s->curves.at[i].stretch);
}
