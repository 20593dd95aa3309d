#include "format/console/entries.h"

#include "base/limits.h"
#include "format/console/terminal_text.h"

enum { USUAL_BYTES = 4 << 10, MOST_BYTES = USUAL_BYTES + LIMIT_CONSOLE_LINE_BYTES };

void entries_flush(const struct entry_cutter *e, uint64_t end, struct batch_stream *stream)
{
    if (stream && end > e->start)
        batch_stream_add(stream, e->step, e->time,
                         entry_pack((struct entry_place){e->start, (uint32_t)MIN(end - e->start, MOST_BYTES)}));
}

void entries_take_line(struct entry_cutter *e, const struct printed_line *line, struct batch_stream *stream)
{
    const uint64_t end = line->place.offset + line->place.len;
    if (e->lines_end > e->start && (line->is_transient || line->step != e->step || end - e->start > USUAL_BYTES)) {
        entries_flush(e, e->lines_end, stream);
        e->start = e->lines_end;
    }
    if (e->lines_end == e->start) {
        e->start = e->lines_end = line->is_empty ? e->start : line->place.offset;
        e->step = line->step;
        e->time = line->time;
    }
    e->lines_end = line->is_transient ? e->lines_end : end;
}

bool entries_read(const struct entry_ref *ref, struct source *source, struct arena *arena, struct logged_value *out,
                  struct error *err)
{
    const struct bytes printed = source_read(source, ref->place.offset, ref->place.position);
    if (printed.len < ref->place.position)
        return FAIL(err, "%s", source->error.text[0] ? source->error.text : "the file has changed since it was read");
    *out = terminal_entry(printed, arena);
    return true;
}
