#include "format/huggingface/trainer_state.h"

#include "base/limits.h"
#include "format/json/json_hparams.h"
#include "format/json/json_row.h"
#include "format/whole_log.h"

/* The keys are sorted, so this one is near the start. */
enum match trainer_state_match(struct file_head *head)
{
    enum { LOOK_BYTES = 16 << 10 };
    static const char key[] = "\"log_history\"";
    struct buffer spare = {0};
    const struct bytes text = bytes_trim(text_to_utf8(source_read(head->source, 0, LOOK_BYTES), &spare));
    const bool found = bytes_starts(text, "{") && bytes_has(text, key);
    buffer_free(&spare);
    return found ? MATCH_TEXT : MATCH_NONE;
}

static const struct name *name_run(const struct name *directory, const struct name *path)
{
    (void)path;
    const char *const slash = strrchr(directory->text, '/');
    const char *const base = slash ? slash + 1 : directory->text;
    const char *const number = bytes_starts(bytes_of(base), "checkpoint-") ? base + strlen("checkpoint-") : "";
    if (!*number || number[strspn(number, "0123456789")])
        return directory;
    return slash ? name_intern(bytes_at(directory->text, (size_t)(slash - directory->text))) : name_of(".");
}

static void add_settings(const json_object *state, struct batch_builder *builder)
{
    static const char *const keys[] = {"max_steps", "num_train_epochs", "train_batch_size"};
    hparam_list settings = {0};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (json_member(state, keys[i]))
            VEC_PUSH(&settings, (struct hparam){name_of(keys[i]), json_datum(json_member(state, keys[i]))});
    json_hparams(json_member(state, "trial_params"), &settings);
    batch_add_hparams(builder, &settings);
    VEC_FREE(&settings);
}

static void take_state(const json_object *state, struct batch *out)
{
    const json_object *const history = json_member(state, "log_history");
    const json_object *const control =
        json_member(json_member(json_member(state, "stateful_callbacks"), "TrainerControl"), "args");
    const int64_t reached = json_object_get_int64(json_member(state, "global_step"));
    const int64_t planned = json_object_get_int64(json_member(state, "max_steps"));
    bool is_done =
        (planned > 0 && reached >= planned) || json_object_get_boolean(json_member(control, "should_training_stop"));
    struct batch_builder builder = {0};
    struct json_row row = {0};
    for (size_t i = 0; i < json_length(history); i++) {
        /* The entry at the end holds averages over the run, which are no points of a curve. */
        const bool is_summary = json_member(json_item(history, i), "train_runtime") != NULL;
        json_row_read(&row, is_summary ? NULL : json_item(history, i), false, &builder);
        const struct row_value *const source = row_find_step(&row.values);
        int64_t step = reached;
        if (is_summary)
            is_done = is_done || json_object_get_int64(json_member(json_item(history, i), "step")) >= reached;
        else if (source && step_from_real(source->value, &step))
            row_add_points(&row.values, step, source);
    }
    add_settings(state, &builder);
    batch_builder_finish(&builder, out);
    json_row_free(&row);
    out->records = json_length(history);
    /* By the step, and at one step by the entries. */
    const uint64_t edition =
        1 + ((uint64_t)CLAMP(reached, 0, INT64_C(1) << 39) << 24) + MIN(out->records, (1U << 24) - 2);
    out->facts = (struct log_facts){STANDING_TABLE, is_done ? OUTCOME_DONE : OUTCOME_RUNNING,
                                    .planned_steps = MAX(planned, 0), .edition = edition};
}

/* A file that is caught in mid-write fails to be read, so what it held before stays until it is whole. */
static void read_whole(const struct log_range *range, struct source *source, struct batch *out)
{
    (void)range;
    struct buffer spare = {0};
    json_object *state = NULL;
    struct error err;
    const char *const placeholder = detect_placeholder(source);
    const struct bytes text = whole_log_text(source, LIMIT_WHOLE_LOG_BYTES, &spare, out);
    if (source->size > LIMIT_WHOLE_LOG_BYTES)
        error_set(&source->error, "it is past the limit of 256 MiB");
    else if (!source->error.text[0] && !json_read(bytes_trim(text), &state, &err))
        error_set(&source->error, "%s", placeholder ? placeholder : text.len ? err.text : "the file is empty");
    else if (json_member(state, "log_history"))
        take_state(state, out);
    json_object_put(state);
    buffer_free(&spare);
}

const struct log_format trainer_state_format = {
    .growth = LOG_REWRITTEN,
    .traits = {.must_prove_itself = true, .joins_events_beneath = true},
    .hides_run_name = true,
    .read = read_whole,
    .name_run = name_run,
};
