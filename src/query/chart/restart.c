#include "query/chart/restart.h"
#include "model/log_file.h"

/* Repeated steps make every block irregular, and opening them all at each update would cost too much. */
enum { MOST_BLOCKS_OPENED = 256 };

static void note(struct restarts *out, double x)
{
    if (out->count < MOST_RESTARTS)
        out->at[out->count++] = x;
}

void restarts_find(struct restarts *out, struct x_axis axis, const struct chain *all)
{
    out->count = 0;
    for (size_t i = 0, opened = 0; i < all->len && out->count < MOST_RESTARTS; i++) {
        const struct block *const b = all->at[i].block;
        const struct block *const before = i ? all->at[i - 1].block : NULL;
        /* Another kind of source only continues the curve. */
        const bool is_new_file = before && before->file != b->file &&
                                 (!b->file || !before->file || b->file->facts.source == before->file->facts.source);
        if (before && (is_new_file || b->first_step < before->last_step))
            note(out, x_axis_place(axis, b->first_step, b->first_time));
        if (b->rising || opened++ >= MOST_BLOCKS_OPENED)
            continue;
        struct block_points points;
        block_unpack(b, &points);
        for (size_t j = 1; j < b->count; j++)
            if (points.steps[j] < points.steps[j - 1])
                note(out, x_axis_place(axis, points.steps[j], points.times[j]));
    }
}
