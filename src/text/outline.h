/* Names with slashes in them, as the rows of a tree that folds: runs in folders, and ops in name scopes. */
#pragma once

#include "base/name.h"
#include "base/vec.h"

struct outline_row {
    const struct name *path; /* the whole name of the item or the folder */
    uint32_t label_at;       /* where in the path its own part starts */
    uint32_t depth;
    size_t first, end; /* the items at and under it */
    bool is_item;      /* item `first` has this very name */
    bool is_folder, is_open;
};

struct outline {
    VEC(struct outline_row) rows;
    bool open_by_default;
    struct map toggled;
};

/* `names` are in natural order. A folder that holds just one thing shares that thing's row. */
void outline_build(struct outline *o, const struct name *const *names, size_t count);
/* These append rows for the names from `first` up to `end`, which follow those that have rows: as outline_build does,
 * each with its whole name, or each with its whole name under a folder that is given. */
void outline_add(struct outline *o, const struct name *const *names, size_t first, size_t end);
void outline_add_flat(struct outline *o, const struct name *const *names, size_t first, size_t end, uint32_t depth);
void outline_add_folder(struct outline *o, const struct name *path, const struct name *const *names, size_t first,
                        size_t end);
/* Takes effect at the next build. */
void outline_set_open(struct outline *o, const struct name *path, bool open);
/* The innermost row that holds an item. */
size_t outline_row_of(const struct outline *o, size_t item);
/* The folder around a row; the row itself at the top level. */
size_t outline_parent(const struct outline *o, size_t row);

static inline struct bytes outline_label(const struct outline_row *row)
{
    return bytes_from(name_bytes(row->path), row->label_at);
}
