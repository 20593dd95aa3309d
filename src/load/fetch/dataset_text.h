/* Records as bounded text, ready to be shown. Each result owns its memory; a zeroed one is empty. */
#pragma once

#include "base/arena.h"
#include "data/picture.h"
#include "load/fetch/dataset.h"

enum { GRID_COLUMNS = 40, DETAIL_RAW_BYTES = 4096 };

struct grid_column {
    const struct name *name;
    bool is_sequence;
};

/* Which records, and which of their features. */
struct grid_range {
    uint64_t first, count;
    struct grid_column columns[GRID_COLUMNS];
    size_t column_count;
};

struct grid_row {
    struct bytes cells[GRID_COLUMNS]; /* empty where the record lacks the feature */
    struct bytes instead;             /* if not empty, says why there are no cells */
};

/* A row for each record, with the start of each feature's values. */
struct record_grid {
    struct grid_range range;
    const struct grid_row *rows;
    int widths[GRID_COLUMNS]; /* of the widest cells */
    struct arena arena;
};

void record_grid_read(struct record_grid *grid, struct dataset *d, const struct grid_range *range);
bool grid_columns_equal(const struct grid_range *a, const struct grid_range *b);

struct feature_text {
    struct bytes name, type, values;
    bool is_sequence, whole;
    uint64_t length;
};

/* A PNG or a JPEG among a feature's values. */
struct feature_image {
    struct bytes name;
    uint64_t position; /* among the feature's values */
    bool alone;        /* it has no others */
    struct picture picture;
    const char *fault; /* why it has no pixels, or NULL */
};

/* One record at length. */
struct record_text {
    uint64_t number;
    struct extent place; /* empty until a record has been read */
    struct error error;
    bool is_example;
    struct bytes faults; /* a line for each rule that it breaks */
    const struct feature_text *entries;
    size_t entry_count, entries_left_out;
    const struct feature_image *images; /* the first few */
    size_t image_count;
    struct bytes raw; /* the start of a record that is no Example */
    struct arena arena;
};

void record_text_read(struct record_text *detail, struct dataset *d, uint64_t number);
