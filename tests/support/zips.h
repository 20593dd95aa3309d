/* Writes zip archives. A zeroed writer is an empty archive. */
#pragma once

#include "base/buffer.h"

struct zip_writer {
    struct buffer out;
    bool is_zip64;    /* gives every size and offset in the 64-bit fields */
    uint64_t skipped; /* bytes of the file that `out` does not hold, and that lie before its end */
    struct buffer directory;
    uint64_t count;
};

enum zip_method { ZIP_STORED = 0, ZIP_DEFLATED = 8 };

void zip_writer_add(struct zip_writer *w, const char *name, struct bytes content, enum zip_method method);
/* Adds the header of a stored member that has no CRC, and counts its data as skipped. For sparse files. */
void zip_writer_add_hole(struct zip_writer *w, const char *name, uint64_t size);
/* Adds the directory. The caller frees `out`. */
void zip_writer_finish(struct zip_writer *w);
