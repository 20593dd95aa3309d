#include "load/fetch/entry_reader.h"

#include "format/tfrecord/record.h"

#include <inttypes.h>

bool entry_blame(const struct entry_ref *ref, struct error *err)
{
    error_prefix(err, "%s: offset %" PRIu64 ": ", ref->path->text, ref->place.offset);
    return false;
}

static bool moved(const struct entry_ref *ref, struct error *err)
{
    error_set(err, "the file has changed since it was read");
    return entry_blame(ref, err);
}

bool entry_read_event(struct entry_reader *r, const struct entry_ref *ref, struct event *out, struct error *err)
{
    struct bytes payload;
    if (r->path != ref->path) {
        entry_reader_close(r);
        r->path = ref->path;
        if (source_open(&r->source, ref->path->text))
            record_detect(&r->source);
    }
    if (!record_read_at(&r->source, ref->place.offset, &payload, err)) {
        error_prefix(err, "%s: ", ref->path->text);
        return false;
    }
    return (event_parse(payload, out) && out->step == ref->step) || moved(ref, err);
}

bool entry_read_value(struct entry_reader *r, const struct entry_ref *ref, struct arena *arena,
                      struct logged_value *out, struct error *err)
{
    struct event event;
    struct logged_values values = {0};
    if (!entry_read_event(r, ref, &event, err))
        return false;
    if (event.kind == EVENT_SUMMARY &&
        !summary_decode(summary_pick(event.body, ref->place.position), arena, &values, err))
        return entry_blame(ref, err);
    if (!values.len)
        return moved(ref, err);
    *out = values.at[0];
    return true;
}

void entry_reader_close(struct entry_reader *r)
{
    if (r->path)
        source_close(&r->source);
    r->path = NULL;
}
