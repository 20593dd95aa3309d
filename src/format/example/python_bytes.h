/* Serialized messages as Python prints them, b'\n\x0b...', amid whatever else was copied along with them. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/vec.h"

/* A zeroed one is empty. */
struct python_bytes {
    struct buffer bytes; /* the strings, end to end */
    VEC(size_t) ends;
};

/* Takes a text file's content, and finds the bytes of each string in it. Strings side by side are joined, unless each
 * is a message by itself. False, with the reason, if none of them is a message; there is no reason if the text has no
 * strings at all. */
bool python_bytes_parse(struct bytes file, struct python_bytes *out, struct error *err);
struct bytes python_bytes_at(const struct python_bytes *p, size_t index);
void python_bytes_free(struct python_bytes *p);
