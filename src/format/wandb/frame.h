/* The framing of a W&B file: a header, and then records cut into chunks, none of which crosses a 32 KiB block. */
#pragma once

#include "base/buffer.h"
#include "io/source.h"

enum { FRAME_BLOCK = 32768, FRAME_FILE_HEADER = 7, FRAME_CHUNK_HEADER = 7 };

#define FRAME_SIGNATURE ":W&B\xE1\xBE"

enum frame_result {
    FRAME_RECORD,
    FRAME_DAMAGED, /* bytes were skipped up to the start of the next record */
    FRAME_END,     /* nothing more for now; the reader stays before any unfinished or damaged tail */
};

struct frame {
    struct extent place;  /* of the record, of the damage, or of a damaged tail */
    struct bytes payload; /* borrowed until the reader or its source is next used */
    uint64_t last_chunk;  /* where that starts, with its checksum */
    uint32_t checksum;
    const char *cause; /* of damage; NULL at a clean or merely unfinished end */
};

/* Free `joined` afterwards. */
struct frame_reader {
    struct source *source;
    uint64_t offset;
    struct buffer joined;
};

enum frame_result frame_next(struct frame_reader *r, struct frame *out);
/* Moves from anywhere to the next record that starts before `limit`. False if there is none. */
bool frame_seek(struct frame_reader *r, uint64_t limit);

/* Appends a record to the part of a file that follows its first `written` bytes, and the header if that is missing. */
void frame_write(struct buffer *out, uint64_t written, struct bytes payload);
