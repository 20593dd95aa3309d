#include "query/runs/progress.h"

#include "model/run_relations.h"
#include "query/runs/run_state.h"

#include <math.h>

/* Reinforcement learners finish their last rollout. A run that goes further was not following that plan. */
#define MOST_OVERSHOOT 1.05
#define LARGEST_PLAN 9e15

/* Each in order of trust. */
static const char *const step_names[] = {"max_steps",       "max_train_steps",    "total_timesteps",
                                         "num_train_steps", "num_training_steps", "total_training_steps",
                                         "total_steps",     "training_steps",     "train_steps",
                                         "max_iters",       "max_iter",           "max_iterations",
                                         "train_iters",     "max_update",         NULL};
static const char *const epoch_names[] = {"num_train_epochs", "max_epochs", "num_epochs", "total_epochs",
                                          "epochs",           "n_epochs",   NULL};

/* Over the latest few hundred points of one file, so that the pause before a restart does not count. */
double run_steps_per_second(const struct run *run)
{
    enum { ENOUGH_POINTS = 100 };
    if (!run->densest)
        return NAN;
    const struct chain *const all = &run->densest->all;
    const struct block *const last = VEC_LAST(all).block;
    const struct block *const before = all->len > 1 ? all->at[all->len - 2].block : NULL;
    const struct block *const first =
        last->count < ENOUGH_POINTS && before && before->file == last->file ? before : last;
    const double rate = ((double)last->last_step - (double)first->first_step) / (last->last_time - first->first_time);
    return rate > 0 && isfinite(rate) ? rate : (double)NAN;
}

/* Leaves out the section in trainer/max_steps or training.epochs. That of env/max_steps stays, as it is no plan. */
static const char *without_section(const char *name)
{
    static const char *const sections[] = {"trainer", "training", "train",  "training_args", "args",
                                           "config",  "cfg",      "solver", "SOLVER"};
    const size_t len = strcspn(name, "/.");
    for (size_t i = 0; name[len] && i < COUNT_OF(sections); i++)
        if (bytes_is(bytes_at(name, len), sections[i]))
            return name + len + 1;
    return name;
}

/* Some loggers keep every setting as text. */
static double number_in(struct datum value)
{
    char *end = NULL;
    const double number = value.kind == DATUM_TEXT     ? strtod(value.text->text, &end)
                          : value.kind == DATUM_NUMBER ? number_real(value.number)
                                                       : 0;
    return end && *end ? 0 : number;
}

/* 0 if there is none. HuggingFace and Lightning log -1 for a limit that is not set. */
static double setting(struct series_list hparams, const char *const *names)
{
    double found = 0;
    size_t found_at = SIZE_MAX;
    for (size_t i = 0; i < hparams.len; i++) {
        const char *const name = without_section(hparams.at[i]->tag->text);
        for (size_t j = 0; names[j] && j < found_at; j++) {
            if ((name[0] | 0x20) != names[j][0] || strcasecmp(name, names[j]) != 0)
                continue;
            const double value = number_in(datum_unpack(series_last_value(hparams.at[i])));
            if (value > 0 && value < LARGEST_PLAN) {
                found = value;
                found_at = j;
            }
        }
    }
    return found;
}

static const struct series *epoch_series(const struct run *run)
{
    static const char *const tags[] = {"epoch", "train/epoch", "trainer/epoch"};
    const struct series *s = NULL;
    for (size_t i = 0; !s && i < COUNT_OF(tags); i++)
        s = run_series(run, name_of(tags[i]), KIND_SCALAR);
    return s;
}

/* NaN until the epoch has changed. */
static double steps_per_epoch(const struct series *epoch)
{
    const struct series_stats *const stats = &epoch->stats;
    if (stats->max_at == NO_POINT)
        return NAN;
    const double last_step = (double)series_point(epoch, stats->max_at).step;
    /* A fraction, as HuggingFace logs, counts from step 0. A whole number may count from 0 or from 1. */
    if (stats->max != floor(stats->max) || stats->min != floor(stats->min))
        return last_step / stats->max;
    return (last_step - (double)series_point(epoch, stats->min_at).step) / (stats->max - stats->min);
}

/* Whether there is a point for each step from 0 or 1, and no more of them than there are to be epochs. */
static bool steps_are_epochs(const struct series *s, double epochs)
{
    const int64_t first = series_current(s)->at[0].block->first_step;
    const uint64_t count = chain_count(series_current(s));
    return (first == 0 || first == 1) && series_last_block(s)->last_step == first + (int64_t)count - 1 &&
           (double)count <= epochs;
}

/* Sets *done if that is not the run's last step. */
static double plan_by_epochs(const struct run *run, double epochs, double *done)
{
    const struct series *const epoch = epochs > 0 ? epoch_series(run) : NULL;
    const struct series *const counted = epoch ? epoch : run->densest;
    const double pace = epoch ? steps_per_epoch(epoch) : 1;
    if (epochs > 0 && pace == 1 && counted && steps_are_epochs(counted, epochs)) {
        *done = (double)chain_count(series_current(counted));
        return epochs;
    }
    return epoch && pace > 0 && pace * epochs < LARGEST_PLAN ? pace * epochs : 0;
}

struct progress run_progress(const struct run *run, int64_t given_steps, double now)
{
    double steps_done = run->has_steps ? (double)MAX(run->last_step, 0) : 0;
    int64_t planned = given_steps ? given_steps : MAX(run->facts.planned_steps, 0);
    if (!planned) {
        const struct series_list hparams = run_hparams(run);
        const double steps = setting(hparams, step_names);
        planned = llround(steps > 0 ? steps : plan_by_epochs(run, setting(hparams, epoch_names), &steps_done));
    }
    if (!planned || steps_done > MOST_OVERSHOOT * (double)planned)
        return (struct progress){planned, NAN, NAN};
    const double steps_left = fmax((double)planned - steps_done, 0);
    return (struct progress){planned, fmin(steps_done / (double)planned, 1),
                             run_is_live(run, now) ? steps_left / run_steps_per_second(run) : (double)NAN};
}
