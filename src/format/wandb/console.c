#include "format/wandb/console.h"

#include "base/limits.h"
#include "data/logged_value.h"
#include "format/console/failure.h"
#include "format/console/terminal_text.h"
#include "format/proto/message.h"
#include "format/wandb/frame.h"
#include "format/wandb/walk.h"

#include <wandb.pb-c.h>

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

/* Gathers the fragments after the last line end in the record at `since`, up to the record at `last`. Returns whether
 * that one ends a line. */
static bool gather(struct source *source, uint64_t since, uint64_t last, uint64_t reach, struct buffer *printed)
{
    const uint64_t earliest = last - MIN(last, reach);
    struct frame_reader reader = {.source = source, .offset = MAX(since, earliest)};
    struct arena scratch = {0};
    struct frame frame;
    bool found = false;
    const bool has_start = since >= earliest || frame_seek(&reader, last + 1);
    for (enum frame_result result;
         has_start && reader.offset <= last && (result = frame_next(&reader, &frame)) != FRAME_END;) {
        const struct bytes text = result == FRAME_RECORD ? fragment_of(frame.payload, &scratch) : bytes_of("");
        const uint8_t *const last_break = memrchr(text.data, '\n', text.len);
        const size_t lines_len = last_break ? (size_t)(last_break + 1 - text.data) : 0;
        found = last_break && frame.place.offset == last;
        buffer_add(printed, found ? bytes_at(text.data, lines_len)
                                  : bytes_from(text, frame.place.offset == since ? lines_len : 0));
    }
    arena_free(&scratch);
    buffer_free(&reader.joined);
    return found;
}

bool wandb_console_read(const struct entry_ref *ref, struct source *source, struct arena *arena,
                        struct logged_value *out, struct error *err)
{
    struct buffer printed = {0};
    const bool found = gather(source, ref->since, ref->place.offset, LIMIT_CONSOLE_REACH_BYTES, &printed);
    if (found)
        *out = terminal_entry(buffer_bytes(&printed), arena);
    buffer_free(&printed);
    return found ||
           FAIL(err, "%s", source->error.text[0] ? source->error.text : "the file has changed since it was read");
}

void wandb_console_explain(struct source *source, uint64_t exit_offset, struct log_facts *facts)
{
    enum { LAST_BYTES = 256 << 10 };
    struct buffer printed = {0};
    gather(source, 0, exit_offset, LAST_BYTES, &printed);
    failure_find(buffer_bytes(&printed), false, facts);
    buffer_free(&printed);
}
