#include "ui/variables/weight_figures.h"

#include "data/nonfinite.h"
#include "graph/compare/drift.h"
#include "query/tensor/tensor_stats.h"

#include <math.h>

static bool holds_numbers(const struct weights_entry *e)
{
    return e->role != AS_METADATA && dtype_info(e->dtype)->size;
}

struct weight_figures figures_listed(const struct weights_entry *e)
{
    return (struct weight_figures){.parameters = e->parameters, .bytes = e->bytes, .tensors = 1};
}

static enum movement measure_movement(struct weight_figures *f, const struct tensor *now, struct bytes key,
                                      const struct weights *before, const atomic_bool *cancelled)
{
    const struct weights_entry *const e = weights_find(before, key);
    if (!e)
        return MOVEMENT_NEW;
    if (!holds_numbers(e) || !shape_equal(e->shape, now->shape))
        return MOVEMENT_RESHAPED;
    struct error err;
    struct drift drift;
    struct weights_reader *const r = weights_open(before, e, bytes_of(""), &err);
    const bool read = r && drift_measure(&drift, (struct tensor[]){r->tensor, *now}, cancelled, &err) &&
                      weights_verify(r, cancelled, &err);
    weights_close(r);
    if (!read)
        return MOVEMENT_UNREADABLE;
    f->distance = drift.distance;
    f->norm_before = drift.changed ? drift.size : f->norm;
    return !f->has_range || (drift.changed && isnan(drift.relative)) ? MOVEMENT_UNKNOWN : MOVEMENT_MEASURED;
}

struct weight_figures figures_measure(const struct weights *now, const struct weights_entry *e,
                                      const struct weights *before, const atomic_bool *cancelled)
{
    struct weight_figures f = figures_listed(e);
    f.measured = 1;
    if (!holds_numbers(e))
        return f;
    struct error err;
    struct tensor_stats stats;
    struct weights_reader *const r = weights_open(now, e, bytes_of(""), &err);
    f.failed = !r || !tensor_stats_range(&stats, &r->tensor, cancelled, &err) || !weights_verify(r, cancelled, &err);
    if (!f.failed) {
        f.nonfinite = nonfinite_is_fault(&r->tensor, e->role, stats.nan, stats.infinite);
        f.has_nan = f.nonfinite && stats.nan > 0;
        f.has_range = stats.finite > 0;
        f.min = number_real(stats.min);
        f.max = number_real(stats.max);
        f.norm = stats.norm;
        f.movement = before ? measure_movement(&f, &r->tensor, e->key, before, cancelled) : MOVEMENT_UNKNOWN;
    }
    weights_close(r);
    return f;
}

void figures_add(struct weight_figures *sum, const struct weight_figures *f, enum dtype type)
{
    sum->parameters += MIN(f->parameters, INT64_MAX - sum->parameters);
    sum->bytes += MIN(f->bytes, INT64_MAX - sum->bytes);
    sum->tensors += f->tensors;
    sum->measured += f->measured;
    sum->nonfinite += f->nonfinite;
    sum->failed += f->failed;
    sum->has_nan = sum->has_nan || f->has_nan;
    if (!f->has_range || !f->parameters ||
        (dtype_info(type)->class != CLASS_FLOAT && dtype_info(type)->class != CLASS_COMPLEX))
        return;
    sum->min = sum->has_range ? MIN(sum->min, f->min) : f->min;
    sum->max = sum->has_range ? MAX(sum->max, f->max) : f->max;
    sum->norm = hypot(sum->norm, f->norm);
    sum->has_range = true;
    if (f->movement != MOVEMENT_MEASURED)
        return;
    sum->movement = MOVEMENT_MEASURED;
    sum->distance = hypot(sum->distance, f->distance);
    sum->norm_before = hypot(sum->norm_before, f->norm_before);
}

double figures_moved(const struct weight_figures *f)
{
    if (f->movement != MOVEMENT_MEASURED)
        return NAN;
    return f->norm_before > 0 ? f->distance / f->norm_before : f->distance > 0 ? (double)INFINITY : 0;
}
