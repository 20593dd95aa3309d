#include "load/fetch/entry_reader.h"

#include "format/formats.h"
#include "format/log_format.h"

#include <inttypes.h>

bool entry_blame(const struct entry_ref *ref, struct error *err)
{
    error_prefix(err, "%s: offset %" PRIu64 ": ", ref->path->text, ref->place.offset);
    return false;
}

bool entry_read_value(struct entry_reader *r, const struct entry_ref *ref, struct arena *arena,
                      struct logged_value *out, struct error *err)
{
    const struct log_format *const format = format_of(ref->format)->log;
    if (r->path != ref->path) {
        entry_reader_close(r);
        r->path = ref->path;
        if (source_open(&r->source, ref->path->text) && format->prepare)
            format->prepare(&r->source);
    }
    return format->read_entry(ref, &r->source, arena, out, err) || entry_blame(ref, err);
}

void entry_reader_close(struct entry_reader *r)
{
    if (r->path)
        source_close(&r->source);
    r->path = NULL;
}
