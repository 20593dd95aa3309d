#include "format/table/columns.h"

#include "base/path.h"
#include "base/words.h"

/* Names are compared without their case and punctuation. Counters are in order of preference. */
static const struct {
    const char *names;
    struct column column;
} counters[] = {
    {"globalstep step currentsteps currentstep iteration trainingiteration timetotaltimesteps totaltimesteps iter itr "
     "globalsteps globalstepmaxsteps globaliter numupdates timestepstotal totalsteps envsteps envstep steps iterations "
     "iters batchidx",
     {.role = COLUMN_STEP, .unit = UNIT_STEPS}},
    {"timesteps timestep update updates it batch", {.role = COLUMN_STEP, .unit = UNIT_STEPS, .is_vague = true}},
    {"epoch currentepoch", {.role = COLUMN_EPOCH, .unit = UNIT_EPOCHS}},
    {"epochs", {.role = COLUMN_EPOCH, .unit = UNIT_EPOCHS, .is_vague = true}},
    {"episode episodes round generation ep", {.role = COLUMN_EPOCH, .unit = UNIT_OTHER, .is_vague = true}},
};

static const struct {
    const char *names;
    enum column_role role;
} others[] = {
    {"timetimeelapsed unnamed0", COLUMN_IGNORED},
    {"timestamp walltime", COLUMN_CLOCK},
    {"time ts date datetime createdat unixtime", COLUMN_TAG_OR_CLOCK},
    {"maxsteps maxiters maxiter", COLUMN_PLAN},
    {"phase split mode stage set subset dataset partition type kind event loader", COLUMN_PHASE},
    {"metric metricname name key tag variable measure", COLUMN_METRIC},
    {"value metricvalue", COLUMN_VALUE},
    {"model modelname modelid modeltype run runname runid experiment experimentname exp expname trial trialid method "
     "algorithm algo agent arch architecture variant optimizer config seed fold",
     COLUMN_RUN},
    {"batchsize numepochs dropout weightdecay hiddensize numlayers bestepoch class classid label threshold ytrue ypred",
     COLUMN_HPARAM},
};

static bool find_counter(struct bytes joined, struct column *out)
{
    enum { RANKS_IN_LIST = 100 };
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        const int position = word_position(joined, counters[i].names);
        if (position >= 0) {
            *out = counters[i].column;
            out->rank = (int)i * RANKS_IN_LIST + position;
            return true;
        }
    }
    return false;
}

struct column column_from_name(struct bytes name)
{
    enum { LESS_LIKELY = 1000 };
    const struct joined_words joined = words_join(name);
    struct bytes rest = name;
    const bool has_prefix = word_is_in(word_next(&rest), "train trainer training");
    struct column column = {.role = COLUMN_TAG};
    if (!name.len || bytes_is(name, "_runtime"))
        return (struct column){.role = COLUMN_IGNORED};
    /* time/step is how long one takes, and W&B's _step counts calls. */
    if (!bytes_starts(name, "time/step") && find_counter(bytes_of(joined.text), &column)) {
        column.rank += name.data[0] == '_' ? 2 * LESS_LIKELY : 0;
        return column;
    }
    if (has_prefix && find_counter(bytes_of(words_join(rest).text), &column)) {
        column.rank += LESS_LIKELY;
        return column;
    }
    const struct bytes leaf = path_leaf(name);
    if (leaf.len < name.len && word_is_in(leaf, "step global_step total_timesteps") &&
        !text_mentions(path_folder(name), "time per lr") && find_counter(bytes_of(words_join(leaf).text), &column)) {
        column.rank += 3 * LESS_LIKELY;
        column.is_vague = true;
        return column;
    }
    for (size_t i = 0; i < COUNT_OF(others); i++)
        column.role = word_is_in(bytes_of(joined.text), others[i].names) ? others[i].role : column.role;
    column.is_metric = metric_is_known(name);
    column.has_other_times = words_include(name, "start started eta end finish");
    return column;
}

bool column_is_ray_internal(struct bytes name)
{
    return word_is_in(name, "config pid node_ip hostname date trial_id experiment_id experiment_tag done") ||
           bytes_ends(name, "_since_restore") || bytes_starts(name, "config/");
}
