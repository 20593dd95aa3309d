/* Listing, finding, reading and verifying the tensors of a checkpoint in any format. */
#pragma once

#include "format/weights_format.h"
#include "model/model.h"

/* Returns whether the list is usable. *err names the file and the first problem, and is otherwise empty. Free the
 * weights even on failure. */
bool weights_list(struct weights *w, const struct weights_format *format, const char *path, struct error *err);
void weights_free(struct weights *w);
/* A format calls this after adding its entries: weights_find needs them sorted. */
void weights_sort(struct weights *w);
/* The prefix of the path that users call the checkpoint, such as model.ckpt-100 for model.ckpt-100.index. */
struct bytes weights_prefix(const struct weights_format *format, const char *path);
/* Positive if the first of two checkpoints is the later one. */
int weights_compare_age(const struct asset *a, const struct asset *b);
bool weights_is_temporary(const struct weights_format *format, const char *path);

/* NULL if no entry has the key. */
const struct weights_entry *weights_find(const struct weights *w, struct bytes key);
/* Steps through the entries that someone may mean by a name: the one with that key or path, or else all with that
 * variable's name. `after` is NULL at first. */
const struct weights_entry *weights_next_named(const struct weights *w, struct bytes name,
                                               const struct weights_entry *after);

/* NULL on failure. The weights must outlive the reader. For `slice`, see struct weights_format. */
struct weights_reader *weights_open(const struct weights *w, const struct weights_entry *e, struct bytes slice,
                                    struct error *err);
/* `cancelled` may be NULL. */
bool weights_verify(struct weights_reader *r, const atomic_bool *cancelled, struct error *err);
/* `r` may be NULL. */
void weights_close(struct weights_reader *r);

enum weights_failure {
    WEIGHTS_CORRUPT,
    WEIGHTS_CUT_SHORT, /* or still being written */
    WEIGHTS_NO_FILE,   /* or one that cannot be opened */
    WEIGHTS_REFUSED,   /* the entry has a fault */
};

struct weights_diagnosis {
    enum weights_failure failure;
    const struct name *file; /* NULL if no single file is at fault */
    bool has_offset;
    uint64_t offset;
};

/* Why an entry could not be read or verified. */
struct weights_diagnosis weights_diagnose(const struct weights *w, const struct weights_entry *e);

struct weights_files {
    bool are_whole;       /* each is there, and long enough for its tensors */
    uint64_t fingerprint; /* changes when one is written to */
};

/* Checks the sizes and times of the files that hold the elements, without reading them. */
struct weights_files weights_look_at_files(const struct weights *w);
