/* Zip archives, zip64 included, read through a source whose size is known. Errors do not name the file. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"
#include "io/source.h"

enum zip_packing { PACKING_STORED, PACKING_DEFLATED, PACKING_ENCRYPTED, PACKING_OTHER };

struct zip_member {
    struct bytes name; /* followed by a NUL */
    uint64_t size;     /* once it is inflated */
    uint32_t crc;      /* CRC-32; 0 also if the writer left it out, as PyTorch can */
    enum zip_packing packing;
    uint64_t packed_size, header_offset;
};

/* A zeroed one is empty. */
struct zip {
    VEC(struct zip_member) members; /* in order of name */
    struct arena names;
};

/* The name of the first member, from the first bytes of a file. Empty if they do not start an archive. */
struct bytes zip_first_name(struct bytes head);

/* Reads only the directory at the end of the file. Free the list even on failure. */
bool zip_list(struct zip *z, struct source *s, struct error *err);
/* The same for an archive that is a range of the file. */
bool zip_list_within(struct zip *z, struct source *s, struct extent range, struct error *err);
void zip_free(struct zip *z);
/* NULL if there is none of that name. */
const struct zip_member *zip_find(const struct zip *z, struct bytes name);
const struct zip_member *zip_member_copy(const struct zip_member *m, struct arena *arena);

/* Where the member's data lies, compressed or not. This takes a read of its own, so the list does not have it. */
bool zip_locate(struct source *s, const struct zip_member *m, struct extent *out, struct error *err);
/* Appends the first `len` bytes of the member, or all if it has fewer, unchecked. */
bool zip_read_start(struct source *s, const struct zip_member *m, size_t len, struct buffer *out, struct error *err);
/* Appends the member, and checks it against its CRC. One of more than `limit` bytes is refused. */
bool zip_read(struct source *s, const struct zip_member *m, size_t limit, struct buffer *out, struct error *err);
