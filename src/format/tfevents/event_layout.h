/* The hot path's shortcut. A scalar's event differs from the last one of its tag only in the time, the step and the
 * number, so it is matched against that one's layout rather than walked. */
#pragma once

#include "base/arena.h"
#include "format/tfevents/event.h"

typedef uint64_t layout_chunk __attribute__((vector_size(16), aligned(1), may_alias));

/* An event from its summary's key to its end. A zeroed one fits nothing. */
struct event_layout {
    const layout_chunk *chunks; /* pairs of bytes and their mask, from the end backwards */
    uint16_t len, float_from_end;
};

/* The step of the event before, which is usually that of the next too. */
struct step_memo {
    uint64_t bytes, mask; /* of the field, with its key */
    size_t end;           /* where it ends in the event */
    int64_t step;
};

#define NO_STEP_MEMO ((struct step_memo){.bytes = 1})

/* `float_at` is the only value in the summary. Leaves `out` alone if the summary is long. */
void event_layout_learn(struct event_layout *out, struct bytes summary, const uint8_t *float_at, struct arena *arena);

static inline bool step_memo_read(struct step_memo *memo, const uint8_t *field)
{
    const uint64_t word = load_u64(field);
    if ((word & memo->mask) == memo->bytes)
        return true;
    struct bytes rest = bytes_at(field + 1, sizeof word - 1);
    uint64_t step;
    if (field[0] != EVENT_STEP_KEY || !wire_varint(&rest, &step))
        return false;
    const uint64_t mask = UINT64_MAX >> 8 * rest.len;
    *memo = (struct step_memo){word & mask, mask, EVENT_STEP_AT + sizeof word - rest.len, (int64_t)step};
    return true;
}

/* The event must be within its record, since this may look at the bytes just before it. */
static inline bool event_fits_layout(struct bytes event, const struct event_layout *layout, struct step_memo *memo)
{
    if (event.len < EVENT_STEP_AT + sizeof(uint64_t) || event.data[0] != EVENT_TIME_KEY ||
        !step_memo_read(memo, event.data + EVENT_STEP_AT) || memo->end + layout->len != event.len)
        return false;
    layout_chunk difference = {0};
    const layout_chunk *wanted = layout->chunks;
    for (const uint8_t *at = event.data + event.len; at > event.data + memo->end; wanted += 2) {
        at -= sizeof difference;
        difference |= (*(const layout_chunk *)at ^ wanted[0]) & wanted[1];
    }
    return layout->len && (difference[0] | difference[1]) == 0;
}
