/* The hot path: what an event holds, found by walking its bytes with no copies. Results borrow the record. */
#pragma once

#include "base/number.h"
#include "base/vec.h"
#include "data/logged_value.h"
#include "format/proto/wire.h"
#include "io/source.h"

/* The numbers are the fields of Event. */
enum event_kind {
    EVENT_EMPTY = 0,
    EVENT_FILE_VERSION = 3,
    EVENT_GRAPH = 4,
    EVENT_SUMMARY = 5,
    EVENT_LOG_MESSAGE = 6,
    EVENT_SESSION_LOG = 7,
    EVENT_RUN_METADATA = 8,
    EVENT_META_GRAPH = 9,
};

enum { EVENT_WALL_TIME = 1, EVENT_STEP = 2 };
/* The first bytes of those fields, and where the step's is when the time comes first. */
enum { EVENT_TIME_KEY = 0x09, EVENT_STEP_KEY = 0x10, EVENT_SUMMARY_KEY = 0x2A, EVENT_STEP_AT = 9 };

struct event {
    double wall_time;
    int64_t step;
    enum event_kind kind;
    struct bytes body;
};

struct summary_value {
    struct bytes tag, plugin, plugin_content;
    struct bytes as_summary; /* the part of the summary that is this value */
    enum value_form form;
    bool is_number; /* a simple value, or a tensor of one real or boolean element */
    struct number number;
    const uint8_t *float_at; /* where the number lies, if it is stored as a plain float32 */
};

typedef VEC(struct summary_value) summary_values;

/* False if the bytes are not an Event. */
bool event_parse_fields(struct bytes record, struct event *out);

/* A shortcut for the order that every writer uses: time, step, a short summary. False for any other. */
static inline bool event_parse_usual(struct bytes record, struct event *out)
{
    if (record.len > EVENT_STEP_AT && record.data[0] == EVENT_TIME_KEY &&
        record.data[EVENT_STEP_AT] == EVENT_STEP_KEY) {
        struct bytes rest = bytes_from(record, EVENT_STEP_AT + 1);
        uint64_t step;
        if (wire_varint(&rest, &step) && rest.len >= 2 && rest.data[0] == EVENT_SUMMARY_KEY && rest.data[1] < 0x80 &&
            rest.data[1] == rest.len - 2) {
            *out = (struct event){load_f64(record.data + 1), (int64_t)step, EVENT_SUMMARY, bytes_from(rest, 2)};
            return true;
        }
    }
    return false;
}

static inline bool event_parse(struct bytes record, struct event *out)
{
    return event_parse_usual(record, out) || event_parse_fields(record, out);
}

/* Replaces the contents of `values`. False if the bytes are not a Summary. */
bool summary_parse(struct bytes summary, summary_values *values);

/* Appends the event at `place` with its images, audio and graphs emptied, reading only what is kept. */
bool event_read_outline(struct source *source, struct extent place, struct buffer *out);
