#include "format/huggingface/trainer_state.h"

#include "base/limits.h"
#include "base/path.h"
#include "format/json/json_document.h"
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
    const bool found = bytes_starts(text, "{") && json_document_starts(text) && bytes_has(text, key);
    buffer_free(&spare);
    return found ? MATCH_TEXT : MATCH_NONE;
}

bool trainer_entry_is_summary(const json_object *entry)
{
    /* With include_num_input_tokens_seen, every training entry has the runtime. ms-swift ends with the whole history.
     */
    return json_member(entry, "log_history") ||
           (json_member(entry, "train_runtime") && !json_member(entry, "loss") &&
            (json_member(entry, "train_loss") || json_member(entry, "total_flos")));
}

static bool is_checkpoint(struct bytes directory)
{
    struct bytes number = path_leaf(directory);
    return bytes_is(bytes_cut(&number, '-'), "checkpoint") && number_parse_whole(number, 0, INT64_MAX, &(int64_t){0});
}

static const struct name *name_run(const struct name *directory, const struct name *path)
{
    (void)path;
    return is_checkpoint(name_bytes(directory)) ? name_intern(path_parent(name_bytes(directory))) : directory;
}

struct measuring {
    struct bytes directory;
    uint64_t bytes;
};

static void add_size(void *context, const char *base, enum file_type type)
{
    struct measuring *const m = context;
    struct file_status status;
    char *const path = path_join(m->directory, base);
    m->bytes += type != TYPE_DIRECTORY && file_stat(path, &status) == 0 ? status.stamp.size : 0;
    free(path);
}

static uint64_t checkpoint_bytes(const struct name *path)
{
    struct measuring m = {path_parent(name_bytes(path))};
    char *const directory = path_directory(path->text);
    if (is_checkpoint(m.directory))
        directory_list(directory, add_size, &m);
    free(directory);
    return m.bytes;
}

static void add_hparams(const json_object *state, struct batch_builder *builder)
{
    static const char *const keys[] = {"max_steps", "num_train_epochs", "train_batch_size"};
    hparam_list hparams = {0};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (json_member(state, keys[i]))
            VEC_PUSH(&hparams, (struct hparam){name_of(keys[i]), json_datum(json_member(state, keys[i]))});
    json_hparams(json_member(state, "trial_params"), &hparams);
    batch_add_hparams(builder, &hparams);
    VEC_FREE(&hparams);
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
    struct table table = {.state.source = SOURCE_TRAINER_STATE, .takes_rows_as_they_are = true};
    struct json_row row = {0};
    for (size_t i = 0; i < json_length(history); i++) {
        const json_object *const entry = json_item(history, i);
        if (trainer_entry_is_summary(entry)) {
            is_done = is_done || json_object_get_int64(json_member(entry, "step")) >= reached;
        } else {
            json_row_read(&row, entry, false, &table);
            table_add_row(&table);
        }
    }
    add_hparams(state, &table.builder);
    table_finish(&table, out);
    json_row_free(&row);
    out->records = json_length(history);
    out->facts.outcome = is_done ? OUTCOME_DONE : OUTCOME_RUNNING;
    out->facts.planned_steps = MAX(planned, 0);
    /* Orders saved states by step, and then by number of entries. */
    out->facts.history = 1 + ((uint64_t)CLAMP(reached, 0, INT64_C(1) << 39) << 24) + MIN(out->records, (1U << 24) - 2);
}

/* A file that is caught in mid-write fails to be read, so what it held before stays until it is whole. */
static void read_whole(const struct log_range *range, struct source *source, struct batch *out)
{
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
    out->facts.checkpoint_bytes = checkpoint_bytes(range->path);
    json_object_put(state);
    buffer_free(&spare);
}

const struct log_format trainer_state_format = {
    .growth = LOG_REWRITTEN,
    .traits = {.placement = PLACE_EVENTS_BENEATH},
    .hides_run_name = true,
    .read = read_whole,
    .name_run = name_run,
};
