#include "format/wandb/collector.h"

#include "base/human.h"
#include "base/limits.h"
#include "format/json/json_hparams.h"
#include "format/proto/message.h"
#include "format/wandb/frame.h"

#include <math.h>
#include <wandb.pb-c.h>

static double seconds_of(const Pb__Wandb__Time *time)
{
    return time ? (double)time->seconds + time->nanoseconds / 1e9 : (double)NAN;
}

/* All but the history have a time and no step. */
static void add_point(struct wandb_collector *c, struct bytes tag, enum series_kind kind, double time,
                      struct number value)
{
    batch_stream_add(batch_stream_for(&c->builder, batch_name(&c->builder, tag), kind), 0, time, value);
}

/* Leaves it in c->key. False if it is too long. */
static bool spell_key(struct wandb_collector *c, const char *prefix, const Pb__Wandb__Item *item)
{
    buffer_truncate(&c->key, 0);
    buffer_puts(&c->key, prefix);
    if (!item->n_path)
        buffer_add(&c->key, message_bytes(item->key));
    for (size_t i = 0; i < item->n_path; i++) {
        buffer_repeat(&c->key, ".", i > 0);
        buffer_add(&c->key, message_bytes(item->path[i]));
    }
    return c->key.len <= LIMIT_KEY_BYTES;
}

/* A value replaces all that its key held. The record's offset serves as the step, to show which came later. */
static void mark_replaced(struct wandb_collector *c, uint64_t offset)
{
    batch_stream_add(batch_stream_for(&c->builder, batch_name(&c->builder, buffer_bytes(&c->key)), KIND_REPLACED),
                     (int64_t)offset, NAN, number_i64(0));
}

static void add_config(struct wandb_collector *c, const Pb__Wandb__Config *config, double time, uint64_t offset)
{
    hparam_list hparams = {0};
    for (size_t i = 0; config && i < config->n_removed; i++)
        if (spell_key(c, "", config->removed[i]))
            mark_replaced(c, offset);
    for (size_t i = 0; config && i < config->n_items; i++) {
        const struct bytes json = message_bytes(config->items[i]->json);
        json_object *value;
        if (!spell_key(c, "", config->items[i]) || bytes_starts(buffer_bytes(&c->key), "_wandb") ||
            !wandb_read_json(&c->history, json, &value))
            continue;
        mark_replaced(c, offset);
        json_hparams_under(&c->key, '.', value, &hparams);
        json_object_put(value);
    }
    VEC_EACH (i, &hparams)
        batch_add_hparam(&c->builder, hparams.at[i], (int64_t)offset, time);
    VEC_FREE(&hparams);
}

static void add_run(struct wandb_collector *c, const Pb__Wandb__Run *run, uint64_t offset)
{
    /* A resumed run keeps the name that it was given before. */
    const struct bytes title = message_bytes(run->name.len || run->resumed ? run->name : run->id);
    if (title.len && title.len <= LIMIT_KEY_BYTES)
        c->facts.title = name_intern(title);
    if (run->entity.len + run->project.len <= LIMIT_KEY_BYTES)
        c->facts.project = name_format("%.*s/%.*s", (int)run->entity.len, message_bytes(run->entity).data,
                                       (int)run->project.len, message_bytes(run->project).data);
    if (run->host.len && run->host.len <= LIMIT_KEY_BYTES && run->start)
        c->facts.claim =
            (struct writer_claim){name_intern(message_bytes(run->host)), .created = seconds_of(run->start)};
    add_config(c, run->config, seconds_of(run->start), offset);
}

/* A sensor that reads NaN must not make the run look diverged. */
static void add_stats(struct wandb_collector *c, const Pb__Wandb__Stats *stats)
{
    double value;
    for (size_t i = 0; i < stats->n_items; i++)
        if (wandb_number(message_bytes(stats->items[i]->json), &value) && isfinite(value) &&
            spell_key(c, SYSTEM_TAG_PREFIX, stats->items[i]))
            add_point(c, buffer_bytes(&c->key), KIND_SCALAR, seconds_of(stats->time), number_f64(value));
}

static void declare(struct wandb_collector *c, struct bytes pattern, enum series_kind kind, struct datum value)
{
    batch_add_datum(&c->builder, (struct series_datum){batch_name(&c->builder, pattern), kind, 0, NAN, value});
}

static void add_metric(struct wandb_collector *c, const Pb__Wandb__Metric *metric)
{
    const struct bytes pattern = message_bytes(metric->name.len ? metric->name : metric->glob);
    if (!pattern.len || MAX(pattern.len, metric->x_axis.len) > LIMIT_KEY_BYTES)
        return;
    if (metric->x_axis.len && !wandb_memory_add_axis(&c->history.memory, message_bytes(metric->x_axis)))
        declare(c, pattern, KIND_X_TAG, datum_text(name_intern(message_bytes(metric->x_axis))));
    /* Recent clients have scripts request a min or max summary in place of a goal. */
    const Pb__Wandb__Summary *const summary = metric->goal ? NULL : metric->summary;
    const bool lower = summary ? summary->min : metric->goal == PB__WANDB__METRIC__GOAL__MINIMIZE;
    const bool higher = summary ? summary->max : metric->goal == PB__WANDB__METRIC__GOAL__MAXIMIZE;
    if (lower != higher)
        declare(c, pattern, KIND_GOAL, datum_bool(higher));
}

/* Only a fragment that ends a line is an entry. Those before it are found again when it is read. */
static void add_output(struct wandb_collector *c, const Pb__Wandb__Output *output, uint64_t offset)
{
    if (!memchr(message_bytes(output->text).data, '\n', output->text.len))
        return;
    add_point(c, bytes_of("console"), KIND_CONSOLE, seconds_of(output->time),
              entry_pack((struct entry_place){.offset = offset}));
}

static void add_exit(struct wandb_collector *c, const Pb__Wandb__Exit *exit, uint64_t offset)
{
    c->facts.outcome = exit->code ? OUTCOME_FAILED : OUTCOME_DONE;
    c->exit_offset = offset;
}

/* Only the body that the walk found is unpacked, so a record with several means the same here and to the console. */
static bool add_other(struct wandb_collector *c, struct wandb_record record, uint64_t offset)
{
    const ProtobufCFieldDescriptor *const field =
        protobuf_c_message_descriptor_get_field(&pb__wandb__record__descriptor, record.kind);
    arena_reset(&c->arena);
    const void *const body = message_unpack(field->descriptor, record.body, &c->arena, &(struct error){0});
    if (!body)
        return false;
    if (record.kind == WANDB_RUN)
        add_run(c, body, offset);
    else if (record.kind == WANDB_CONFIG)
        add_config(c, body, NAN, offset);
    else if (record.kind == WANDB_STATS)
        add_stats(c, body);
    else if (record.kind == WANDB_METRIC)
        add_metric(c, body);
    else if (record.kind == WANDB_EXIT)
        add_exit(c, body, offset);
    else
        add_output(c, body, offset);
    return true;
}

const char *wandb_collect(struct wandb_collector *c, struct bytes payload, uint64_t offset)
{
    static const char malformed[] = "record is malformed";
    struct wandb_record found;
    if (offset == FRAME_FILE_HEADER)
        c->facts.outcome = OUTCOME_RUNNING; /* whatever became of the try before */
    if (!wandb_walk_record(payload, &found))
        return malformed;
    if (found.kind == WANDB_IGNORED)
        return NULL;
    if (found.kind == WANDB_HISTORY)
        return wandb_history_add(&c->history, found.body, &c->builder, &c->facts);
    if (payload.len > LIMIT_WANDB_OTHER_BYTES)
        return "record longer than the limit of 8 MiB";
    return add_other(c, found, offset) ? NULL : malformed;
}

void wandb_collector_finish(struct wandb_collector *c, struct batch *out)
{
    wandb_memory_finish(&c->history.memory, &c->builder, &out->state);
    batch_builder_finish(&c->builder, out);
    out->facts = c->facts;
    VEC_EACH (i, &c->history.unread_losses)
        note_add(&out->notes, name_format("null in %s is read as None, but W&B writes a float32 NaN the same way",
                                          c->history.unread_losses.at[i]->text));
    if (c->history.has_skipped_large)
        note_add(&out->notes, name_format("a setting or a dictionary past the limit of %s is left out",
                                          human_bytes(LIMIT_HPARAMS_BYTES).text));
    wandb_history_free(&c->history);
    buffer_free(&c->key);
    arena_free(&c->arena);
}
