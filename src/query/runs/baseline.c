#include "query/runs/baseline.h"

#include "model/run_relations.h"

static bool contains(const struct name *whole, struct bytes part)
{
    return whole && memmem(whole->text, whole->len, part.data, part.len);
}

/* Shell completion puts the PATH before a run's name. */
static const struct run *run_at_path(const struct model *m, struct bytes path)
{
    const struct run *run = NULL;
    for (; !run && path.len; bytes_cut(&path, '/'))
        run = name_find(path) ? model_job(m, name_find(path)) : NULL;
    return run;
}

const struct run *baseline_find(const struct model *m, const struct name *wanted, struct error *err)
{
    struct bytes text = name_bytes(wanted);
    text.len -= text.len > 1 && bytes_ends(text, "/");
    const struct run *found = name_find(text) ? model_job(m, name_find(text)) : NULL;
    size_t count = found != NULL;
    for (int exact = 1; exact >= 0 && !count; exact--) {
        VEC_EACH (i, &m->runs) {
            const struct run *const run = m->runs.at[i];
            bool matches =
                exact ? run->facts.title == wanted : contains(run->name, text) || contains(run->facts.title, text);
            for (size_t j = 1; !exact && j < run->sources.len; j++)
                matches = matches || contains(run->sources.at[j]->name, text);
            if (matches && !run_is_folded(run) && !run->relations.training) {
                found = run;
                count++;
            }
        }
    }
    if (count > 1) {
        error_set(err, "%zu runs have '%s' in their names", count, wanted->text);
        return NULL;
    }
    found = found ? found : run_at_path(m, text);
    if (!found)
        error_set(err, "no run is named '%s'", wanted->text);
    return found;
}

const struct run *baseline_for(const struct run *baseline, const struct run *run)
{
    if (run->relations.training && baseline->relations.validation)
        return baseline->relations.validation;
    return run->relations.validation && baseline->relations.training ? baseline->relations.training : baseline;
}

static bool value_at(const struct chain *points, int64_t step, double *value)
{
    if (step < points->at[0].block->first_step || step > VEC_LAST(points).block->last_step)
        return false;
    /* The last block that starts at or before the step. */
    size_t at = 0;
    for (size_t end = points->len; end - at > 1;) {
        const size_t middle = at + (end - at) / 2;
        *(points->at[middle].block->first_step <= step ? &at : &end) = middle;
    }
    const struct block *const b = points->at[at].block;
    size_t i = b->count - 1U;
    int64_t before = b->last_step;
    int64_t after = step > before ? points->at[at + 1].block->first_step : step;
    if (step < before) {
        int64_t steps[BLOCK_POINTS];
        block_steps(b, steps);
        while (steps[i] > step)
            after = steps[i--];
        before = steps[i];
    }
    *value = number_real(block_value(b, i));
    if (before < step) {
        const double next =
            number_real(i + 1 < b->count ? block_value(b, i + 1) : block_value(points->at[at + 1].block, 0));
        *value += (next - *value) *
                  ((double)((uint64_t)step - (uint64_t)before) / (double)((uint64_t)after - (uint64_t)before));
    }
    return true;
}

bool baseline_delta(const struct run *baseline, const struct series *s, double *delta)
{
    const struct series *const base = baseline ? run_metric(baseline_for(baseline, s->run), s->tag) : NULL;
    double value;
    if (!base || !value_at(series_current(base), series_last_block(s)->last_step, &value))
        return false;
    *delta = number_real(series_last_value(s)) - value;
    return true;
}
