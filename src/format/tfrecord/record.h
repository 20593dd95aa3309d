/* TFRecord framing: a length, its checksum, a payload and its checksum, over and over. */
#pragma once

#include "base/buffer.h"
#include "base/limits.h"
#include "io/crc32c.h"
#include "io/source.h"

enum { RECORD_HEADER = 12, RECORD_FOOTER = 4, RECORD_OVERHEAD = RECORD_HEADER + RECORD_FOOTER, RECORD_SMALL = 4096 };

/* For callers that report an unfinished tail. */
#define RECORD_UNFINISHED "the file ends within a record"

enum record_result {
    RECORD_OK,
    RECORD_UNREAD,  /* large; the reader has not moved, so call record_skip or record_load */
    RECORD_DAMAGED, /* bytes were skipped up to the next good record */
    RECORD_END,     /* nothing more for now; the reader stays before any unfinished or damaged tail */
};

struct record {
    struct extent place;  /* framing included; for damage, the bytes skipped; at the end, a damaged tail */
    struct bytes payload; /* borrowed until the source is next read */
    const char *cause;    /* of damage; NULL at a clean or merely unfinished end */
    uint64_t judged_len;  /* of damage: the bytes from its start that, if they changed, might undo it */
};

struct record_reader {
    struct source *source;
    uint64_t offset;
    uint64_t unread_above; /* payloads longer than this come back as RECORD_UNREAD; 0 to read them all */
    /* If not 0: a record that ran past the end was taken for damage, and would be whole at this file size. */
    uint64_t doubt_until;
    uint64_t wasted; /* bytes checksummed in vain, which are bounded to keep the search for a record linear */
};

static inline bool record_header_is_valid(const uint8_t header[RECORD_HEADER])
{
    return crc32c_masked(bytes_at(header, 8)) == load_u32(header + 8);
}

enum record_result record_next_slowly(struct record_reader *r, struct record *out);

static inline enum record_result record_next(struct record_reader *r, struct record *out)
{
    const struct bytes window = source_window(r->source, r->offset, RECORD_OVERHEAD);
    if (window.len >= RECORD_OVERHEAD) {
        const uint64_t len = load_u64(window.data);
        const struct bytes payload = bytes_at(window.data + RECORD_HEADER, len);
        if (len <= MIN(window.len - RECORD_OVERHEAD, RECORD_SMALL) && record_header_is_valid(window.data) &&
            crc32c_masked(payload) == load_u32(payload.data + len)) {
            *out = (struct record){.place = {r->offset, len + RECORD_OVERHEAD}, .payload = payload};
            r->offset += out->place.len;
            return RECORD_OK;
        }
    }
    return record_next_slowly(r, out);
}

/* Moves past as many small, good records as lie in the source's window and start before `limit`, and returns them,
 * framing included. Checking many in one loop lets the CPU work on several at once. May be empty. */
struct bytes record_take_many(struct record_reader *r, uint64_t limit);

/* The payload of the first of them. */
static inline struct bytes record_payload(struct bytes checked)
{
    return bytes_at(checked.data + RECORD_HEADER, load_u64(checked.data));
}

/* As record_next, but always reads and checks the payload. */
enum record_result record_load(struct record_reader *r, struct record *out);
/* Moves past a record without checking it. False if its length is in doubt, and it must be loaded instead. */
bool record_skip(struct record_reader *r, const struct record *unread);
/* Moves to the first good record that starts before `limit`, from anywhere. False if there is none. */
bool record_seek(struct record_reader *r, uint64_t limit);
/* The checked payload of the record that starts at `offset`. An error does not repeat the offset. */
bool record_read_at(struct source *source, uint64_t offset, struct bytes *payload, struct error *err);
/* Whether the source holds records, looking through compression if that is what it takes. */
bool record_detect(struct source *source);
/* The same, but without trying decompression. */
bool record_starts(struct source *source);

void record_write(struct buffer *out, struct bytes payload);
