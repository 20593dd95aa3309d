#include "format/table/step_counter.h"

#include "base/vec.h"

#include <math.h>

static int epoch_change(const struct step_counter *c, struct row_place place)
{
    return place.has_epoch && c->last.has_epoch ? ORDER(place.epoch, c->last.epoch) : 0;
}

enum step_move step_counter_compare(const struct step_counter *c, struct row_place place)
{
    if (!c->has_row)
        return MOVE_FIRST;
    const int epochs = epoch_change(c, place);
    const int steps = ORDER(place.step, c->last.step);
    if (epochs > 0 && ((steps < 0 && !c->has_long_epoch) || (steps == 0 && !c->has_advanced)))
        return MOVE_UNCOUNTED;
    const int order = epochs ? epochs : steps;
    return order > 0 ? MOVE_ON : order < 0 ? MOVE_BACK : MOVE_NONE;
}

int64_t step_counter_take(struct step_counter *c, struct row_place place)
{
    const int epochs = epoch_change(c, place);
    const bool is_back_at_start = place.step < c->last.step && place.step <= steps_add(c->first.step, c->stride);
    if (!c->has_row) {
        c->first = place;
    } else if (epochs > 0 && is_back_at_start) {
        c->epoch_steps = steps_add(c->last.step, place.step == 0 ? MAX(c->stride, 1) : 0);
        c->offset = steps_add(c->offset, c->epoch_steps);
    } else if (epochs < 0) { /* resumed from an earlier epoch */
        const double back = ((double)c->last.epoch - (double)place.epoch) * (double)c->epoch_steps;
        step_from_real(fmax((double)c->offset - back, 0), &c->offset);
    } else if (place.step > c->last.step) {
        c->stride = (int64_t)((uint64_t)place.step - (uint64_t)c->last.step);
        c->has_advanced = true;
    }
    c->has_long_epoch = c->has_long_epoch || (c->has_row && epochs == 0 && place.step != c->last.step);
    c->last = place.has_epoch ? place : (struct row_place){place.step, c->last.epoch, c->last.has_epoch};
    c->has_row = true;
    return step_counter_last(c);
}

bool step_from_real(double value, int64_t *out)
{
    const bool fits = fabs(value) < 0x1p63;
    *out = fits ? (int64_t)floor(value) : 0;
    return fits;
}
