#include "model/findings/subjects.h"

#include "model/findings/rules.h"
#include "model/metric_index.h"

/* The longest of the whole losses of one phase, or else its only loss. */
struct loss_choice {
    const struct series *whole, *part;
    bool has_several_parts, has_tame_part;
};

static void offer(struct loss_choice *choice, const struct series *s, enum tag_role role)
{
    if (role == TAG_LOSS && (!choice->whole || series_count(s) > series_count(choice->whole)))
        choice->whole = s;
    if (role == TAG_LOSS_PART) {
        choice->has_several_parts = choice->part != NULL;
        choice->has_tame_part =
            choice->has_tame_part || s->stats.max_at <= s->stats.min_at || s->stats.max <= BLOWN_UP * s->stats.min;
        choice->part = s;
    }
}

static const struct series *chosen(const struct loss_choice *choice)
{
    return choice->whole ? choice->whole : choice->has_several_parts ? NULL : choice->part;
}

/* Validation's only loss may not be the one that is trained. */
static bool are_alike(const struct loss_choice *training, const struct loss_choice *validation)
{
    return (training->whole != NULL) == (validation->whole != NULL);
}

struct subjects subjects_choose(const struct run *run)
{
    const struct series_list scalars = run_series_of(run, KIND_SCALAR);
    struct loss_choice losses[PHASE_COUNT] = {0};
    struct subjects out = {0};
    bool is_reinforced = false;
    bool is_adversarial = false;
    /* The run that it validates is judged. */
    if (run->relations.training)
        return out;
    for (size_t i = 0; i < scalars.len; i++) {
        const struct series *const s = scalars.at[i];
        const struct tag_meaning meaning = s->is_defined ? (struct tag_meaning){0} : tag_meaning_of(run->model, s->tag);
        offer(&losses[meaning.phase ? meaning.phase : PHASE_TRAINING], s, meaning.role);
        is_reinforced = is_reinforced || meaning.role == TAG_REINFORCEMENT;
        is_adversarial = is_adversarial || meaning.role == TAG_ADVERSARIAL;
        if (meaning.role == TAG_LOSS_WEIGHT && s->stats.max_at > s->stats.min_at)
            out.has_growing_weight = true;
        if (meaning.role == TAG_LEARNING_RATE && !out.of[SUBJECT_RATE])
            out.of[SUBJECT_RATE] = s;
    }
    /* A learner's pace changes when it has collected enough to train on. */
    out.of[SUBJECT_PACE] = is_reinforced ? NULL : run->densest;
    /* Such losses go up and down by design. */
    if (is_reinforced || is_adversarial)
        return out;
    const struct loss_choice *const training = &losses[PHASE_TRAINING];
    const struct loss_choice *const held_out =
        &losses[chosen(&losses[PHASE_VALIDATION]) ? PHASE_VALIDATION : PHASE_TEST];
    const struct series *const loss = out.of[SUBJECT_LOSS] = chosen(training);
    out.of[SUBJECT_PACE] = loss && series_count(loss) > 1 ? loss : run->densest;
    out.of[SUBJECT_LOSS_PART] = loss || training->has_tame_part ? NULL : training->part;
    out.of[SUBJECT_VALIDATION] = !loss ? held_out->whole : are_alike(training, held_out) ? chosen(held_out) : NULL;
    if (loss && !out.of[SUBJECT_VALIDATION] && run->relations.validation)
        out.of[SUBJECT_VALIDATION] = run_scalars(run->relations.validation, loss->tag);
    return out;
}
