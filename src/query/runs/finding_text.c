#include "query/runs/finding_text.h"

#include "analysis/unusual.h"
#include "base/human.h"
#include "base/words.h"

enum { MOST_NAMED = 3, MOST_COMPARED = 256 };

static struct label figure(double value)
{
    return human_real(value, 3);
}

static struct label step_figure(int64_t step)
{
    return human_exact(number_i64(step));
}

/* Other losses and accuracies move with the loss, and say nothing of why. Counters step by design. */
static bool may_be_cause(const struct series *s, const struct finding *f)
{
    return s->tag != f->tag && !s->is_defined && !s->stepless && !metric_is_known(name_bytes(s->tag)) &&
           !words_include(name_bytes(s->tag), "epoch step");
}

static void put_what_else_moved(struct buffer *out, const struct run *run, const struct finding *f)
{
    const struct series_list scalars = run_series_of(run, KIND_SCALAR);
    const struct instant at = {false, (double)f->step};
    VEC(const struct series *) others = {0};
    struct ranking ranking = {0};
    for (size_t i = 0; i < scalars.len && others.len < MOST_COMPARED; i++)
        if (may_be_cause(scalars.at[i], f))
            VEC_PUSH(&others, scalars.at[i]);
    ranking_update(&ranking, others.at, others.len, at, INFINITY);
    for (size_t i = 0; others.len && i < MIN(ranking.order.len, MOST_NAMED) && ranking.order.at[i].key >= SPIKE_SCORE;
         i++) {
        const struct series *const s = others.at[ranking.order.at[i].index];
        const struct reading r = unusual_at(s, at);
        buffer_printf(out, "%s%s went from %s to %s", i ? ", " : "; ", s->tag->text, figure(r.usual).text,
                      figure(number_real(r.point.value)).text);
    }
    ranking_free(&ranking);
    VEC_FREE(&others);
}

static void put_plateau_cause(struct buffer *out, const struct finding *f)
{
    if (f->plateau_cause == PLATEAU_WITHOUT_RATE)
        buffer_printf(out, "has stayed near %s since step %s, when the learning rate reached 0", figure(f->after).text,
                      step_figure(f->step).text);
    else if (f->plateau_cause == PLATEAU_EXACTLY)
        buffer_printf(out, "has been exactly %s since step %s", human_real(f->after, 6).text,
                      step_figure(f->step).text);
    else
        buffer_printf(out, "began at %s and is still near %s", figure(f->before).text, figure(f->after).text);
}

void finding_put_detail(struct buffer *out, const struct run *run, const struct finding *f)
{
    const struct label before = figure(f->before);
    const struct label after = figure(f->after);
    const struct label step = step_figure(f->step);
    buffer_printf(out, "%s ", f->kind == FINDING_SLOWDOWN ? "steps/s" : f->tag->text);
    switch (f->kind) {
    case FINDING_DIVERGED:
        if (isnan(f->before) && f->after == 0)
            buffer_printf(out, "dropped to exactly 0 at step %s, which is how some trainers log NaN", step.text);
        else if (isnan(f->before))
            buffer_printf(out, "stopped being a finite number at step %s", step.text);
        else
            buffer_printf(out, "rose from %s to %s, starting at step %s", before.text, after.text, step.text);
        break;
    case FINDING_NOT_LEARNING:
        put_plateau_cause(out, f);
        break;
    case FINDING_OVERFIT:
        buffer_printf(out, "rose from %s at step %s to %s, while the training loss fell from %s to %s", before.text,
                      step.text, after.text, figure(f->training_before).text, figure(f->training_after).text);
        break;
    case FINDING_SLOWDOWN:
        buffer_printf(out, "fell from %s to %s at step %s", before.text, after.text, step.text);
        break;
    case FINDING_SPIKE:
        buffer_printf(out, "jumped from %s to %s at step %s, and recovered", before.text, after.text,
                      step_figure(f->peak_step).text);
        put_what_else_moved(out, run, f);
        break;
    }
}

unsigned finding_kinds(struct finding_list findings)
{
    unsigned kinds = 0;
    for (size_t i = 0; i < findings.len; i++)
        kinds |= 1U << findings.at[i].kind;
    return kinds;
}

const struct name *finding_kinds_name(unsigned kinds)
{
    struct buffer text = {0};
    for (unsigned kind = 0; kind < FINDING_KINDS; kind++)
        if (kinds >> kind & 1)
            buffer_printf(&text, "%s%s", text.len ? "," : "", finding_name((enum finding_kind)kind));
    return kinds ? name_of_buffer(&text) : NULL;
}

unsigned finding_kind_named(struct bytes name)
{
    for (unsigned kind = 0; kind < FINDING_KINDS; kind++)
        if (bytes_is_any_case(name, finding_name((enum finding_kind)kind)))
            return 1U << kind;
    return 0;
}
