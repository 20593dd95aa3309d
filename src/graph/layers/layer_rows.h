/* Layers as the rows of a list, in which a block may be folded into one row. */
#pragma once

#include "data/row_inputs.h"
#include "graph/layers/layer_blocks.h"

enum layer_measure { MEASURE_PARAMETERS, MEASURE_MULTIPLY_ADDS, MEASURES };

struct layer_cost {
    uint64_t known; /* the sum of the parts that are known */
    bool is_partial;
};

struct layer_row {
    const struct layer_block *block; /* NULL for a single layer */
    uint32_t first, end;             /* its layers */
    uint32_t name_at;                /* where its own part of the name starts, after that of the block around it */
    struct layer_cost costs[MEASURES];
};

/* Set the first two and call layer_rows_reset. */
struct layer_rows {
    const struct layers *layers;
    const layer_blocks *blocks;
    VEC(bool) folded; /* for each block */

    /* Made by layer_rows_build. */
    VEC(struct layer_row) each;
    VEC(uint32_t) row_of; /* each layer */
    struct layer_cost totals[MEASURES];
    uint64_t largest[MEASURES]; /* of any row */
};

/* These change which blocks are folded, which takes effect at the next build. */
void layer_rows_reset(struct layer_rows *r, bool fold_repeats);
/* Folds the innermost block around a row. */
void layer_rows_fold(struct layer_rows *r, const struct layer_row *row);
void layer_rows_unfold(struct layer_rows *r, const struct layer_row *row);
/* Folds every block that has no unfolded one in it. */
void layer_rows_fold_level(struct layer_rows *r);
void layer_rows_unfold_level(struct layer_rows *r);
/* Unfolds whatever hides a layer, or a block that has these layers. */
void layer_rows_reveal(struct layer_rows *r, uint32_t first, uint32_t end);

/* In the order in which they run. */
void layer_rows_build(struct layer_rows *r);
/* After a build: the places of the rows that each row takes from, some perhaps twice. They are allocated in `arena`. */
struct row_inputs *layer_rows_inputs(const struct layer_rows *r, struct arena *arena);
/* After a build: costliest first. */
void layer_rows_sort(struct layer_rows *r, enum layer_measure by);
void layer_rows_free(struct layer_rows *r);

struct layer_cost layers_cost(const struct layers *l, uint32_t first, uint32_t end, enum layer_measure measure);
struct bytes layers_shared_prefix(const struct layers *l);
/* The whole name if it does not start with the prefix, as an input's need not. */
struct bytes name_without(struct bytes name, struct bytes prefix);
/* Its type and details, as in "Conv 3×3 /2". */
void layer_kind_text(struct buffer *out, const struct layer *layer);
