#include "format/tfbundle/snappy.h"

#include <snappy-c.h>

bool snappy_expand(struct bytes in, size_t most, struct buffer *out)
{
    const char *const data = (const char *)in.data;
    size_t len;
    buffer_truncate(out, 0);
    /* Validated first, so that a length that is only claimed costs no memory. */
    return snappy_uncompressed_length(data, in.len, &len) == SNAPPY_OK && len <= most &&
           snappy_validate_compressed_buffer(data, in.len) == SNAPPY_OK &&
           snappy_uncompress(data, in.len, buffer_extend(out, len), &len) == SNAPPY_OK;
}
