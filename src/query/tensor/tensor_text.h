/* A tensor as NumPy prints it: nested, aligned, and with the middle of a large one left out. The text is ASCII. */
#pragma once

#include "base/vec.h"
#include "data/tensor.h"

/* A tensor of up to `whole` elements is shown in full. Of a larger one, no more than `most` are. */
struct excerpt_size {
    uint64_t whole, most;
};

/* NumPy's, up to a rank of 5. */
#define EXCERPT_USUAL ((struct excerpt_size){1000, 7776})

struct excerpt_axis {
    uint64_t size, head, tail; /* `head` and `tail` elements are shown, from the start and the end */
};

/* The elements that are shown, as text. It borrows nothing, and a zeroed one is empty. */
struct excerpt {
    VEC(struct excerpt_axis) axes;
    struct buffer cells; /* each ends in a NUL */
};

/* Reads only the elements that are shown. Any thread. */
bool excerpt_read(struct excerpt *e, const struct tensor *t, struct excerpt_size size, struct error *err);
/* Appends lines that wrap at `width`, with no newline after the last. */
void excerpt_print(struct buffer *out, const struct excerpt *e, int width);
void excerpt_free(struct excerpt *e);
