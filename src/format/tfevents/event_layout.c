#include "format/tfevents/event_layout.h"

void event_layout_learn(struct event_layout *out, struct bytes summary, const uint8_t *float_at, struct arena *arena)
{
    enum { LONGEST_SUMMARY = 0x7F, ROOM = 144, CHUNK = sizeof(layout_chunk) };
    if (summary.len > LONGEST_SUMMARY)
        return;
    const size_t len = 2 + summary.len;
    const size_t float_from_end = (size_t)(summary.data + summary.len - float_at);
    uint8_t bytes[ROOM] = {0};
    uint8_t mask[ROOM] = {0};
    bytes[ROOM - len] = EVENT_SUMMARY_KEY;
    bytes[ROOM - len + 1] = (uint8_t)summary.len;
    memcpy(bytes + ROOM - summary.len, summary.data, summary.len);
    memset(mask + ROOM - len, 0xFF, len);
    memset(mask + ROOM - float_from_end, 0, sizeof(float));
    const size_t count = (len + CHUNK - 1) / CHUNK;
    layout_chunk *const chunks = ARENA_NEW(arena, layout_chunk, 2 * count);
    for (size_t i = 0; i < count; i++) {
        memcpy(&chunks[2 * i], bytes + ROOM - (i + 1) * CHUNK, CHUNK);
        memcpy(&chunks[2 * i + 1], mask + ROOM - (i + 1) * CHUNK, CHUNK);
    }
    *out = (struct event_layout){chunks, (uint16_t)len, (uint16_t)float_from_end};
}
