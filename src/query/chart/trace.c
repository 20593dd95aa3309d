#include "query/chart/trace.h"

/* Keeps the arithmetic of a line that leaves the chart finite. */
#define FAR_AWAY 1e12

struct tracer {
    strokes *out;
    bool broken;
};

struct tracing {
    const struct trace_frame *frame;
    struct trace *trace;
    struct tracer raw, smoothed;
    double offset, factor; /* from x, or its logarithm, to columns */
};

static inline double to_columns(const struct tracing *t, double x)
{
    if (t->frame->x.log)
        x = x > 0 ? log(x) : -(double)INFINITY;
    const double at = (x - t->offset) * t->factor + 0.5;
    return at > -FAR_AWAY ? MIN(at, FAR_AWAY) : -FAR_AWAY;
}

static inline int16_t column_at(const struct tracing *t, double at)
{
    return (int16_t)(at < 0 ? -1 : MIN(at, (double)t->frame->columns));
}

__attribute__((always_inline)) static inline void add_stroke(struct tracer *t, const struct stroke *next)
{
    struct stroke *const last = t->out->len ? &VEC_LAST(t->out) : NULL;
    if (last && last->column == next->column) {
        last->last = next->last;
        last->last_x = next->last_x;
        last->lo = MIN(next->lo, last->lo);
        last->hi = MAX(next->hi, last->hi);
        last->sum += next->sum;
        last->count += next->count;
    } else {
        /* After a stray point that jumped backwards, draw no line back to where the curve was. */
        const bool leaves_stray =
            last && t->out->len > 1 && last->column < last[-1].column && next->column >= last[-1].column;
        const bool joined = last && !t->broken && next->column > last->column && !leaves_stray;
        /* Field by field: copying a struct that has just been filled stalls the CPU. */
        VEC_PUSH(t->out, (struct stroke){next->first, next->last, next->lo, next->hi, next->sum, next->first_x,
                                         next->last_x, next->count, next->column, joined});
    }
    t->broken = false;
}

static void note_off_scale(const struct tracing *t, int column, double value)
{
    if (column >= 0 && column < t->frame->columns)
        t->trace->off_scale.at[column] |= isnan(value)    ? OFF_NAN
                                          : !isinf(value) ? OFF_NOT_POSITIVE
                                          : value > 0     ? OFF_PLUS_INFINITY
                                                          : OFF_MINUS_INFINITY;
}

/* The x of each point of a block, and the end of the stretch of points that share its column. */
struct block_columns {
    double xs[BLOCK_POINTS];
    uint16_t column_ends[BLOCK_POINTS];
};

static void add_points(struct tracing *t, struct tracer *tracer, const struct block_columns *p, const double *values,
                       size_t count)
{
    const double floor = t->frame->log_y ? 0 : -(double)INFINITY;
    for (size_t i = 0; i < count;) {
        const size_t start = i++;
        const double first = values[start];
        const int16_t column = column_at(t, p->xs[start]);
        if (!(first > floor && first < (double)INFINITY)) {
            if (tracer == &t->raw)
                note_off_scale(t, column, first);
            tracer->broken = true;
            continue;
        }
        double lo = first;
        double hi = first;
        double sum = first;
        for (const size_t end = p->column_ends[start]; i < end && values[i] > floor && values[i] < (double)INFINITY;
             i++) {
            lo = MIN(values[i], lo);
            hi = MAX(values[i], hi);
            sum += values[i];
        }
        add_stroke(tracer, &(struct stroke){first, values[i - 1], lo, hi, sum, p->xs[start], p->xs[i - 1],
                                            (uint32_t)(i - start), column, false});
        tracer->broken = t->frame->x.log && p->xs[start] == -FAR_AWAY && p->xs[i - 1] == -FAR_AWAY;
    }
}

static void add_unpacked(struct tracing *t, const struct block *b, const struct smoothed_block *smoothed, double weight)
{
    const struct x_axis x_axis = t->frame->x_axis;
    const size_t count = b->count;
    struct block_points points;
    struct block_columns placing;
    if (x_axis.by_time) {
        block_unpack(b, &points);
    } else {
        block_steps(b, points.steps);
        block_values(b, points.values);
    }
    int later_column = INT16_MIN;
    for (size_t i = count, end = count; i-- > 0;) {
        placing.xs[i] = to_columns(t, x_axis.by_time ? points.times[i] - x_axis.origin : (double)points.steps[i]);
        const int column = column_at(t, placing.xs[i]);
        end = column == later_column ? end : i + 1;
        placing.column_ends[i] = (uint16_t)end;
        later_column = column;
    }
    add_points(t, &t->raw, &placing, points.values, count);
    if (smoothed) {
        struct average state = smoothed->before;
        smooth_values(&state, weight, points.values, count);
        add_points(t, &t->smoothed, &placing, points.values, count);
    }
}

/* `whole` gives the place, and `summary` the values, of a block that lies in one column. */
static void add_summary(const struct tracing *t, struct tracer *tracer, struct stroke whole,
                        const struct smoothed_block *summary, double least_positive)
{
    whole.lo = t->frame->log_y && summary->min <= 0 ? fmin(least_positive, summary->max) : summary->min;
    whole.hi = summary->max;
    if (!(whole.lo <= whole.hi) || (t->frame->log_y && whole.hi <= 0)) {
        tracer->broken = true;
        return;
    }
    whole.first = CLAMP(summary->first, whole.lo, whole.hi);
    whole.last = CLAMP(summary->last, whole.lo, whole.hi);
    whole.sum = summary->sum;
    add_stroke(tracer, &whole);
}

static void add_whole(struct tracing *t, const struct block *b, const struct smoothed_block *smoothed, int16_t column,
                      struct range at)
{
    const struct stroke whole = {
        .first_x = at.lo, .last_x = at.hi, .count = (uint32_t)(b->count - b->nonfinite), .column = column};
    const struct smoothed_block raw = {.first = number_real(block_value(b, 0)),
                                       .last = number_real(block_value(b, b->count - 1U)),
                                       .min = b->min,
                                       .max = b->max,
                                       .sum = b->sum};
    for (size_t i = 0, found = 0; found < MIN(b->nonfinite, 2U) && i < b->count; i++) {
        const double value = number_real(block_value(b, i));
        if (!isfinite(value)) {
            note_off_scale(t, column, value);
            found++;
        }
    }
    if (t->frame->log_y && b->min <= 0)
        note_off_scale(t, column, b->min);
    add_summary(t, &t->raw, whole, &raw, b->min_positive);
    if (smoothed)
        add_summary(t, &t->smoothed, whole, smoothed, b->min_positive);
}

/* Whether a chain whose steps never go back holds this very block. */
static bool holds(const struct chain *chain, const struct block *b)
{
    size_t lo = 0;
    for (size_t hi = chain->len; lo < hi;) {
        const size_t middle = lo + (hi - lo) / 2;
        if (chain->at[middle].block->first_step < b->first_step)
            lo = middle + 1;
        else
            hi = middle;
    }
    while (lo < chain->len && chain->at[lo].block != b && chain->at[lo].block->first_step == b->first_step)
        lo++;
    return lo < chain->len && chain->at[lo].block == b;
}

static void include_line(struct range *range, const strokes *line, int columns)
{
    VEC_EACH (i, line) {
        const struct stroke *const s = &line->at[i];
        if (s->column >= 0 && s->column < columns)
            range_include(range, s->lo, s->hi);
    }
}

void trace_measure(struct trace *t, int columns)
{
    struct range range = EMPTY_RANGE;
    include_line(&range, &t->raw, columns);
    include_line(&range, &t->smoothed, columns);
    t->range = range;
}

/* When steps restart repeatedly, the line crosses the chart many times and only its outline is visible, so merge the
 * passes. */
static void fold_passes(strokes *line, int columns)
{
    struct stroke *const outline = xcalloc((size_t)columns + 2, sizeof *outline);
    VEC_EACH (i, line) {
        const struct stroke *const s = &line->at[i];
        struct stroke *const into = &outline[s->column + 1];
        if (!into->count)
            *into = *s;
        into->lo = MIN(s->lo, into->lo);
        into->hi = MAX(s->hi, into->hi);
    }
    line->len = 0;
    for (int i = 0; i < columns + 2; i++)
        if (outline[i].count)
            line->at[line->len++] = outline[i];
    free(outline);
}

void trace_build(struct trace *trace, const struct chain *chain, const struct chain *except,
                 const struct smoothing *smoothing, const struct trace_frame *frame)
{
    enum { PREFETCH_AHEAD = 8, MOST_PASSES = 8 };
    const double lo = frame->x.log ? log(frame->x.lo) : frame->x.lo;
    const double hi = frame->x.log ? log(frame->x.hi) : frame->x.hi;
    struct tracing t = {
        frame, trace, {&trace->raw, true}, {&trace->smoothed, true}, lo, (frame->columns - 1) / (hi - lo)};
    trace->raw.len = trace->smoothed.len = 0;
    VEC_RESERVE(&trace->off_scale, (size_t)frame->columns);
    trace->off_scale.len = (size_t)frame->columns;
    memset(trace->off_scale.at, 0, trace->off_scale.len);
    VEC_EACH (i, chain) {
        const struct block *const b = chain->at[i].block;
        if (i + PREFETCH_AHEAD < chain->len) {
            __builtin_prefetch(chain->at[i + PREFETCH_AHEAD].block);
            __builtin_prefetch(&chain->at[i + PREFETCH_AHEAD].block->count);
        }
        if (except && holds(except, b)) {
            t.raw.broken = true;
            continue;
        }
        const struct smoothed_block *const smoothed =
            smoothing && i < smoothing->blocks.len ? &smoothing->blocks.at[i] : NULL;
        const struct range x = x_axis_block_range(frame->x_axis, b);
        const struct range at = {to_columns(&t, x.lo), to_columns(&t, x.hi)};
        if (column_at(&t, at.lo) == column_at(&t, at.hi))
            add_whole(&t, b, smoothed, column_at(&t, at.lo), at);
        else
            add_unpacked(&t, b, smoothed, smoothing ? smoothing->weight : 0);
        if (except && trace->raw.len > MOST_PASSES * (size_t)frame->columns)
            fold_passes(&trace->raw, frame->columns);
    }
    trace_measure(trace, frame->columns);
}

static double excursion(const struct stroke *raw, const struct stroke *smoothed)
{
    return MAX(raw->hi - smoothed->hi, smoothed->lo - raw->lo);
}

void trace_extremes(const struct trace *t, strokes *out)
{
    enum { TIMES_THE_MEAN = 5 };
    /* The lengths differ while smoothing is unfinished, or if a log axis breaks one line. Then every stroke is kept. */
    const bool aligned = t->raw.len == t->smoothed.len;
    double mean = 0;
    for (size_t i = 0; aligned && i < t->raw.len; i++)
        mean += excursion(&t->raw.at[i], &t->smoothed.at[i]) / (double)t->raw.len;
    out->len = 0;
    VEC_EACH (i, &t->raw) {
        struct stroke s = t->raw.at[i];
        if (aligned && !(excursion(&s, &t->smoothed.at[i]) > TIMES_THE_MEAN * mean))
            continue;
        if (aligned) {
            s.lo = MIN(s.lo, t->smoothed.at[i].lo);
            s.hi = MAX(s.hi, t->smoothed.at[i].hi);
        }
        VEC_PUSH(out, s);
    }
}

void trace_free(struct trace *t)
{
    VEC_FREE(&t->raw);
    VEC_FREE(&t->smoothed);
    VEC_FREE(&t->off_scale);
}
