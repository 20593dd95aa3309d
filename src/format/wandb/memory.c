#include "format/wandb/memory.h"

#include "format/log_format.h"
#include "io/crc32c.h"

enum { TELLING_NUMBERS = 2 };

/* The state is a struct wandb_steps and then these. They have no padding, since they are checksummed. */
struct key_note {
    const struct name *key;
    uint32_t numbers; /* before its first null, up to TELLING_NUMBERS */
    uint32_t has_null;
};

/* What a read leaves is this, and then a key_note for each key that it has new information on. */
struct findings {
    struct wandb_steps assumed, steps;
    uint32_t keys_assumed; /* a checksum */
    bool has_own_step, has_used_step, has_used_keys;
};

static struct wandb_steps steps_in(struct bytes state)
{
    struct wandb_steps steps;
    log_state_head(state, &steps, sizeof steps);
    return steps;
}

static struct bytes notes_in(struct bytes state)
{
    return bytes_from(state, state.len ? sizeof(struct wandb_steps) : 0);
}

static bool is_settled(const struct key_note *note)
{
    return note && (note->numbers == TELLING_NUMBERS || note->has_null);
}

static void index_notes(struct bytes notes, struct map *out)
{
    for (size_t at = 0; at < notes.len; at += sizeof(struct key_note)) {
        const struct key_note *const note = (const void *)(notes.data + at);
        map_put_const(out, map_key(note->key), note);
    }
}

static const struct key_note *note_of(struct wandb_memory *m, const struct name *key)
{
    if (!m->keys.len)
        index_notes(notes_in(m->state), &m->keys);
    return map_get(&m->keys, map_key(key));
}

void wandb_memory_start(struct wandb_memory *m, struct bytes state)
{
    *m = (struct wandb_memory){state, steps_in(state)};
}

bool wandb_memory_is_axis(const struct wandb_memory *m, struct bytes key)
{
    for (size_t i = 0; i < MOST_STEP_AXES && m->steps.axes[i]; i++)
        if (bytes_equal(name_bytes(m->steps.axes[i]), key))
            return true;
    return false;
}

bool wandb_memory_add_axis(struct wandb_memory *m, struct bytes axis)
{
    for (size_t i = 0; i < MOST_STEP_AXES && bytes_ends(axis, "global_step") && !wandb_memory_is_axis(m, axis); i++)
        m->steps.axes[i] = m->steps.axes[i] ? m->steps.axes[i] : name_intern(axis);
    return wandb_memory_is_axis(m, axis);
}

static uint32_t count_numbers(const struct batch_stream *stream)
{
    return !stream ? 0 : stream->sealed.len ? TELLING_NUMBERS : MIN(stream->builder.count, TELLING_NUMBERS);
}

bool wandb_memory_null_is_nan(struct wandb_memory *m, struct batch_builder *builder, const struct name *key)
{
    struct key_note *own = map_get(&m->nulls, map_key(key));
    if (!own) {
        own = ARENA_NEW(&m->arena, struct key_note, 1);
        *own = (struct key_note){key, count_numbers(map_get(&builder->streams_by_key, series_key(key, KIND_SCALAR))),
                                 true};
        map_put(&m->nulls, map_key(key), own);
    }
    const struct key_note *const known = note_of(m, key);
    m->has_used_keys = m->has_used_keys || !is_settled(known);
    const uint32_t numbers = (known ? known->numbers : 0) + (is_settled(known) ? 0 : own->numbers);
    return numbers >= TELLING_NUMBERS || (numbers && metric_is_training_loss(name_bytes(key)));
}

void wandb_memory_finish(struct wandb_memory *m, const struct batch_builder *builder, struct buffer *out)
{
    const struct findings found = {
        steps_in(m->state), m->steps,         m->has_used_keys ? crc32c_extend(0, notes_in(m->state)) : 0,
        m->has_own_step,    m->has_used_step, m->has_used_keys};
    buffer_add(out, bytes_at(&found, sizeof found));
    size_t cursor = 0;
    for (const struct key_note *note; (note = map_next(&m->nulls, &cursor));)
        if (!is_settled(note_of(m, note->key)))
            buffer_add(out, bytes_at(note, sizeof *note));
    VEC_EACH (i, &builder->streams) {
        const struct batch_stream *const stream = builder->streams.at[i];
        if (stream->kind == KIND_SCALAR && !map_get(&m->nulls, map_key(stream->tag)) &&
            !is_settled(note_of(m, stream->tag)))
            buffer_add(out, bytes_at(&(struct key_note){stream->tag, count_numbers(stream)}, sizeof(struct key_note)));
    }
    map_free(&m->keys);
    map_free(&m->nulls);
    arena_free(&m->arena);
}

static void merge_notes(struct buffer *state, struct bytes news)
{
    struct map known = {0};
    buffer_reserve(state, news.len); /* so that the notes do not move */
    index_notes(news.len ? notes_in(buffer_bytes(state)) : news, &known);
    for (size_t at = 0; at < news.len; at += sizeof(struct key_note)) {
        struct key_note more;
        memcpy(&more, news.data + at, sizeof more);
        struct key_note *const note = map_get(&known, map_key(more.key));
        if (!note)
            buffer_add(state, bytes_at(&more, sizeof more));
        else if (!is_settled(note))
            *note = (struct key_note){more.key, MIN(note->numbers + more.numbers, TELLING_NUMBERS), more.has_null};
    }
    map_free(&known);
}

bool wandb_memory_merge(struct buffer *state, struct bytes left)
{
    struct findings found;
    if (!left.len)
        return true;
    memcpy(&found, left.data, sizeof found);
    const struct wandb_steps before = steps_in(buffer_bytes(state));
    if (memcmp((const void *)before.axes, (const void *)found.assumed.axes, sizeof before.axes) != 0 ||
        (found.has_used_step && (before.has_last != found.assumed.has_last || before.last != found.assumed.last)) ||
        (found.has_used_keys && found.keys_assumed != crc32c_extend(0, notes_in(buffer_bytes(state)))))
        return false;
    found.steps.last = found.has_own_step ? found.steps.last : before.last;
    found.steps.has_last = found.has_own_step || before.has_last;
    memcpy(state->len ? state->at : buffer_extend(state, sizeof found.steps), &found.steps, sizeof found.steps);
    merge_notes(state, bytes_from(left, sizeof found));
    return true;
}
