#include "format/wandb/history.h"

#include "base/decimal.h"
#include "base/limits.h"
#include "format/table/step_counter.h"

#include <math.h>

#define MEDIA_MARK "_type"

struct moment {
    int64_t step;
    double wall_time;
};

bool wandb_number(struct bytes json, double *out)
{
    if (!bytes_starts(json, "\""))
        return decimal_parse(json, out);
    /* JSON has no such numbers, so some writers quote them. */
    return (bytes_is(json, "\"NaN\"") || bytes_is(json, "\"Infinity\"") || bytes_is(json, "\"-Infinity\"")) &&
           decimal_parse(bytes_at(json.data + 1, json.len - 2), out);
}

static inline void add_point(struct batch_builder *builder, struct bytes key, struct moment at, double value)
{
    batch_stream_add(batch_stream_for(builder, batch_name(builder, key), KIND_SCALAR), at.step, at.wall_time,
                     number_f64(value));
}

static void add_null(struct wandb_history *h, struct batch_builder *builder, struct bytes key, struct moment at)
{
    if (wandb_memory_null_is_nan(&h->memory, builder, batch_name(builder, key)))
        add_point(builder, key, at, NAN);
    else if (metric_is_loss(key))
        note_add(&h->unread_losses, batch_name(builder, key));
}

/* The limit on a key also bounds the depth. */
static void add_members(struct wandb_history *h, struct batch_builder *builder, const json_object *object,
                        struct moment at)
{
    struct buffer *const key = &h->key;
    const size_t start = key->len;
    if (json_member(object, MEDIA_MARK))
        return;
    for (const struct lh_entry *member = json_members(object); member; member = lh_entry_next(member)) {
        json_object *const value = lh_entry_v(member);
        buffer_truncate(key, start);
        buffer_printf(key, ".%s", json_key(member));
        if (key->len > LIMIT_KEY_BYTES)
            continue;
        if (json_is_number(value))
            add_point(builder, buffer_bytes(key), at, json_object_get_double(value));
        else if (json_members(value))
            add_members(h, builder, value, at);
        else if (!value)
            add_null(h, builder, buffer_bytes(key), at);
    }
}

bool wandb_read_json(struct wandb_history *h, struct bytes json, json_object **out)
{
    struct error err;
    h->has_skipped_large = h->has_skipped_large || json.len > LIMIT_HPARAMS_BYTES;
    return json.len <= LIMIT_HPARAMS_BYTES && json_read(json, out, &err);
}

/* Old clients keep a dictionary whole. */
static void add_object(struct wandb_history *h, const struct wandb_item *item, struct moment at,
                       struct batch_builder *builder)
{
    json_object *object;
    if (bytes_starts(item->json, "{\"" MEDIA_MARK "\"") || !wandb_read_json(h, item->json, &object))
        return;
    buffer_truncate(&h->key, 0);
    buffer_add(&h->key, item->key);
    add_members(h, builder, object, at);
    json_object_put(object);
}

static bool is_part_of_media(const struct wandb_history *h, struct bytes key, struct batch_builder *builder)
{
    for (size_t len = 0; h->media.len && len < key.len; len++)
        if (key.data[len] == '.' && map_get(&h->media, map_key(batch_name(builder, bytes_at(key.data, len)))))
            return true;
    return false;
}

/* Items come in any order, so the step, the time and the marks of media are found first. */
static struct moment survey(struct wandb_history *h, struct batch_builder *builder)
{
    struct moment at = {h->row.step, NAN};
    double value;
    VEC_EACH (i, &h->row.items) {
        const struct wandb_item *const item = &h->row.items.at[i];
        if (item->is_nested && bytes_ends(item->key, "." MEDIA_MARK) && item->key.len <= LIMIT_KEY_BYTES) {
            const struct name *const key =
                batch_name(builder, bytes_at(item->key.data, item->key.len - strlen("." MEDIA_MARK)));
            map_put_const(&h->media, map_key(key), key);
        } else if (bytes_is(item->key, "_timestamp") && wandb_number(item->json, &value) && isfinite(value)) {
            at.wall_time = value;
        } else if (!h->row.has_step && bytes_is(item->key, "_step") && wandb_number(item->json, &value)) {
            step_from_real(value, &at.step);
        }
    }
    return at;
}

/* The global step in the row or in the last that had one, and else the number of the call. */
static int64_t choose_step(struct wandb_history *h, int64_t call, struct log_facts *facts)
{
    struct wandb_memory *const m = &h->memory;
    double value;
    for (size_t i = 0; m->steps.axes[0] && i < h->row.items.len; i++) {
        const struct wandb_item *const item = &h->row.items.at[i];
        if (wandb_memory_is_axis(m, item->key) && wandb_number(item->json, &value) && fabs(value) < LARGEST_PLAN)
            m->steps.has_last = m->has_own_step = step_from_real(value, &m->steps.last);
    }
    m->has_used_step = m->has_used_step || (m->steps.axes[0] && !m->has_own_step);
    facts->unit = m->steps.has_last ? UNIT_STEPS : facts->unit;
    facts->counts_from_zero = facts->counts_from_zero || call == 0;
    facts->next_call = call < 0 ? -1 : steps_add(call, 1); /* 0 would leave the last one in place */
    return m->steps.has_last ? m->steps.last : call;
}

const char *wandb_history_add(struct wandb_history *h, struct bytes body, struct batch_builder *builder,
                              struct log_facts *facts)
{
    const char *fault = NULL;
    if (h->arena.total)
        arena_reset(&h->arena);
    if (h->media.len)
        map_free(&h->media);
    if (!wandb_walk_history(body, &h->arena, &h->row))
        return h->row.items.len == LIMIT_WANDB_ITEMS ? "row with more values than the limit of 1,048,576"
                                                     : "record holds a malformed row";
    struct moment at = survey(h, builder);
    at.step = choose_step(h, at.step, facts);
    VEC_EACH (i, &h->row.items) {
        const struct wandb_item *const item = &h->row.items.at[i];
        double value;
        if (item->key.len > LIMIT_KEY_BYTES)
            fault = "key longer than the limit of 512 bytes";
        else if (!item->key.len || item->key.data[0] == '_' ||
                 (item->is_nested && is_part_of_media(h, item->key, builder)))
            continue;
        else if (bytes_starts(item->json, "{"))
            add_object(h, item, at, builder);
        else if (wandb_number(item->json, &value))
            add_point(builder, item->key, at, value);
        else if (bytes_is(item->json, "null"))
            add_null(h, builder, item->key, at);
    }
    return fault;
}

void wandb_history_free(struct wandb_history *h)
{
    VEC_FREE(&h->unread_losses);
    VEC_FREE(&h->row.items);
    map_free(&h->media);
    buffer_free(&h->key);
    arena_free(&h->arena);
}
