#include "format/wandb/console.h"

#include "base/limits.h"
#include "data/logged_value.h"
#include "data/secrets.h"
#include "format/proto/message.h"
#include "format/wandb/frame.h"
#include "format/wandb/walk.h"

#include <wandb.pb-c.h>

enum { ESCAPE = 0x1B };

enum sequence { SEQUENCE_NONE, SEQUENCE_STARTED, SEQUENCE_CONTROL, SEQUENCE_STRING };

struct console {
    struct buffer text;
    size_t line_start;
    bool has_returned; /* the next character starts the line again */
    enum sequence sequence;
};

static enum sequence sequence_after(enum sequence sequence, uint8_t byte)
{
    if (byte == ESCAPE)
        return SEQUENCE_STARTED;
    if (sequence == SEQUENCE_STRING)
        return byte == '\a' ? SEQUENCE_NONE : sequence;
    if (sequence == SEQUENCE_CONTROL)
        return byte >= '@' ? SEQUENCE_NONE : sequence;
    return byte == '[' ? SEQUENCE_CONTROL : byte == ']' ? SEQUENCE_STRING : byte < '0' ? sequence : SEQUENCE_NONE;
}

/* A line break ends any sequence, so that lines read alike alone and together. */
static void put(struct console *c, uint8_t byte)
{
    if (byte == '\n') {
        buffer_putc(&c->text, '\n');
        *c = (struct console){c->text, c->text.len};
    } else if (c->sequence || byte == ESCAPE) {
        c->sequence = sequence_after(c->sequence, byte);
    } else if (byte == '\r') {
        c->has_returned = true;
    } else if (byte == '\b') {
        /* Keras erases its progress bar with backspaces. */
        size_t len = c->text.len;
        while (len > c->line_start && ((uint8_t)c->text.at[--len] & 0xC0U) == 0x80)
            continue;
        buffer_truncate(&c->text, len);
    } else {
        if (c->has_returned)
            buffer_truncate(&c->text, c->line_start);
        c->has_returned = false;
        buffer_putc(&c->text, (char)byte);
    }
}

/* Empty for any other record. */
static struct bytes fragment_of(struct bytes payload, struct arena *arena)
{
    struct wandb_record record;
    struct error err;
    if (payload.len > LIMIT_WANDB_OTHER_BYTES || !wandb_walk_record(payload, &record) ||
        (record.kind != WANDB_OUTPUT && record.kind != WANDB_OLD_OUTPUT))
        return bytes_of("");
    arena_reset(arena);
    const Pb__Wandb__Output *const output = message_unpack(&pb__wandb__output__descriptor, record.body, arena, &err);
    return output ? message_bytes(output->text) : bytes_of("");
}

/* Returns whether the entry is still there. */
static bool replay(const struct entry_ref *ref, struct frame_reader *reader, struct console *c)
{
    struct arena scratch = {0};
    struct frame frame;
    bool found = false;
    for (enum frame_result result;
         reader->offset <= ref->place.offset && (result = frame_next(reader, &frame)) != FRAME_END;) {
        struct bytes text = result == FRAME_RECORD ? fragment_of(frame.payload, &scratch) : bytes_of("");
        const uint8_t *const last_break = memrchr(text.data, '\n', text.len);
        if (last_break && frame.place.offset == ref->since)
            text = bytes_from(text, (size_t)(last_break + 1 - text.data));
        for (size_t i = 0; i < text.len; i++)
            put(c, text.data[i]);
        found = last_break && frame.place.offset == ref->place.offset;
    }
    arena_free(&scratch);
    return found;
}

bool wandb_console_read(const struct entry_ref *ref, struct source *source, struct arena *arena,
                        struct logged_value *out, struct error *err)
{
    const uint64_t earliest = ref->place.offset - MIN(ref->place.offset, LIMIT_CONSOLE_REACH_BYTES);
    struct frame_reader reader = {.source = source, .offset = MAX(ref->since, earliest)};
    struct console c = {0};
    const bool found =
        (ref->since >= earliest || frame_seek(&reader, ref->place.offset + 1)) && replay(ref, &reader, &c);
    if (found) {
        struct buffer spare = {0};
        const struct bytes text = secrets_mask_text(bytes_at(c.text.at, c.line_start - 1), &spare);
        *out = (struct logged_value){.form = FORM_CONSOLE, .encoded = arena_copy(arena, text)};
        buffer_free(&spare);
    }
    buffer_free(&c.text);
    buffer_free(&reader.joined);
    return found ||
           FAIL(err, "%s", source->error.text[0] ? source->error.text : "the file has changed since it was read");
}
