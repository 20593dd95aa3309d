#include "format/tfrecord/record.h"

#include "io/crc32c_hardware.h"

enum verdict { GOOD, CUT_SHORT, BAD_HEADER, TOO_LONG, BAD_PAYLOAD };

/* Beyond this much wasted checksumming, plus a multiple of the distance covered, only short records are tried. */
enum { WASTE_ALLOWED = 64 << 20, WASTE_PER_BYTE = 8, ALWAYS_TRIED = 256 };

struct inspection {
    enum verdict verdict;
    uint64_t len; /* of the payload, if the header is good */
    struct bytes payload;
    uint32_t crc, footer; /* what the footer should be and what it is, for BAD_PAYLOAD */
};

static struct inspection inspect_header(struct source *source, uint64_t offset)
{
    const struct bytes header = source_read(source, offset, RECORD_HEADER);
    if (header.len < RECORD_HEADER)
        return (struct inspection){.verdict = CUT_SHORT};
    if (!record_header_is_valid(header.data))
        return (struct inspection){.verdict = BAD_HEADER};
    const uint64_t len = load_u64(header.data);
    if (len > LIMIT_RECORD_BYTES)
        return (struct inspection){.verdict = TOO_LONG};
    return (struct inspection){.verdict = offset + len + RECORD_OVERHEAD > source->size ? CUT_SHORT : GOOD, .len = len};
}

static struct inspection inspect(struct source *source, uint64_t offset)
{
    struct inspection found = inspect_header(source, offset);
    if (found.verdict != GOOD)
        return found;
    const struct bytes whole = source_read(source, offset, found.len + RECORD_OVERHEAD);
    if (whole.len < found.len + RECORD_OVERHEAD) {
        found.verdict = CUT_SHORT;
        return found;
    }
    found.payload = bytes_at(whole.data + RECORD_HEADER, found.len);
    found.crc = crc32c_masked(found.payload);
    found.footer = load_u32(found.payload.data + found.len);
    if (found.crc != found.footer)
        found.verdict = BAD_PAYLOAD;
    return found;
}

/* What a search for the next record skipped. */
struct search {
    uint64_t offset;      /* of the record, if one was found */
    uint64_t content_end; /* just after the last byte that was not zero */
    uint64_t claimed_end; /* of the records whose checksums failed */
    uint64_t doubt_until;
};

static void note_doubt(uint64_t *doubt_until, uint64_t size)
{
    if (size && (!*doubt_until || size < *doubt_until))
        *doubt_until = size;
}

static bool is_affordable(const struct record_reader *r, uint64_t offset, uint64_t len)
{
    return len <= ALWAYS_TRIED || r->wasted <= WASTE_ALLOWED + WASTE_PER_BYTE * offset;
}

static struct inspection try_candidate(struct record_reader *r, struct search *search)
{
    struct inspection found = inspect_header(r->source, search->offset);
    if (found.verdict == GOOD)
        found = is_affordable(r, search->offset, found.len) ? inspect(r->source, search->offset)
                                                            : (struct inspection){.verdict = BAD_HEADER};
    if (found.verdict == CUT_SHORT && found.len)
        note_doubt(&search->doubt_until, search->offset + found.len + RECORD_OVERHEAD);
    if (found.verdict == BAD_PAYLOAD) {
        r->wasted += found.len;
        search->claimed_end = MAX(search->claimed_end, search->offset + found.len + RECORD_OVERHEAD);
    }
    return found;
}

static bool find_record(struct record_reader *r, uint64_t limit, struct search *search)
{
    while (search->offset < limit) {
        const struct bytes window = source_window(r->source, search->offset, RECORD_HEADER);
        const bool last = window.len < RECORD_HEADER;
        const size_t count = last ? window.len : MIN(window.len - RECORD_HEADER + 1, limit - search->offset);
        size_t i = 0;
        /* A quick filter: a usable length has four zero high bytes, and a length and its checksum are never both
         * zero. */
        for (; i < count; i++) {
            const uint8_t *const at = window.data + i;
            if (*at)
                search->content_end = search->offset + i + 1;
            if (!last && load_u32(at + 4) == 0 && (load_u32(at) | load_u32(at + 8)) && record_header_is_valid(at))
                break;
        }
        search->offset += i;
        if (last)
            return false;
        if (i < count) {
            if (try_candidate(r, search).verdict == GOOD)
                return true;
            search->offset++;
        }
    }
    return false;
}

/* Whether the bytes from `start` to `content_end` could be the beginning of a record that is still being written. */
static bool is_unfinished(uint64_t start, const struct inspection *found, uint64_t content_end)
{
    if (found->verdict != BAD_PAYLOAD)
        return found->verdict == CUT_SHORT || content_end < start + RECORD_HEADER;
    const uint64_t footer = start + RECORD_HEADER + found->len;
    if (content_end <= footer || content_end >= footer + RECORD_FOOTER)
        return content_end <= footer;
    return memcmp(&found->footer, &found->crc, content_end - footer) == 0;
}

static const char *cause_of(enum verdict verdict)
{
    switch (verdict) {
    case CUT_SHORT:
        return "record cut short";
    case TOO_LONG:
        return "record longer than the limit of 2 GiB";
    case BAD_PAYLOAD:
        return "bad payload checksum";
    default:
        return "bad record header";
    }
}

enum record_result record_load(struct record_reader *r, struct record *out)
{
    const uint64_t start = r->offset;
    struct search search = {.offset = start, .content_end = start};
    const struct inspection found = try_candidate(r, &search);
    *out = (struct record){.place = {start, 0}};
    if (found.verdict == GOOD) {
        out->payload = found.payload;
        out->place.len = found.len + RECORD_OVERHEAD;
        r->offset += out->place.len;
        return RECORD_OK;
    }
    search.offset++;
    const bool resumed = find_record(r, UINT64_MAX, &search);
    if (!resumed && (r->source->error.text[0] || is_unfinished(start, &found, search.content_end)))
        return RECORD_END;
    out->cause = cause_of(found.verdict);
    out->place.len = search.offset - start;
    out->judged_len = MAX(search.offset, search.claimed_end) - start;
    if (!resumed)
        return RECORD_END;
    note_doubt(&r->doubt_until, search.doubt_until);
    r->offset = search.offset;
    return RECORD_DAMAGED;
}

enum record_result record_next_slowly(struct record_reader *r, struct record *out)
{
    const struct inspection found = inspect_header(r->source, r->offset);
    /* Inspecting an unread record can cost as much as a checksum, and be wasted too, so the same budget applies. */
    if (found.verdict == GOOD && r->unread_above && found.len > r->unread_above &&
        is_affordable(r, r->offset, found.len)) {
        *out = (struct record){.place = {r->offset, found.len + RECORD_OVERHEAD}};
        return RECORD_UNREAD;
    }
    return record_load(r, out);
}

__attribute__((always_inline)) static inline size_t good_prefix(struct bytes window, uint64_t limit,
                                                                uint32_t (*extend)(uint32_t, struct bytes))
{
    size_t at = 0;
    while (at < limit && window.len - at >= RECORD_OVERHEAD) {
        const uint8_t *const header = window.data + at;
        const uint64_t len = load_u64(header);
        if (len > MIN(window.len - at - RECORD_OVERHEAD, RECORD_SMALL) ||
            crc32c_mask(extend(0, bytes_at(header, 8))) != load_u32(header + 8) ||
            crc32c_mask(extend(0, bytes_at(header + RECORD_HEADER, len))) != load_u32(header + RECORD_HEADER + len))
            break;
        at += len + RECORD_OVERHEAD;
    }
    return at;
}

#ifdef HARDWARE
HARDWARE static size_t good_prefix_in_hardware(struct bytes window, uint64_t limit)
{
    return good_prefix(window, limit, crc32c_extend_in_hardware);
}
#endif

static size_t good_prefix_of(struct bytes window, uint64_t limit)
{
#ifdef HARDWARE
    if (crc32c_extend != crc32c_extend_portable)
        return good_prefix_in_hardware(window, limit);
#endif
    return good_prefix(window, limit, crc32c_extend_portable);
}

struct bytes record_take_many(struct record_reader *r, uint64_t limit)
{
    enum { FITS_IN_CACHE = 8 << 10 }; /* the caller goes over them again */
    const struct bytes window = source_window(r->source, r->offset, RECORD_OVERHEAD);
    const size_t len = good_prefix_of(window, MIN(limit - r->offset, FITS_IN_CACHE));
    r->offset += len;
    return bytes_at(window.data, len);
}

bool record_skip(struct record_reader *r, const struct record *unread)
{
    /* A record that was cut short and then written over claims bytes that are not its own; a good header right after
     * it rules that out. */
    const uint64_t end = unread->place.offset + unread->place.len;
    const struct bytes next = source_read(r->source, end, RECORD_HEADER);
    if (next.len < RECORD_HEADER || !record_header_is_valid(next.data))
        return false;
    r->offset = end;
    return true;
}

bool record_seek(struct record_reader *r, uint64_t limit)
{
    struct search search = {.offset = r->offset};
    const bool found = find_record(r, limit, &search);
    r->offset = search.offset;
    return found;
}

bool record_read_at(struct source *source, uint64_t offset, struct bytes *payload, struct error *err)
{
    const struct inspection found = inspect(source, offset);
    *payload = found.payload;
    if (found.verdict == GOOD)
        return true;
    return FAIL(err, "%s", source->error.text[0] ? source->error.text : cause_of(found.verdict));
}

bool record_starts(struct source *source)
{
    const struct bytes head = source_read(source, 0, RECORD_HEADER);
    return head.len == RECORD_HEADER && record_header_is_valid(head.data);
}

bool record_detect(struct source *source)
{
    /* Plain first: a length can begin with the same bytes as a compressed stream. */
    return record_starts(source) || (source_try_inflate(source) && record_starts(source));
}

void record_write(struct buffer *out, struct bytes payload)
{
    const uint64_t len = payload.len;
    buffer_add(out, bytes_at(&len, sizeof len));
    buffer_add(out, bytes_at(&(uint32_t){crc32c_masked(bytes_at(&len, sizeof len))}, sizeof(uint32_t)));
    buffer_add(out, payload);
    buffer_add(out, bytes_at(&(uint32_t){crc32c_masked(payload)}, sizeof(uint32_t)));
}
