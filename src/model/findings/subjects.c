#include "model/findings/subjects.h"

#include "model/metric_index.h"

/* The longest of the whole losses of one phase, or else its only loss. */
struct loss_choice {
    const struct series *whole, *part;
    bool has_several_parts;
};

static void offer(struct loss_choice *choice, const struct series *s, enum tag_role role)
{
    if (role == TAG_LOSS && (!choice->whole || series_count(s) > series_count(choice->whole)))
        choice->whole = s;
    if (role == TAG_LOSS_PART) {
        choice->has_several_parts = choice->part != NULL;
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

void subjects_choose(const struct run *run, const struct series *out[SUBJECTS])
{
    const struct series_list scalars = run_series_of(run, KIND_SCALAR);
    struct loss_choice losses[PHASE_COUNT] = {0};
    bool is_reinforced = false;
    bool is_adversarial = false;
    memset((void *)out, 0, SUBJECTS * sizeof *out);
    /* The run that it validates is judged. */
    if (run->relations.training)
        return;
    for (size_t i = 0; i < scalars.len; i++) {
        const struct series *const s = scalars.at[i];
        const struct tag_meaning meaning = s->is_defined ? (struct tag_meaning){0} : tag_meaning_of(run->model, s->tag);
        offer(&losses[meaning.phase ? meaning.phase : PHASE_TRAINING], s, meaning.role);
        is_reinforced = is_reinforced || meaning.role == TAG_REINFORCEMENT;
        is_adversarial = is_adversarial || meaning.role == TAG_ADVERSARIAL;
        out[SUBJECT_RATE] = !out[SUBJECT_RATE] && meaning.role == TAG_LEARNING_RATE ? s : out[SUBJECT_RATE];
    }
    /* Such losses go up and down by design. A learner's pace changes too, when it has collected enough to train on. */
    const struct series *const loss = is_reinforced || is_adversarial ? NULL : chosen(&losses[PHASE_TRAINING]);
    out[SUBJECT_PACE] = is_reinforced ? NULL : loss && series_count(loss) > 1 ? loss : run->densest;
    out[SUBJECT_LOSS] = loss;
    if (!loss)
        return;
    const struct loss_choice *const held_out =
        &losses[chosen(&losses[PHASE_VALIDATION]) ? PHASE_VALIDATION : PHASE_TEST];
    out[SUBJECT_VALIDATION] = are_alike(&losses[PHASE_TRAINING], held_out) ? chosen(held_out) : NULL;
    if (!out[SUBJECT_VALIDATION] && run->relations.validation)
        out[SUBJECT_VALIDATION] = run_scalars(run->relations.validation, loss->tag);
}
