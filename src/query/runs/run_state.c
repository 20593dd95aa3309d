#include "query/runs/run_state.h"

#include "analysis/silence.h"
#include "model/metric_index.h"
#include "query/runs/progress.h"

static bool has_ended_itself(const struct run *run)
{
    /* A full bar with no values may be that of a download, before the training starts. */
    return run->facts.outcome >= OUTCOME_DONE ||
           ((run->densest || run->job.liveness != LIVENESS_ALIVE) && run_has_reached_plan(run));
}

/* The run that says how this one ended; NULL if none does. Keras's validation folder and the sub-run of add_hparams end
 * with their training, unless they log well after it, as a separate evaluator does. */
static const struct run *ended_run(const struct run *run)
{
    enum { LAST_WRITE_SECONDS = 60 };
    if (has_ended_itself(run))
        return run;
    const struct run *const training = run->relations.is_hparams_run ? run->relations.above : run->relations.training;
    return training && run->last_time <= training->last_time + LAST_WRITE_SECONDS && has_ended_itself(training)
               ? training
               : NULL;
}

bool run_has_ended(const struct run *run)
{
    return ended_run(run) != NULL;
}

bool run_has_own_process(const struct run *run)
{
    return run->job.liveness == LIVENESS_ALIVE && !run->job.writer->process.is_shared && !run->host->link.is_lost;
}

bool run_is_live(const struct run *run, double now)
{
    return run_activity(run, now) == ACTIVITY_EXPECTED && !run_has_ended(run);
}

enum run_state run_state(const struct run *run, double now)
{
    if (run->nonfinite)
        return STATE_NAN;
    if (run->damaged)
        return STATE_DAMAGED;
    const struct run *const ended = ended_run(run);
    if (ended)
        return ended->facts.outcome == OUTCOME_FAILED ? STATE_FAILED : STATE_DONE;
    static const enum run_state states[] = {[ACTIVITY_EXPECTED] = STATE_LIVE,
                                            [ACTIVITY_SILENT] = STATE_IDLE,
                                            [ACTIVITY_HUNG] = STATE_HUNG,
                                            [ACTIVITY_STOPPED] = STATE_STOPPED,
                                            [ACTIVITY_UNKNOWN] = STATE_LOST};
    return states[run_activity(run, now)];
}

enum run_state most_pressing_state(const struct run *const *runs, size_t count, double now, size_t *in_it)
{
    static const enum run_state by_urgency[] = {STATE_NAN,  STATE_FAILED,  STATE_HUNG, STATE_DAMAGED, STATE_LOST,
                                                STATE_LIVE, STATE_STOPPED, STATE_IDLE, STATE_DONE};
    size_t counts[RUN_STATES] = {0};
    size_t i = 0;
    for (size_t j = 0; j < count; j++)
        counts[run_state(runs[j], now)]++;
    while (i + 1 < COUNT_OF(by_urgency) && !counts[by_urgency[i]])
        i++;
    *in_it = counts[by_urgency[i]];
    return by_urgency[i];
}

const char *run_state_name(enum run_state state)
{
    static const char *const names[] = {
        [STATE_LIVE] = "live",       [STATE_IDLE] = "idle",       [STATE_NAN] = "NaN",
        [STATE_DAMAGED] = "damaged", [STATE_DONE] = "done",       [STATE_FAILED] = "failed",
        [STATE_HUNG] = "hung",       [STATE_STOPPED] = "stopped", [STATE_LOST] = "lost"};
    return names[state];
}

bool run_matches(const struct run *run, struct regex *regex)
{
    bool found = regex_matches(regex, name_bytes(run->name)) ||
                 (run->facts.title && regex_matches(regex, name_bytes(run->facts.title)));
    for (size_t i = 0; run->sources.len > 1 && !found && i < run->files.len; i++) {
        const struct log_file *const file = run->files.at[i];
        found = (file->rank == 0 && regex_matches(regex, name_bytes(file->set->name))) ||
                (file->facts.title && regex_matches(regex, name_bytes(file->facts.title)));
    }
    return found;
}

/* How much a run has to show, the least first. The parent run of a search ends last, with only a summary. */
enum worth { WORTH_SUMMARY, WORTH_NAN, WORTH_CURVE };

static enum worth worth_of(const struct run *run)
{
    const bool is_summary = run->facts.outcome == OUTCOME_DONE && run->densest && run->densest->count == 1;
    return is_summary ? WORTH_SUMMARY : run->nonfinite ? WORTH_NAN : WORTH_CURVE;
}

const struct run *newest_run(const struct run *const *runs, size_t count, enum series_kind kind)
{
    const struct run *newest = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct run *const run = runs[i];
        if (run_series_of(run, kind).len &&
            (!newest || (worth_of(run) == worth_of(newest) ? run_updated(run) > run_updated(newest)
                                                           : worth_of(run) > worth_of(newest))))
            newest = run;
    }
    return newest;
}

static const struct {
    const char *word;
    int score;
} telling_words[] = {{"loss", 40},
                     {"cost", 30},
                     {"nll", 30},
                     {"entropy", 20},
                     {"error", 20},
                     {"ep_rew", 50},
                     {"episodic_re", 30},
                     {"episode_re", 30},
                     {"mean", 1},
                     {"policy", -30},
                     {"actor", -30},
                     {"critic", -30},
                     {"value_loss", -30},
                     {"reward", 15},
                     {"return", 15},
                     {"acc", 10},
                     {"train", 4},
                     {"total", 2},
                     {"val", -3},
                     {"test", -3},
                     {"scale", -30},
                     {"hparam", -30},
                     {SYSTEM_TAG_PREFIX, -130}};

/* In reinforcement learning the losses say little, and the reward is what counts. */
enum { REWARD_SCORE = 70 };

struct name_score {
    uint64_t pattern;
    int words;
    bool is_reward;
};

static struct name_score score_name(const struct name *tag, uint64_t pattern)
{
    struct name_score score = {pattern, .is_reward = metric_is_reward(name_bytes(tag))};
    for (size_t i = 0; i < COUNT_OF(telling_words); i++)
        score.words += strcasestr(tag->text, telling_words[i].word) ? telling_words[i].score : 0;
    return score;
}

enum { REMEMBERED_NAMES = 256 };

/* Over 20,000 tags, searching each for every word would cost a frame. */
static int loss_score(const struct series *s, struct name_score remembered[REMEMBERED_NAMES])
{
    const uint64_t pattern = tag_pattern(s->tag);
    struct name_score *const name = &remembered[(pattern >> 32) % REMEMBERED_NAMES];
    if (name->pattern != pattern)
        *name = score_name(s->tag, pattern);
    return name->words + (name->is_reward && !s->stepless ? REWARD_SCORE : 0) +
           (series_count(s) + series_superseded(s) > 1 && !s->is_defined ? 100 : 0);
}

size_t leading_series(const struct series *const *series, size_t count)
{
    struct name_score remembered[REMEMBERED_NAMES] = {0};
    size_t best = 0;
    int best_score = INT16_MIN;
    for (size_t i = 0; i < count && series[i]->kind == KIND_SCALAR; i++) {
        const int score = loss_score(series[i], remembered);
        if (score > best_score || (score == best_score && series[i]->tag->len < series[best]->tag->len)) {
            best = i;
            best_score = score;
        }
    }
    return best;
}
