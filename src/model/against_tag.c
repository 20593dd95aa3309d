#include "model/against_tag.h"

#include "base/clock.h"
#include "model/point_iterator.h"

#include <math.h>

void against_tag_free(struct against_tag *r)
{
    if (r->series)
        series_free(r->series);
    *r = (struct against_tag){0};
}

static void store(struct against_tag *r, struct block_builder *builder)
{
    struct block *const block = builder_seal(builder, NULL);
    if (!block)
        return;
    if (!r->series)
        r->series = xcalloc(1, sizeof *r->series);
    series_append(r->series, block);
}

/* The points of x on each side of a step. */
struct x_reader {
    struct point_iterator next;
    struct point before;
};

/* Advances x to its first point at or after the step, and interpolates. *value is NaN if the step is before x's first
 * point. False if the step is after x's last point. */
static bool value_at(struct x_reader *x, int64_t step, double *value)
{
    struct point next = point_iterator_get(&x->next);
    while (next.step < step) {
        if (x->next.index + 1 == chain_count(x->next.chain))
            return false;
        x->before = next;
        x->next.index++;
        next = point_iterator_get(&x->next);
    }
    const double from = number_real(x->before.value);
    const double share = ((double)step - (double)x->before.step) / ((double)next.step - (double)x->before.step);
    const double to = number_real(next.value);
    *value = next.step == step ? to : x->next.index == 0 ? (double)NAN : from + share * (to - from);
    return true;
}

/* x may be NULL. */
static bool add_points(struct against_tag *r, const struct chain *y, const struct chain *x, double deadline)
{
    struct point_iterator ys = {.chain = y, .index = r->y.count};
    struct x_reader xs = {.next = {.chain = x, .index = r->x.count ? r->x.count - 1 : 0}};
    if (xs.next.index)
        xs.before = chain_point(x, xs.next.index - 1);
    struct block_builder builder = {0};
    bool in_time = true;
    for (; in_time && ys.index < chain_count(y); ys.index++) {
        const struct point point = point_iterator_get(&ys);
        double at = NAN;
        if (x && !value_at(&xs, point.step, &at))
            break;
        if (!builder_accepts(&builder, point.value.type)) {
            store(r, &builder);
            in_time = clock_steady() < deadline;
        }
        if (!x || isfinite(at))
            builder_add(&builder, x ? point.step : (int64_t)ys.index + 1, at, point.value);
    }
    store(r, &builder);
    builder_free(&builder);
    chain_mark_move(&r->y, y, ys.index);
    if (x)
        chain_mark_move(&r->x, x, xs.next.index + 1);
    return in_time;
}

bool against_tag_update(struct against_tag *r, const struct series *y, const struct series *x, double deadline)
{
    const struct chain *const ys = series_current(y);
    const struct chain *const xs = x ? series_current(x) : NULL;
    if (!chain_has_only_grown(ys, &r->y) || (xs && !chain_has_only_grown(xs, &r->x)))
        against_tag_free(r);
    const bool in_time = r->y.count == chain_count(ys) || add_points(r, ys, xs, deadline);
    if (r->series) {
        r->series->run = y->run;
        r->series->tag = y->tag;
    }
    return in_time;
}
