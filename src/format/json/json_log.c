#include "format/json/json_log.h"

#include "base/limits.h"
#include "base/text.h"
#include "format/huggingface/trainer_state.h"
#include "format/json/json_hparams.h"
#include "format/json/json_repeat.h"
#include "format/json/json_row.h"

static json_object *parse_object(struct bytes line)
{
    json_object *object = NULL;
    if (json_read(line, &object, &(struct error){0}) || text_is_utf8(line))
        return object;
    /* One letter in another encoding should not cost the row. */
    struct buffer mended = {0};
    while (line.len)
        text_put(&mended, text_next(&line));
    json_read(buffer_bytes(&mended), &object, &(struct error){0});
    buffer_free(&mended);
    return object;
}

/* NULL if the line is none. */
static json_object *object_in(struct bytes line)
{
    line = bytes_trim(line);
    line.len -= bytes_ends(line, ","); /* as in an array with an object on each line */
    return bytes_starts(line, "{") && bytes_ends(line, "}") ? parse_object(line) : NULL;
}

static bool is_whole(struct bytes line)
{
    json_object *const object = bytes_ends(bytes_trim(line), "}") ? object_in(line) : NULL;
    const bool found = object != NULL;
    json_object_put(object);
    return found;
}

bool json_lines_start(struct bytes head, bool takes_dicts)
{
    while (head.len) {
        const struct bytes line = bytes_trim(bytes_cut_line(&head));
        if (bytes_starts(line, "{\"") || (takes_dicts && bytes_starts(line, "{'")) ||
            (bytes_starts(line, "{ \"") && bytes_has(line, "}")))
            return true;
    }
    return false;
}

static bool is_rays(const json_object *object)
{
    return json_member(object, "training_iteration") && json_member(object, "time_total_s");
}

/* The syntax's state is the names in the first of OpenMMLab's training lines. */
static bool is_training_tag(const struct table *t, const struct name *tag)
{
    for (size_t at = 0; at < t->syntax.len; at += sizeof(uint64_t))
        if (load_u64(t->syntax.at + at) == map_key(tag))
            return true;
    return false;
}

/* OpenMMLab's validation lines repeat some of the training's keys, such as time. In mmcv their iter is the size of the
 * data set, and in mmengine their step is the epoch. */
static void adapt_openmmlab(struct table *t, const json_object *object)
{
    const bool is_mmcv = json_member(object, "iter") && phase_of_word(bytes_of(json_text(json_member(object, "mode"))));
    if (!is_mmcv && !(json_member(object, "step") && json_member(object, "data_time")))
        return;
    const bool is_training = is_mmcv ? strcmp(json_text(json_member(object, "mode")), "train") == 0
                                     : json_member(object, "iter") || json_member(object, "loss");
    const bool is_first = is_training && !t->syntax.len;
    t->row.lane = is_training || is_mmcv ? NULL : name_of("val");
    VEC_EACH (i, &t->row.cells) {
        struct row_cell *const cell = &t->row.cells.at[i];
        const struct name *const name = cell->column->name;
        if (is_first && i < LIMIT_HPARAMS)
            buffer_add(&t->syntax, bytes_at(&(uint64_t){map_key(name)}, sizeof(uint64_t)));
        if (is_mmcv && (name_is(name, "mode") || (!is_training && name_is(name, "iter"))))
            cell->column = table_column(t, bytes_of(""));
        else if (!is_training && !column_counts(cell->column) && is_training_tag(t, name))
            cell->column = table_column(t, name_bytes(name_format("val/%s", name->text)));
    }
}

static void take_rays_facts(struct table *t, const json_object *object)
{
    hparam_list hparams = {0};
    json_hparams(t->state.survey.rows ? NULL : json_member(object, "config"), &hparams);
    batch_add_hparams(&t->builder, &hparams);
    VEC_FREE(&hparams);
    t->facts.outcome = json_object_get_boolean(json_member(object, "done")) ? OUTCOME_DONE : OUTCOME_RUNNING;
}

static const char *take_object(struct table *t, struct json_row *row, const json_object *object)
{
    if (trainer_entry_is_summary(object)) {
        t->facts.outcome = OUTCOME_DONE;
        return NULL;
    }
    const bool from_ray = is_rays(object);
    json_row_read(row, object, from_ray, t);
    adapt_openmmlab(t, object);
    if (from_ray)
        take_rays_facts(t, object);
    else
        json_repeat_learn(&row->repeated_keys, object);
    return table_add_row(t);
}

static const char *take_line(struct line_log *log, struct bytes line)
{
    struct json_row *const row = log->context;
    struct table *const t = table_of(log);
    if (json_repeat_read(buffer_bytes(&row->repeated_keys), line, &t->row))
        return table_add_row(t);
    json_object *const object = object_in(line);
    if (!object) {
        /* Anything else is something that the job printed. */
        const struct bytes text = bytes_trim(line);
        const bool is_torn =
            bytes_starts(text, "{\"") || (bytes_ends(text, "}") && bytes_has(text, "\":") && !bytes_has(text, "{"));
        if (!is_torn && bytes_ends(text, "}") && bytes_has(text, "{\""))
            note_add(&log->out->notes, name_of("lines with other text before their JSON are not read"));
        return is_torn ? "a line that is not a JSON object" : NULL;
    }
    if (!text_is_utf8(line))
        note_add(&log->out->notes, name_of("its text is not UTF-8, so some letters show wrongly; save it as UTF-8"));
    const char *const fault = take_object(t, row, object);
    json_object_put(object);
    return fault;
}

void json_lines_read(struct table_lines *lines)
{
    struct json_row row = {0};
    lines->log.context = &row;
    line_log_read(&(struct line_syntax){take_line, is_whole}, &lines->log);
    json_row_free(&row);
}
