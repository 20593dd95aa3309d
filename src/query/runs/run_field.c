#include "query/runs/run_field.h"

#include "query/runs/baseline.h"
#include "query/runs/finding_text.h"
#include "query/runs/job_text.h"
#include "query/runs/metric.h"
#include "query/runs/progress.h"
#include "query/runs/run_state.h"

#include <math.h>

static const char *const keys[] = {
    [FIELD_NONE] = "",
    [FIELD_RUN] = "run",
    [FIELD_STATE] = "state",
    [FIELD_STEP] = "last_step",
    [FIELD_UPDATED] = "updated",
    [FIELD_AGE] = "age",
    [FIELD_RATE] = "steps_per_second",
    [FIELD_DURATION] = "duration",
    [FIELD_WRITERS] = "writers",
    [FIELD_TITLE] = "title",
    [FIELD_PLANNED_STEPS] = "planned_steps",
    [FIELD_SECONDS_LEFT] = "seconds_left",
    [FIELD_CAUSE] = "cause",
    [FIELD_DETAIL] = "detail",
    [FIELD_FINDINGS] = "findings",
    [FIELD_PID] = "pid",
    [FIELD_JOB_ID] = "job_id",
    [FIELD_HOST] = "host",
    [FIELD_CPU] = "cpu",
    [FIELD_MEMORY] = "memory",
    [FIELD_GPU] = "gpu",
    [FIELD_GPU_UTIL] = "gpu_util",
    [FIELD_GPU_MEMORY] = "gpu_memory",
    [FIELD_DELTA] = "delta:",
    [FIELD_LAST] = "last:",
    [FIELD_BEST] = "best:",
    [FIELD_BEST_STEP] = "best_step:",
    [FIELD_MIN] = "min:",
    [FIELD_MAX] = "max:",
    [FIELD_HPARAM] = "hparam:",
};

struct run_field run_field_of(enum field_kind kind, const struct name *name)
{
    const bool higher = kind == FIELD_STEP || kind == FIELD_UPDATED || kind == FIELD_RATE || kind == FIELD_DURATION ||
                        kind == FIELD_MAX || kind == FIELD_CPU || kind == FIELD_MEMORY || kind == FIELD_GPU_UTIL ||
                        kind == FIELD_GPU_MEMORY;
    return (struct run_field){kind, name, higher};
}

struct run_field run_field_of_metric(const struct model *m, enum field_kind kind, const struct name *tag)
{
    return kind <= FIELD_BEST_STEP || kind == FIELD_DELTA
               ? (struct run_field){kind, tag, metric_higher_is_better(m, tag)}
               : run_field_of(kind, tag);
}

/* With `by_metric`, another spelling of a tag will do. */
static struct run_field if_any_has(const struct model *m, enum field_kind kind, struct bytes text, bool by_metric)
{
    const struct name *const name = by_metric ? name_intern(text) : name_find(text);
    for (size_t i = 0; name && i < m->runs.len; i++)
        if (by_metric ? run_scalars(m->runs.at[i], name)
                      : run_series(m->runs.at[i], name, kind == FIELD_HPARAM ? KIND_HPARAMS : KIND_SCALAR))
            return run_field_of_metric(m, kind, name);
    return (struct run_field){0};
}

struct run_field run_field_find(const struct model *m, struct bytes key)
{
    for (enum field_kind kind = FIELD_RUN; kind <= FIELD_HPARAM; kind++) {
        if (kind < FIELD_PID && bytes_is(key, keys[kind]))
            return run_field_of(kind, NULL);
        if (kind >= FIELD_LAST && bytes_starts(key, keys[kind]))
            return if_any_has(m, kind, bytes_from(key, strlen(keys[kind])), kind != FIELD_HPARAM);
    }
    struct run_field field = if_any_has(m, FIELD_HPARAM, key, false);
    field = field.kind ? field : if_any_has(m, FIELD_LAST, key, false);
    if (field.kind)
        return field;
    for (enum field_kind kind = FIELD_PID; kind < FIELD_LAST; kind++)
        if (bytes_is(bytes_from(key, bytes_starts(key, "job:") ? strlen("job:") : 0), keys[kind]))
            return run_field_of(kind, NULL);
    return bytes_is(key, "step") ? run_field_of(FIELD_STEP, NULL) : if_any_has(m, FIELD_LAST, key, true);
}

void run_field_key(struct buffer *out, struct run_field field)
{
    buffer_puts(out, keys[field.kind]);
    if (field.name)
        buffer_add(out, name_bytes(field.name));
}

static struct datum if_finite(double value)
{
    return isfinite(value) ? datum_number(number_f64(value)) : (struct datum){0};
}

static struct datum if_positive(int64_t count)
{
    return count > 0 ? datum_number(number_i64(count)) : (struct datum){0};
}

static struct datum if_named(const struct name *name)
{
    return name ? datum_text(name) : (struct datum){0};
}

static struct datum if_whole(double value)
{
    return value >= 0 && value < LARGEST_PLAN ? datum_number(number_i64(llround(value))) : (struct datum){0};
}

static struct datum read_usage(const struct job_usage *usage, enum field_kind kind)
{
    if (usage->sampled_at <= 0 || (kind >= FIELD_GPU && !usage->gpus))
        return (struct datum){0};
    if (kind == FIELD_GPU) {
        struct buffer list = {0};
        gpus_put_list(&list, usage->gpus);
        return datum_text(name_of_buffer(&list));
    }
    return if_whole(kind == FIELD_CPU        ? usage->cpu
                    : kind == FIELD_MEMORY   ? usage->memory
                    : kind == FIELD_GPU_UTIL ? usage->gpu_util
                                             : usage->gpu_memory);
}

static struct datum read_metric(const struct series *s, struct run_field field)
{
    if (field.kind == FIELD_LAST)
        return datum_number(series_last_value(s));
    double delta;
    if (field.kind == FIELD_DELTA)
        return baseline_delta(field.basis.baseline, s, &delta) ? datum_number(number_f64(delta)) : (struct datum){0};
    uint64_t at = field.kind == FIELD_MIN   ? s->stats.min_at
                  : field.kind == FIELD_MAX ? s->stats.max_at
                                            : metric_best_at(s, field.higher_first);
    if (at == NO_POINT)
        return field.kind == FIELD_BEST_STEP || !s->stats.nonfinite ? (struct datum){0} : datum_number(number_f64(NAN));
    if (field.kind == FIELD_BEST_STEP)
        return datum_number(number_i64(series_point(s, at).step));
    const struct block *const b = series_block_at(s, &at);
    return datum_number(block_value(b, at));
}

struct datum run_read(const struct run *run, struct run_field field, double now)
{
    const struct series *const metric = run_field_is_metric(field) ? run_metric(run, field.name) : NULL;
    switch (field.kind) {
    case FIELD_RUN:
        return datum_text(run->name);
    case FIELD_STATE:
        return datum_text(name_of(run_state_name(run_state(run, now))));
    case FIELD_STEP:
        return run->has_steps ? datum_number(number_i64(run->last_step)) : (struct datum){0};
    case FIELD_UPDATED:
        return if_finite(run->updated);
    case FIELD_AGE:
        return if_finite(now - run_updated(run));
    case FIELD_RATE:
        return if_finite(run_steps_per_second(run));
    case FIELD_DURATION:
        /* An event that leaves its time out has a time of 0. */
        return run->last_time != 0 ? if_finite(run->last_time - run->first_time) : (struct datum){0};
    case FIELD_TITLE:
        return if_named(run->facts.title);
    case FIELD_PLANNED_STEPS:
        return if_positive(run_progress(run, field.basis.planned_steps, now).planned_steps);
    case FIELD_SECONDS_LEFT:
        return if_finite(run_is_live(run, now) ? run_progress(run, field.basis.planned_steps, now).seconds_left
                                               : (double)NAN);
    case FIELD_CAUSE:
        return run->facts.cause ? datum_text(name_of(failure_cause_name(run->facts.cause))) : (struct datum){0};
    case FIELD_DETAIL:
        return if_named(run->facts.detail);
    case FIELD_FINDINGS:
        return if_named(finding_kinds_name(finding_kinds(run_findings(run))));
    case FIELD_PID:
        return if_positive(run_has_own_process(run) ? run->job.writer->process.pid : 0);
    case FIELD_JOB_ID:
        return if_named(run->job.id);
    case FIELD_HOST:
        return if_named(run->job.host);
    case FIELD_CPU:
    case FIELD_MEMORY:
    case FIELD_GPU:
    case FIELD_GPU_UTIL:
    case FIELD_GPU_MEMORY:
        return run->host->link.is_lost ? (struct datum){0} : read_usage(&run->job.writer->usage, field.kind);
    case FIELD_WRITERS:
        return datum_number(number_i64(MAX(run->writers, 1)));
    case FIELD_HPARAM:
        return run_hparam(run, field.name);
    default:
        return metric ? read_metric(metric, field) : (struct datum){0};
    }
}
