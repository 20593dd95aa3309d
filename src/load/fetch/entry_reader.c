#include "load/fetch/entry_reader.h"

#include "base/limits.h"
#include "format/formats.h"
#include "format/log_format.h"
#include "load/remote/entry_bytes.h"
#include "load/remote/link.h"

#include <inttypes.h>

bool entry_blame(const struct entry_ref *ref, struct error *err)
{
    error_prefix(err, "%s: offset %" PRIu64 ": ", ref->path->text, ref->place.offset);
    return false;
}

static void close_file(struct entry_reader *r)
{
    if (r->path)
        source_close(&r->source);
    r->path = NULL;
}

bool entry_read_here(struct entry_reader *r, const struct entry_ref *ref, struct arena *arena, struct logged_value *out,
                     struct error *err)
{
    const struct log_format *const format = format_of(ref->format)->log;
    if (r->path != ref->path) {
        close_file(r);
        r->path = ref->path;
        if (source_open(&r->source, ref->path->text) && format->prepare)
            format->prepare(&r->source);
    }
    return format->read_entry(ref, &r->source, arena, out, err);
}

void entry_reader_expect(struct entry_reader *r, const struct entry_ref *refs, size_t count)
{
    r->expected = refs;
    r->expected_count = count;
    r->unread.len = 0;
}

static void pass_one(struct entry_reader *r)
{
    r->expected++;
    r->expected_count--;
}

static bool fetch(struct entry_reader *r, const struct entry_ref *refs, size_t most, struct error *err)
{
    size_t count = 1;
    while (count < MIN(most, LIMIT_FETCHED_ENTRIES) && refs[count].host == refs->host)
        count++;
    buffer_truncate(&r->fetched, 0);
    const bool is_fetched = link_fetch(refs, count, &r->fetched, err);
    r->unread = buffer_bytes(&r->fetched);
    return is_fetched;
}

static bool read_there(struct entry_reader *r, const struct entry_ref *ref, struct arena *arena,
                       struct logged_value *out, struct error *err)
{
    for (; r->expected_count && !entry_ref_equal(r->expected, ref); pass_one(r))
        if (r->unread.len)
            entry_skip(&r->unread);
    if (!r->expected_count)
        return fetch(r, ref, 1, err) && (entry_read(&r->unread, arena, out, err) || entry_blame(ref, err));
    const bool is_at_hand = r->unread.len || fetch(r, r->expected, r->expected_count, err);
    pass_one(r);
    return is_at_hand && (entry_read(&r->unread, arena, out, err) || entry_blame(ref, err));
}

bool entry_read_value(struct entry_reader *r, const struct entry_ref *ref, struct arena *arena,
                      struct logged_value *out, struct error *err)
{
    return ref->host ? read_there(r, ref, arena, out, err)
                     : entry_read_here(r, ref, arena, out, err) || entry_blame(ref, err);
}

void entry_reader_close(struct entry_reader *r)
{
    close_file(r);
    buffer_free(&r->fetched);
    entry_reader_expect(r, NULL, 0);
}
