#include "format/huggingface/trainer_state.h"

#include "base/limits.h"
#include "base/path.h"
#include "format/json/json_document.h"
#include "format/json/json_hparams.h"
#include "format/json/json_row.h"
#include "format/whole_log.h"

#include <math.h>

/* The keys are sorted, so this one is near the start, and few follow it. */
#define HISTORY_KEY "\"log_history\""
enum { LOOK_BYTES = 16 << 10 };

enum match trainer_state_match(struct file_head *head)
{
    struct buffer spare = {0};
    const struct bytes text = bytes_trim(text_to_utf8(source_read(head->source, 0, LOOK_BYTES), &spare));
    const bool found = bytes_starts(text, "{") && json_document_starts(text) && bytes_has(text, HISTORY_KEY);
    buffer_free(&spare);
    return found ? MATCH_TEXT : MATCH_NONE;
}

bool trainer_entry_is_summary(const struct scanned *entry)
{
    /* With include_num_input_tokens_seen, every training entry has the runtime. ms-swift ends with the whole history.
     */
    return scanned_member(entry, "log_history") ||
           (scanned_member(entry, "train_runtime") && !scanned_member(entry, "loss") &&
            (scanned_member(entry, "train_loss") || scanned_member(entry, "total_flos")));
}

/* The step in a name such as checkpoint-500, or else -1. */
static int64_t checkpoint_step(struct bytes directory)
{
    struct bytes number = path_leaf(directory);
    int64_t step;
    return bytes_is(bytes_cut(&number, '-'), "checkpoint") && number_parse_whole(number, 0, INT64_MAX, &step) ? step
                                                                                                              : -1;
}

static bool is_checkpoint(struct bytes directory)
{
    return checkpoint_step(directory) >= 0;
}

/* A state outside the checkpoints may be only a copy, and may then not count where the one that it repeats would. */
static int64_t saved_at(const struct name *path)
{
    return checkpoint_step(path_parent(name_bytes(path)));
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

/* The history is most of the file, so its entries are taken as they are scanned, and not kept. */
struct history {
    struct table table;
    uint64_t entries;
    double summed_up_at; /* the highest step of a summary, or -1 */
};

static bool take_entry(void *context, struct bytes array_key, const struct scanned *entry)
{
    struct history *const h = context;
    if (!bytes_is(array_key, "log_history"))
        return false;
    h->entries++;
    if (trainer_entry_is_summary(entry)) {
        h->summed_up_at = fmax(h->summed_up_at, scanned_number(scanned_member(entry, "step")));
    } else {
        json_row_read(&h->table, entry, false);
        table_add_row(&h->table);
    }
    return true;
}

static void add_hparams(const struct scanned *state, struct batch_builder *builder)
{
    static const char *const keys[] = {"max_steps", "num_train_epochs", "train_batch_size"};
    hparam_list hparams = {0};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const struct scanned *const value = scanned_member(state, keys[i]);
        if (value)
            VEC_PUSH(&hparams, (struct hparam){name_of(keys[i]), hparam_from_text(value->text)});
    }
    json_hparams_scanned(scanned_member(state, "trial_params"), &hparams);
    batch_add_hparams(builder, &hparams);
    VEC_FREE(&hparams);
}

/* 0 for anything but a count of steps. */
static int64_t steps_in(const struct scanned *state, const char *key)
{
    const double steps = scanned_number(scanned_member(state, key));
    return steps > 0 && steps < LARGEST_PLAN ? (int64_t)steps : 0;
}

static void take_state(const struct scanned *state, struct history *h, struct batch *out)
{
    const struct scanned *const control =
        scanned_member(scanned_member(scanned_member(state, "stateful_callbacks"), "TrainerControl"), "args");
    const int64_t reached = steps_in(state, "global_step");
    const int64_t planned = steps_in(state, "max_steps");
    const bool is_done = (planned && reached >= planned) || h->summed_up_at >= (double)reached ||
                         scanned_is(scanned_member(control, "should_training_stop"), SCANNED_TRUE);
    add_hparams(state, &h->table.builder);
    table_finish(&h->table, out);
    out->records = h->entries;
    out->facts.outcome = is_done ? OUTCOME_DONE : OUTCOME_RUNNING;
    out->facts.planned_steps = planned;
    /* Orders saved states by step, and then by number of entries. */
    out->facts.history = 1 + ((uint64_t)MIN(reached, INT64_C(1) << 39) << 24) + MIN(out->records, (1U << 24) - 2);
}

/* A file that is caught in mid-write fails to be read, so what it held before stays until it is whole. */
static void read_whole(struct source *source, struct batch *out)
{
    struct buffer spare = {0};
    struct history history = {{.state.source = SOURCE_TRAINER_STATE, .takes_rows_as_they_are = true},
                              .summed_up_at = -1};
    struct json_scanner scanner = {take_entry, &history};
    struct error err;
    const char *const placeholder = detect_placeholder(source);
    const struct bytes text = whole_log_text(source, LIMIT_WHOLE_LOG_BYTES, &spare, out);
    const struct scanned *const state = json_scan(&scanner, bytes_trim(text), &err);
    if (source->size > LIMIT_WHOLE_LOG_BYTES)
        error_set(&source->error, "it is past the limit of 256 MiB");
    else if (!source->error.text[0] && !state)
        error_set(&source->error, "%s", placeholder ? placeholder : text.len ? err.text : "the file is empty");
    if (scanned_member(state, "log_history")) {
        take_state(state, &history, out);
    } else {
        struct batch dropped = {0};
        table_finish(&history.table, &dropped);
        batch_free(&dropped);
    }
    json_scanner_free(&scanner);
    buffer_free(&spare);
}

/* What follows the key of the history. 0 if that is not near the start. */
static uint64_t history_start(struct source *source)
{
    const struct bytes head = source_read(source, 0, LOOK_BYTES);
    const uint8_t *const key = bytes_find(head, HISTORY_KEY);
    return key ? (uint64_t)(key - head.data) + strlen(HISTORY_KEY) : 0;
}

/* Just past the last entry, as Trainer indents it. 0 if that is not near the end, or the file is cut short. */
static uint64_t history_end(struct source *source, uint64_t start)
{
    static const char closers[] = "}\n  ],\n";
    const uint64_t from = MAX(start, source->size - MIN(source->size, LOOK_BYTES));
    const struct bytes tail = source_read(source, from, LOOK_BYTES);
    const uint8_t *const end = bytes_find(tail, closers);
    return end && bytes_ends(tail, "\n}\n") ? from + (uint64_t)(end - tail.data) + 1 : 0;
}

/* Whether the last entries of this state lie at the same place in the history of the other, which then goes on from it.
 */
static bool is_repeated_in(struct source *source, const struct name *other_path)
{
    const uint64_t start = history_start(source);
    const uint64_t end = start ? history_end(source, start) : 0;
    struct source other;
    const uint64_t other_start = source_open(&other, other_path->text) && end ? history_start(&other) : 0;
    const size_t len = other_start ? MIN(end - start, LOOK_BYTES) : 0;
    const bool is_repeated = len && bytes_equal(source_read(source, end - len, len),
                                                source_read(&other, other_start + (end - start) - len, len));
    source_close(&other);
    return is_repeated;
}

static void read_state(const struct log_range *range, struct source *source, struct batch *out)
{
    if (range->successor && is_repeated_in(source, range->successor))
        *out = (struct batch){.end = source->size, .at_tail = true, .facts.source = SOURCE_TRAINER_STATE};
    else
        read_whole(source, out);
    out->facts.checkpoint_bytes = checkpoint_bytes(range->path);
}

const struct log_format trainer_state_format = {
    .growth = LOG_REWRITTEN,
    .traits = {.placement = PLACE_EVENTS_BENEATH},
    .hides_run_name = true,
    .read = read_state,
    .saved_at = saved_at,
    .name_run = name_run,
};
