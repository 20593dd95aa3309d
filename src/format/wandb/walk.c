#include "format/wandb/walk.h"

#include "base/limits.h"
#include "format/proto/wire.h"

enum { HISTORY_ITEM = 1, HISTORY_STEP = 2, STEP_NUMBER = 1, ITEM_KEY = 1, ITEM_PATH = 2, ITEM_JSON = 16 };

bool wandb_walk_record(struct bytes payload, struct wandb_record *out)
{
    const uint32_t wanted = 1U << WANDB_HISTORY | 1U << WANDB_OLD_OUTPUT | 1U << WANDB_CONFIG | 1U << WANDB_STATS |
                            1U << WANDB_METRIC | 1U << WANDB_OUTPUT | 1U << WANDB_RUN | 1U << WANDB_EXIT;
    *out = (struct wandb_record){0};
    for (struct wire_field f; payload.len;) {
        if (!wire_next(&payload, &f))
            return false;
        if (f.number <= WANDB_EXIT && wanted >> f.number & 1 && f.type == WIRE_BYTES)
            *out = (struct wandb_record){(enum wandb_kind)f.number, f.bytes};
    }
    return true;
}

/* `len` counts a dot after every part. */
static struct bytes join_path(struct bytes item, size_t len, struct arena *arena)
{
    uint8_t *const joined = arena_alloc(arena, len);
    uint8_t *at = joined;
    for (struct wire_field f; wire_next(&item, &f);) {
        if (f.number == ITEM_PATH && f.type == WIRE_BYTES) {
            at = mempcpy(at, f.bytes.data, f.bytes.len);
            *at++ = '.';
        }
    }
    return bytes_at(joined, len - 1);
}

static bool walk_item(struct bytes item, struct arena *arena, struct wandb_item *out)
{
    size_t parts = 0;
    size_t joined_len = 0;
    *out = (struct wandb_item){bytes_of(""), bytes_of("")};
    struct wire_field f;
    for (struct bytes rest = item; rest.len;) {
        if (!wire_next(&rest, &f))
            return false;
        if (f.type != WIRE_BYTES)
            continue;
        if (f.number == ITEM_JSON) {
            out->json = f.bytes;
        } else if (f.number == ITEM_PATH) {
            out->key = f.bytes;
            parts++;
            joined_len += f.bytes.len + 1;
        } else if (f.number == ITEM_KEY && !parts) {
            out->key = f.bytes;
        }
    }
    out->is_nested = parts > 1;
    if (out->is_nested)
        out->key = join_path(item, joined_len, arena);
    return true;
}

static bool walk_step(struct bytes step, struct wandb_row *out)
{
    out->has_step = true;
    for (struct wire_field f; step.len;) {
        if (!wire_next(&step, &f))
            return false;
        if (f.number == STEP_NUMBER && f.type == WIRE_VARINT)
            out->step = (int64_t)f.value;
    }
    return true;
}

bool wandb_walk_history(struct bytes body, struct arena *arena, struct wandb_row *out)
{
    out->items.len = 0;
    out->has_step = false;
    out->step = 0;
    for (struct wire_field f; body.len;) {
        if (!wire_next(&body, &f))
            return false;
        if (f.number == HISTORY_ITEM && f.type == WIRE_BYTES) {
            VEC_RESERVE(&out->items, out->items.len + 1);
            if (out->items.len == LIMIT_WANDB_ITEMS || !walk_item(f.bytes, arena, &out->items.at[out->items.len++]))
                return false;
        } else if (f.number == HISTORY_STEP && f.type == WIRE_BYTES && !walk_step(f.bytes, out)) {
            return false;
        }
    }
    return true;
}
