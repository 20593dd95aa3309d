#include "format/json/json_log.h"

#include "base/limits.h"
#include "base/text_encoding.h"
#include "format/json/json_hparams.h"
#include "format/json/json_repeat.h"
#include "format/json/json_row.h"
#include "format/lines/line_log.h"

/* NULL if the line is none. */
static json_object *object_in(struct bytes line)
{
    json_object *object = NULL;
    line = bytes_trim(line);
    line.len -= bytes_ends(line, ","); /* as in an array with an object on each line */
    if (bytes_starts(line, "{"))
        json_read(line, &object, &(struct error){0});
    return object;
}

static bool is_whole(struct bytes line)
{
    json_object *const object = bytes_ends(bytes_trim(line), "}") ? object_in(line) : NULL;
    const bool found = object != NULL;
    json_object_put(object);
    return found;
}

static bool is_rays(const json_object *object)
{
    return json_member(object, "training_iteration") && json_member(object, "time_total_s");
}

static bool has_metric(const row_values *row)
{
    VEC_EACH (i, row)
        if (column_is_metric(name_bytes(row->at[i].stream->tag)))
            return true;
    return false;
}

/* One object with no step may be a summary, or a configuration; it takes two. */
static enum head_verdict judge_head(struct line_log *log, struct bytes head, size_t *rows_at)
{
    struct json_row *const row = log->context;
    struct bytes rest = head;
    size_t stepless = 0;
    for (int i = 0; i < LIMIT_LINES_BEFORE_HEADER; i++) {
        const size_t start = head.len - rest.len;
        struct bytes line;
        const bool has_end = head_next_line(&rest, &line);
        json_object *const object = object_in(has_end ? line : rest);
        json_row_read(row, object, false, &log->builder);
        const bool has_step = row_find_step(&row->values) && row->values.len > 1;
        *rows_at = stepless ? *rows_at : start;
        stepless += row->values.len && (log->range->is_given || has_metric(&row->values));
        hparam_list settings = {0};
        json_hparams(has_step && is_rays(object) ? json_member(object, "config") : NULL, &settings);
        batch_add_hparams(&log->builder, &settings);
        VEC_FREE(&settings);
        json_object_put(object);
        if (has_step || stepless > 1) {
            log->out->facts.standing = STANDING_TABLE;
            return HEAD_ACCEPTED;
        }
        if (!has_end || !text_is_plain(line))
            return has_end ? HEAD_FOREIGN : HEAD_UNFINISHED;
    }
    return HEAD_FOREIGN;
}

/* mmengine's validation lines count epochs, so their times must not pass for a restart of the training's. */
static void set_validation_apart(struct line_log *log, row_values *row)
{
    VEC_EACH (i, row) {
        const struct name *const tag = row->at[i].stream->tag;
        if (name_is(tag, "time") || name_is(tag, "data_time"))
            row->at[i].stream = batch_stream_for(
                &log->builder, name_of(name_is(tag, "time") ? "val/time" : "val/data_time"), KIND_SCALAR);
    }
}

static const char *take_row(struct line_log *log, const struct json_row *row)
{
    const struct row_value *const source = row_find_step(&row->values);
    int64_t step = 0;
    if (source ? !step_from_real(source->value, &step) : row->has_text_step)
        return "a step that is not a number";
    if (row->values.len) {
        row_add_points(&row->values, source ? step : line_log_row_number(log), source);
        log->rows++;
    }
    return NULL;
}

static const char *take_object(struct line_log *log, const json_object *object)
{
    struct json_row *const row = log->context;
    json_row_read(row, object, is_rays(object), &log->builder);
    if (json_member(object, "step") && json_member(object, "data_time") && !json_member(object, "iter") &&
        !json_member(object, "loss"))
        set_validation_apart(log, &row->values);
    const char *const fault = take_row(log, row);
    if (!is_rays(object))
        json_repeat_learn(&row->repeated_keys, object);
    else if (!fault)
        log->out->facts.outcome = json_object_get_boolean(json_member(object, "done")) ? OUTCOME_DONE : OUTCOME_RUNNING;
    return fault;
}

static const char *take_line(struct line_log *log, struct bytes line)
{
    struct json_row *const row = log->context;
    if (json_repeat_read(buffer_bytes(&row->repeated_keys), line, &row->values))
        return take_row(log, row);
    json_object *const object = object_in(line);
    const bool is_filler = bytes_starts(bytes_trim(line), "#") || bytes_is(bytes_trim(line), "]");
    const char *const fault = object ? take_object(log, object) : is_filler ? NULL : "a line that is not a JSON object";
    json_object_put(object);
    return fault;
}

static const struct line_syntax syntax = {judge_head, take_line, is_whole};

static void read_range(const struct log_range *range, struct source *source, struct batch *out)
{
    struct json_row row = {0};
    line_log_read(&syntax, &row, range, source, out);
    json_row_free(&row);
}

enum match json_log_match(struct file_head *head)
{
    struct json_row row = {0};
    const bool accepts = file_head_is_text(head) && line_log_accepts(&syntax, &row, head->source);
    json_row_free(&row);
    return accepts ? MATCH_TEXT : MATCH_NONE;
}

const struct log_format json_log_format = {
    .traits.must_prove_itself = true,
    .prepare = line_log_prepare,
    .read = read_range,
    .can_split = line_log_can_split,
    .merge_state = line_log_merge_state,
};
