#include "query/chart/x_tag.h"

#include "base/clock.h"
#include "query/chart/point_iterator.h"

#include <math.h>

/* The last link is left out, since it is made anew when a few points are added. */
static struct chain_mark mark_of(const struct chain *chain)
{
    return chain->len > 1 ? (struct chain_mark){chain->len - 1, chain->at[chain->len - 2].serial}
                          : (struct chain_mark){0};
}

static bool is_unchanged(const struct chain *chain, struct chain_mark mark, uint64_t index, struct point point)
{
    return index < chain_count(chain) && mark.links <= chain->len &&
           (!mark.links || chain->at[mark.links - 1].serial == mark.serial) &&
           point_same(chain_point(chain, index), point);
}

void x_tag_series_free(struct x_tag_series *r)
{
    if (r->series)
        series_free(r->series);
    *r = (struct x_tag_series){0};
}

static void store(struct x_tag_series *r, const struct series *y, struct block_builder *builder)
{
    struct block *const block = builder_seal(builder, NULL);
    if (!block)
        return;
    if (!r->series) {
        r->series = xcalloc(1, sizeof *r->series);
        r->series->kind = KIND_SCALAR;
    }
    r->series->tag = y->tag;
    series_append(r->series, block);
}

/* Moves x on to its first point at or after the step. NaN if x has none before it; false if it has none so late. */
static bool value_at(struct x_tag_series *r, struct point_iterator *x, int64_t step, double *value)
{
    struct point next = point_iterator_get(x);
    while (next.step < step) {
        if (x->index + 1 == chain_count(x->chain))
            return false;
        r->last_x = next;
        r->last_x_at = x->index++;
        next = point_iterator_get(x);
    }
    const double from = number_real(r->last_x.value);
    const double share = ((double)step - (double)r->last_x.step) / ((double)next.step - (double)r->last_x.step);
    const double to = number_real(next.value);
    *value = next.step == step ? to : x->index == 0 ? (double)NAN : from + share * (to - from);
    return true;
}

bool x_tag_series_update(struct x_tag_series *r, const struct series *y, const struct series *x, double deadline)
{
    struct point_iterator ys = {.chain = series_current(y)};
    struct point_iterator xs = {.chain = series_current(x ? x : y)};
    if (!r->done || !is_unchanged(ys.chain, r->y, r->done - 1, r->last_y) ||
        !is_unchanged(xs.chain, r->x, r->last_x_at, r->last_x)) {
        x_tag_series_free(r);
        r->last_x = chain_point(xs.chain, 0);
    }
    r->y = mark_of(ys.chain);
    r->x = mark_of(xs.chain);
    xs.index = r->last_x_at;
    struct block_builder builder = {0};
    bool in_time = true;
    for (ys.index = r->done; in_time && ys.index < chain_count(ys.chain); r->done = ++ys.index) {
        const struct point point = point_iterator_get(&ys);
        double at = NAN;
        if (x && !value_at(r, &xs, point.step, &at))
            break;
        if (!builder_accepts(&builder, point.value.type)) {
            store(r, y, &builder);
            in_time = clock_steady() < deadline;
        }
        if (!x || isfinite(at))
            builder_add(&builder, x ? point.step : (int64_t)ys.index + 1, at, point.value);
        r->last_y = point;
    }
    store(r, y, &builder);
    builder_free(&builder);
    if (r->series)
        r->series->run = y->run;
    return in_time;
}
