#include "query/chart/heat_map.h"

#include "base/clock.h"

#include <math.h>

#define LOG_FROM_RATIO 20.0
enum { MOST_FRAMES = 128 };

static void add_line(struct heat_map *h, const struct series *s)
{
    const struct heat_frame *const f = &h->frame;
    const struct x_axis axis = f->axis == X_RELATIVE ? x_axis_relative(&s->all) : (struct x_axis){f->axis != X_STEP, 0};
    trace_build(&h->trace, series_current(s), NULL, NULL, &(struct trace_frame){axis, f->x, f->columns, false});
    double *const row = h->row.at;
    VEC_EACH (i, &h->trace.raw) {
        const struct stroke *const stroke = &h->trace.raw.at[i];
        /* Between two points, a column takes the nearer one's value. */
        for (int x = stroke->joined ? stroke[-1].column + 1 : stroke->column; x < stroke->column; x++)
            row[x] =
                fmax(row[x], x + 0.5 - stroke[-1].last_x < stroke->first_x - x - 0.5 ? stroke[-1].last : stroke->first);
        if (stroke->column >= 0 && stroke->column < f->columns)
            row[stroke->column] = fmax(row[stroke->column], stroke->hi);
    }
    if (h->trace.range.hi > h->peak_so_far.value)
        h->peak_so_far = (struct heat_peak){h->next, h->trace.range.hi};
    VEC_EACH (x, &h->trace.off_scale)
        row[x] = h->trace.off_scale.at[x] ? (double)INFINITY : row[x];
}

static void finish_row(struct heat_map *h, size_t row)
{
    struct range range = EMPTY_RANGE;
    VEC_EACH (x, &h->row) {
        const double value = h->row.at[x];
        if (isfinite(value))
            range_include(&range, value, value);
        h->cells.at[row * h->row.len + x] = value;
        h->row.at[x] = NAN;
    }
    h->row_ranges.at[row] = range;
}

static bool same_frame(const struct heat_frame *a, const struct heat_frame *b)
{
    return a->subject == b->subject && a->axis == b->axis && a->x.lo == b->x.lo && a->x.hi == b->x.hi &&
           a->x.log == b->x.log && a->columns == b->columns && a->rows == b->rows;
}

static void start_afresh(struct heat_map *h, size_t count, struct heat_frame frame)
{
    if (frame.subject != h->frame.subject || count != h->count)
        h->peak = (struct heat_peak){0, -INFINITY};
    h->frame = frame;
    h->count = count;
    h->next = h->cells.len = h->row.len = h->row_ranges.len = 0;
    while (h->row.len < (size_t)frame.columns)
        VEC_PUSH(&h->row, NAN);
    while (h->row_ranges.len < (size_t)frame.rows)
        VEC_PUSH(&h->row_ranges, EMPTY_RANGE);
    while (h->cells.len < h->row.len * h->row_ranges.len)
        VEC_PUSH(&h->cells, NAN);
}

bool heat_map_update(struct heat_map *h, const struct series *const *series, size_t count, struct heat_frame frame,
                     double deadline)
{
    frame.columns = CLAMP(frame.columns, 2, INT16_MAX);
    frame.rows = (int)CLAMP(count, 1, (size_t)MAX(frame.rows, 1));
    uint64_t versions = 0;
    for (size_t i = 0; i < count; i++)
        versions += series[i]->version;
    if (count != h->count || !same_frame(&frame, &h->frame))
        start_afresh(h, count, frame);
    /* New points replace the rows one by one, so that the picture never goes blank. */
    h->next = h->next == count && versions != h->versions ? 0 : h->next;
    h->versions = h->next ? h->versions : versions;
    h->peak_so_far = h->next ? h->peak_so_far : (struct heat_peak){0, -INFINITY};

    /* With very many series the deadline has passed before this starts, and each must not take a frame. */
    const size_t least_next = h->next + count / MOST_FRAMES;
    for (size_t row = 0; h->next < count;) {
        while (heat_map_first(h, row + 1) <= h->next)
            row++;
        for (size_t i = 0; i < series_line_count(series[h->next]); i++)
            add_line(h, series_line(series[h->next], i));
        if (++h->next == heat_map_first(h, row + 1))
            finish_row(h, row);
        if (h->next > least_next && clock_steady() > deadline)
            break;
    }
    h->peak = h->next == count ? h->peak_so_far : h->peak;
    return h->next == count && versions == h->versions;
}

void heat_map_free(struct heat_map *h)
{
    VEC_FREE(&h->cells);
    VEC_FREE(&h->row_ranges);
    VEC_FREE(&h->row);
    trace_free(&h->trace);
}

struct scale heat_map_scale(const struct heat_map *h, size_t first, size_t end, bool log)
{
    struct range r = EMPTY_RANGE;
    for (size_t row = first; row < end; row++)
        range_include(&r, h->row_ranges.at[row].lo, h->row_ranges.at[row].hi);
    return scale_around(r.lo, r.hi, r.lo > 0 && r.lo < r.hi && (log || r.hi > r.lo * LOG_FROM_RATIO), 0);
}
