/* mlruns/EXPERIMENT/RUN holds meta.yaml, and a file for each metric, parameter and tag. */
#include "base/alloc.h"
#include "base/decimal.h"
#include "base/limits.h"
#include "base/path.h"
#include "format/lines/line_log.h"
#include "format/mlflow/mlflow.h"
#include "format/sidecar/yaml.h"
#include "format/table/step_counter.h"
#include "format/whole_log.h"

#include <math.h>

#define EARLIEST_TIME 1e9

double mlflow_time(double timestamp)
{
    /* The first versions counted seconds. */
    return timestamp >= 100 * EARLIEST_TIME ? timestamp / 1000 : timestamp >= EARLIEST_TIME ? timestamp : (double)NAN;
}

void mlflow_add_point(struct batch_stream *stream, double timestamp, int64_t step, double value)
{
    /* The client takes the time before the step, so a script may well pass its step for the time. */
    if (step == 0 && timestamp < EARLIEST_TIME)
        step_from_real(timestamp, &step);
    batch_stream_add(stream, step, mlflow_time(timestamp), number_f64(value));
}

bool mlflow_is_id(struct bytes name)
{
    enum { ID_DIGITS = 32 };
    return name.len == ID_DIGITS && strspn((const char *)name.data, "0123456789abcdef") == ID_DIGITS;
}

static bool is_part_of_run(const char *directory, const char *base)
{
    if (strcmp(path_base(directory), base) != 0)
        return false;
    char *const run = path_directory(directory);
    char *const meta = path_join(bytes_of(run), "meta.yaml");
    /* The run's directory may be a PATH such as ".". */
    char *const real = file_exists(meta) ? realpath(run, NULL) : NULL;
    const bool is_run = real && mlflow_is_id(bytes_of(path_base(real)));
    free(real);
    free(meta);
    free(run);
    return is_run;
}

bool mlflow_owns_metrics(const char *directory)
{
    return is_part_of_run(directory, "metrics");
}

bool mlflow_owns_params(const char *directory)
{
    return is_part_of_run(directory, "params");
}

static struct datum meta_value(const hparam_list *meta, const char *key)
{
    VEC_EACH (i, meta)
        if (name_is(meta->at[i].name, key))
            return meta->at[i].value;
    return (struct datum){0};
}

static struct log_facts facts_in(const hparam_list *meta)
{
    enum { FINISHED = 3, FAILED, KILLED };
    const struct datum stage = meta_value(meta, "lifecycle_stage");
    const struct datum title = meta_value(meta, "run_name");
    const double status = number_real(meta_value(meta, "status").number);
    /* Experiments and models have a meta.yaml too, as do many unrelated projects. */
    if (!stage.text || !(meta_value(meta, "run_id").kind || meta_value(meta, "run_uuid").kind))
        return (struct log_facts){0};
    return (struct log_facts){SOURCE_MLFLOW,
                              status == FINISHED                     ? OUTCOME_DONE
                              : status == FAILED || status == KILLED ? OUTCOME_FAILED
                                                                     : OUTCOME_RUNNING,
                              title.text && title.text->len && !name_is(title.text, "None") ? title.text : NULL,
                              .ended_at = fmax(mlflow_time(number_real(meta_value(meta, "end_time").number)), 0),
                              .is_deleted = name_is(stage.text, "deleted")};
}

static void read_meta(const struct log_range *range, struct source *source, struct batch *out)
{
    (void)range;
    struct buffer spare = {0};
    hparam_list meta = {0};
    yaml_hparams(whole_log_text(source, LIMIT_HPARAMS_BYTES, &spare, out), &meta, &(uint64_t){0}, &(struct error){0});
    out->facts = facts_in(&meta);
    VEC_FREE(&meta);
    buffer_free(&spare);
}

static void read_name(const struct log_range *range, struct source *source, struct batch *out)
{
    (void)range;
    struct buffer spare = {0};
    const struct bytes title = bytes_trim(whole_log_text(source, LIMIT_NAME_BYTES, &spare, out));
    out->facts.title = title.len ? name_intern(title) : NULL;
    buffer_free(&spare);
}

static const struct name *run_above(const struct name *directory, const struct name *path)
{
    (void)path;
    char *const above = path_directory(directory->text);
    const struct name *const name = name_of(above);
    free(above);
    return name;
}

static void read_param(const struct log_range *range, struct source *source, struct batch *out)
{
    struct buffer spare = {0};
    struct batch_builder builder = {0};
    struct hparam param = {range->key,
                           hparam_from_text(bytes_trim(whole_log_text(source, LIMIT_HPARAMS_BYTES, &spare, out)))};
    batch_add_hparams(&builder, &(hparam_list){&param, source->size <= LIMIT_HPARAMS_BYTES});
    batch_builder_finish(&builder, out);
    buffer_free(&spare);
}

/* Milliseconds, the value, and then perhaps the step and a data set. */
static const char *take_point(struct line_log *log, struct bytes line)
{
    double time;
    double value;
    double given_step = 0;
    int64_t step;
    line = bytes_trim(line);
    if (!decimal_parse(bytes_cut(&line, ' '), &time) || !decimal_parse(bytes_cut(&line, ' '), &value) ||
        (line.len && !decimal_parse(bytes_cut(&line, ' '), &given_step)) || !step_from_real(given_step, &step))
        return "a line that is not a time, a value and a step";
    mlflow_add_point(batch_stream_for(log->context, log->range->key, KIND_SCALAR), time, step, value);
    return NULL;
}

static void read_metric(const struct log_range *range, struct source *source, struct batch *out)
{
    struct batch_builder builder = {0};
    line_log_read(&(struct line_syntax){take_point},
                  &(struct line_log){range, source, out, &builder, .offset = range->from});
    batch_builder_finish(&builder, out);
}

const struct log_format mlflow_meta_format = {.growth = LOG_REWRITTEN, .hides_run_name = true, .read = read_meta};

const struct log_format mlflow_name_format = {
    .growth = LOG_REWRITTEN, .hides_run_name = true, .read = read_name, .name_run = run_above};

const struct log_format mlflow_param_format = {.growth = LOG_REWRITTEN, .hides_run_name = true, .read = read_param};

const struct log_format mlflow_metric_format = {
    .traits.source = SOURCE_MLFLOW, .hides_run_name = true, .read = read_metric, .can_split = log_always_splits};
