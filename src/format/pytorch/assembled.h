/* A tensor that is saved as boxes, each a torch.save archive somewhere in a file, read as if it were whole. */
#pragma once

#include "format/weights_format.h"

struct tensor_piece {
    const int64_t *offsets, *sizes; /* one of each for each axis; the box is within the tensor, and not empty */
    const char *path;
    struct extent place;
};

/* `pieces` has the entry's piece_count. Close the reader with weights_close. */
struct weights_reader *assembled_open(const struct weights_entry *e, const struct tensor_piece *pieces);
