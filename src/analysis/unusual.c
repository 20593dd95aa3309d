#include "analysis/unusual.h"

#include "base/clock.h"
#include "model/model.h"

#include <math.h>

enum { NEIGHBOURS = 2 };

#define SORT_SECONDS 0.003

/* Whether the series covers x. It extends past each end by the distance between its two points at that end. */
static bool reaches(const struct chain *chain, uint64_t nearest, struct x_axis axis, double x)
{
    const uint64_t last = chain_count(chain) - 1;
    if (nearest > 0 && nearest < last)
        return true;
    const struct point end = chain_point(chain, nearest);
    const struct point inner = chain_point(chain, nearest ? last - 1 : MIN(last, 1));
    const double at = x_axis_place(axis, end.step, end.wall_time);
    return fabs(x - at) <= fabs(at - x_axis_place(axis, inner.step, inner.wall_time));
}

static struct reading read_line(const struct chain *chain, struct instant at, uint64_t reach)
{
    const struct x_axis axis = {at.by_time, 0};
    uint64_t nearest;
    if (!x_axis_seek(axis, chain, at.x, SEEK_NEAREST, &nearest) || !reaches(chain, nearest, axis, at.x))
        return (struct reading){.usual = NAN, .score = NAN};

    const uint64_t first = nearest >= FEWEST_TO_EXPECT + reach ? nearest - reach : nearest;
    const struct expectation expected = expectation_before(chain, first);
    struct reading r = {true, chain_point(chain, nearest), NAN, NAN};
    if (expected.count < FEWEST_TO_EXPECT) {
        /* A series that has long been NaN is not unusual. */
        const bool turned = !isfinite(number_real(r.point.value)) && (expected.count || !first);
        r.score = turned ? (double)INFINITY : (double)NAN;
        return r;
    }

    r.usual = expectation_value(&expected, nearest);
    r.score = expectation_score(&expected, nearest, number_real(r.point.value));
    const double to_beat = fmax(2 * r.score, SPIKE_SCORE);
    for (uint64_t i = first; i < MIN(nearest + reach + 1, chain_count(chain)); i++) {
        const double score = expectation_score(&expected, i, chain_value(chain, i));
        if (score > to_beat && score > r.score)
            r = (struct reading){true, chain_point(chain, i), expectation_value(&expected, i), score};
    }
    return r;
}

/* Readings with no score come after the others, and series with no reading last. */
static double key_of(struct reading r)
{
    return !r.found ? -2 : isnan(r.score) ? -1 : r.score;
}

struct reading unusual_at(const struct series *s, struct instant at)
{
    /* In a sparse series, such as an evaluation metric, the neighbouring points are too far away to be relevant. */
    const bool dense = !s->run->densest || series_count(s) >= series_count(s->run->densest) / 2;
    struct reading best = {0};
    for (size_t i = 0; i < series_line_count(s); i++) {
        const struct reading r = read_line(series_current(series_line(s, i)), at, dense ? NEIGHBOURS : 0);
        best = i == 0 || key_of(r) > key_of(best) ? r : best;
    }
    return best;
}

static int compare_ranks(const void *a, const void *b)
{
    const struct rank *const x = a;
    const struct rank *const y = b;
    return x->key != y->key ? ORDER(y->key, x->key) : ORDER(x->index, y->index);
}

enum ranking_result ranking_update(struct ranking *r, const struct series *const *series, size_t count,
                                   struct instant at, double deadline)
{
    enum { SERIES_PER_LOOK_AT_CLOCK = 128 };
    if (r->scored.len != count || r->at.x != at.x || r->at.by_time != at.by_time) {
        r->order.len = r->scored.len == count ? r->order.len : 0;
        r->scored.len = r->next = 0;
        r->at = at;
        while (r->scored.len < count)
            VEC_PUSH(&r->scored, (struct scored){0});
    }
    /* A series' version is unique among all series, so it alone says whether a score still holds. */
    size_t done = 0;
    for (; r->next < count; r->next++) {
        const struct series *const s = series[r->next];
        struct scored *const known = &r->scored.at[r->next];
        if (known->version == s->version)
            continue;
        if (++done % SERIES_PER_LOOK_AT_CLOCK == 0 && clock_steady() > deadline)
            return RANKING_UNFINISHED;
        const double key = key_of(unusual_at(s, at));
        r->unsorted = r->unsorted || !known->version || key != known->key;
        *known = (struct scored){s->version, key};
    }
    /* The sort takes a frame's worth of time too. */
    if (done > SERIES_PER_LOOK_AT_CLOCK && clock_steady() > deadline - SORT_SECONDS)
        return RANKING_UNFINISHED;
    r->next = 0;
    if (!r->unsorted)
        return RANKING_SAME;
    r->order.len = 0;
    VEC_EACH (i, &r->scored)
        VEC_PUSH(&r->order, (struct rank){r->scored.at[i].key, i});
    VEC_SORT(&r->order, compare_ranks);
    r->unsorted = false;
    return RANKING_CHANGED;
}

void ranking_free(struct ranking *r)
{
    VEC_FREE(&r->order);
    VEC_FREE(&r->scored);
}
