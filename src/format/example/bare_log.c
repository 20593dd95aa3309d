/* The messages are wrapped as an event file in memory, which is then read like any other. */
#include "format/example/bare_log.h"

#include "base/limits.h"
#include "format/example/python_bytes.h"
#include "format/example/serialized.h"
#include "format/proto/wire.h"
#include "format/tfrecord/record.h"

static bool wrap_message(struct bytes bytes, uint64_t step, double wall_time, struct buffer *log)
{
    struct serialized message = {0};
    const enum serialized_kind kind = serialized_parse(&message, bytes);
    serialized_free(&message);
    if (kind != SERIALIZED_SUMMARY && kind != SERIALIZED_EVENT)
        return false;
    /* If a field occurs twice the later wins, so an event's own time wins. */
    struct buffer event = {0};
    buffer_putc(&event, EVENT_WALL_TIME << 3 | WIRE_FIXED64);
    buffer_add(&event, bytes_at(&wall_time, sizeof wall_time));
    if (kind == SERIALIZED_SUMMARY) {
        wire_put_number(&event, EVENT_STEP, step);
        wire_put_bytes(&event, EVENT_SUMMARY, bytes);
    } else {
        buffer_add(&event, bytes);
    }
    record_write(log, buffer_bytes(&event));
    buffer_free(&event);
    return true;
}

/* Avoids reading all of an unrelated file, such as one of weights. */
static bool starts_like_message(struct source *source)
{
    enum { FIELDS_LOOKED_AT = 16 };
    uint64_t offset = 0;
    for (int i = 0; i < FIELDS_LOOKED_AT && (!i || offset < source->size); i++) {
        struct bytes head = source_read(source, offset, WIRE_HEAD_MAX);
        const size_t len = head.len;
        struct wire_field f;
        if (!wire_head(&head, &f) || (!i && f.number > EVENT_SUMMARY) || wire_payload_len(&f) >= source->size - offset)
            return false;
        offset += len - head.len + wire_payload_len(&f);
    }
    return true;
}

/* A pasted message starts with an escape. Without this look, a long table would be searched to its end. */
static bool may_hold_a_paste(struct source *source)
{
    enum { LOOKED_AT = 1 << 20 };
    const struct bytes head = bytes_trim(source_read(source, 0, LOOKED_AT));
    return source->size <= LOOKED_AT || bytes_starts(head, "\\") || bytes_starts(head, "\xFF\xFE") ||
           bytes_starts(head, "\xFE\xFF") || bytes_has(head, "'\\") || bytes_has(head, "\"\\");
}

static bool wrap_file(struct file_head *head, struct buffer *log, struct error *err)
{
    struct source *const source = head->source;
    if (source->size > LIMIT_BARE_MESSAGE_BYTES)
        return FAIL(err, "past the limit of 256 MiB for summaries outside an event file");
    const bool is_text = file_head_is_text(head) && may_hold_a_paste(source);
    const struct bytes all = source_read(source, 0, is_text || starts_like_message(source) ? source->size : 0);
    const double wall_time = file_stamp_modified(&source->stamp);
    struct python_bytes strings = {0};
    if (!wrap_message(all, 0, wall_time, log) && is_text && python_bytes_parse(all, &strings, err)) {
        uint64_t step = 0;
        VEC_EACH (i, &strings.ends)
            step += wrap_message(python_bytes_at(&strings, i), step, wall_time, log);
    }
    python_bytes_free(&strings);
    return log->len || FAIL(err, "it no longer holds a summary");
}

enum match bare_log_match(struct file_head *head)
{
    struct buffer log = {0};
    const bool found = wrap_file(head, &log, &(struct error){0});
    buffer_free(&log);
    return found ? MATCH_BINARY : MATCH_NONE;
}

static bool prepare(struct source *source)
{
    struct buffer log = {0};
    struct error err = {0};
    if (wrap_file(&(struct file_head){.source = source}, &log, &err)) {
        source_replace(source, &log);
        return true;
    }
    /* An empty file is assumed to be in the middle of a rewrite. */
    if (source->size && !source->error.text[0])
        source->error = err;
    return false;
}

static void read_whole(const struct log_range *range, struct source *source, struct batch *out)
{
    tfevents_format.read(range, source, out);
    out->end = source->stamp.size;
}

static bool read_entry(const struct entry_ref *ref, struct source *source, struct arena *arena,
                       struct logged_value *out, struct error *err)
{
    return tfevents_format.read_entry(ref, source, arena, out, err);
}

const struct log_format bare_log_format = {
    .growth = LOG_REWRITTEN,
    .traits.source = SOURCE_EVENTS,
    .prepare = prepare,
    .read = read_whole,
    .read_entry = read_entry,
};
