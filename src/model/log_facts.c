#include "model/log_facts.h"

#include "base/words.h"

static const char in_order[] = "tensorboard huggingface jsonl csv wandb mlflow console";

struct bytes log_source_word(enum log_source source)
{
    struct bytes rest = bytes_of(in_order);
    for (enum log_source skipped = SOURCE_EVENTS; skipped < source; skipped++)
        bytes_cut(&rest, ' ');
    return bytes_cut(&rest, ' ');
}

bool sources_other_than(const char *loggers, uint32_t *out, struct error *err)
{
    struct bytes rest = bytes_of(loggers);
    *out = SOURCE_BIT(SOURCE_COUNT) - 1;
    do {
        const struct bytes wanted = bytes_cut(&rest, ',');
        const int position = word_position(wanted, in_order);
        if (position < 0)
            return FAIL(err,
                        "--from takes some of tensorboard, mlflow, wandb, huggingface, jsonl, csv, console, not '%.*s'",
                        (int)wanted.len, wanted.data);
        *out &= ~SOURCE_BIT(SOURCE_EVENTS + position);
    } while (rest.len);
    return true;
}

const char *failure_cause_name(enum failure_cause cause)
{
    static const char *const names[CAUSE_COUNT] = {NULL,         "error",     "out-of-memory", "disk-full",
                                                   "time-limit", "preempted", "cancelled"};
    return names[cause];
}

void log_facts_update(struct log_facts *facts, const struct log_facts *news)
{
    *facts = (struct log_facts){
        news->source ? news->source : facts->source,
        news->outcome ? news->outcome : facts->outcome,
        news->title ? news->title : facts->title,
        news->planned_steps ? news->planned_steps : facts->planned_steps,
        news->outcome ? news->ended_at : facts->ended_at,
        news->unit ? news->unit : facts->unit,
        news->phase ? news->phase : facts->phase,
        news->has_parts || facts->has_parts,
        news->is_deleted || facts->is_deleted,
        news->project ? news->project : facts->project,
        news->counts_from_zero || facts->counts_from_zero,
        news->next_call ? news->next_call : facts->next_call,
        news->history ? news->history : facts->history,
        news->checkpoint_bytes ? news->checkpoint_bytes : facts->checkpoint_bytes,
        news->outcome ? news->cause : facts->cause,
        news->outcome ? news->detail : facts->detail,
        news->has_trained_again || facts->has_trained_again,
        news->outcome ? news->may_have_survived : facts->may_have_survived,
        news->claim.host || news->claim.job_id ? news->claim : facts->claim,
    };
}
