/* For the logs that are rewritten whole. */
#pragma once

#include "base/buffer.h"
#include "base/text_encoding.h"
#include "format/log_format.h"

/* Marks all of the file as read, and gives its text in UTF-8, possibly stored in `spare`. Empty if the file is larger
 * than `limit`. */
static inline struct bytes whole_log_text(struct source *source, uint64_t limit, struct buffer *spare,
                                          struct batch *out)
{
    out->start = 0;
    out->end = source->size;
    out->at_tail = true;
    return text_to_utf8(source_read(source, 0, source->size <= limit ? source->size : 0), spare);
}
