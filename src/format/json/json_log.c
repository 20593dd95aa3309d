#include "format/json/json_log.h"

#include "base/limits.h"
#include "format/huggingface/trainer_state.h"
#include "format/json/json_hparams.h"
#include "format/json/json_row.h"

/* NULL if the line is none. */
static const struct scanned *object_in(struct json_scanner *scanner, struct bytes line)
{
    line = bytes_trim(line);
    line.len -= bytes_ends(line, ","); /* as in an array with an object on each line */
    return bytes_starts(line, "{") && bytes_ends(line, "}") ? json_scan(scanner, line, NULL) : NULL;
}

static bool is_whole(struct bytes line)
{
    struct json_scanner scanner = {0};
    const bool found = bytes_ends(bytes_trim(line), "}") && object_in(&scanner, line);
    json_scanner_free(&scanner);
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

static bool is_rays(const struct scanned *object)
{
    return scanned_member(object, "training_iteration") && scanned_member(object, "time_total_s");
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
static void adapt_openmmlab(struct table *t, const struct scanned *object)
{
    const bool is_mmcv = scanned_member(object, "iter") && phase_of_word(scanned_text(scanned_member(object, "mode")));
    if (!is_mmcv && !(scanned_member(object, "step") && scanned_member(object, "data_time")))
        return;
    const bool is_training = is_mmcv ? bytes_is(scanned_text(scanned_member(object, "mode")), "train")
                                     : scanned_member(object, "iter") || scanned_member(object, "loss");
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

static void take_rays_facts(struct table *t, const struct scanned *object)
{
    hparam_list hparams = {0};
    json_hparams_scanned(t->state.survey.rows ? NULL : scanned_member(object, "config"), &hparams);
    batch_add_hparams(&t->builder, &hparams);
    VEC_FREE(&hparams);
    const struct scanned *const done = scanned_member(object, "done");
    t->facts.outcome = scanned_is(done, SCANNED_TRUE) || scanned_number(done) == 1 ? OUTCOME_DONE : OUTCOME_RUNNING;
}

static const char *take_object(struct table *t, const struct scanned *object)
{
    if (trainer_entry_is_summary(object)) {
        t->facts.outcome = OUTCOME_DONE;
        return NULL;
    }
    const bool from_ray = is_rays(object);
    json_row_read(t, object, from_ray);
    adapt_openmmlab(t, object);
    if (from_ray)
        take_rays_facts(t, object);
    return table_add_row(t);
}

static const char *take_line(struct line_log *log, struct bytes line)
{
    struct json_scanner *const scanner = log->context;
    const struct scanned *const object = object_in(scanner, line);
    if (!object) {
        /* Anything else is something that the job printed. */
        const struct bytes text = bytes_trim(line);
        const bool is_torn =
            bytes_starts(text, "{\"") || (bytes_ends(text, "}") && bytes_has(text, "\":") && !bytes_has(text, "{"));
        if (!is_torn && bytes_ends(text, "}") && bytes_has(text, "{\""))
            note_add(&log->out->notes, name_of("lines with other text before their JSON are not read"));
        return is_torn ? "a line that is not a JSON object" : NULL;
    }
    if (scanner->has_mended)
        note_add(&log->out->notes, name_of(JSON_MENDED_NOTE));
    return take_object(table_of(log), object);
}

void json_lines_read(struct table_lines *lines)
{
    struct json_scanner scanner = {0};
    lines->log.context = &scanner;
    line_log_read(&(struct line_syntax){take_line, is_whole}, &lines->log);
    json_scanner_free(&scanner);
}
