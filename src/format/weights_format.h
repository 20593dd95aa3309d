/* What a format of weights provides: it finds a checkpoint's files, lists their tensors, and reads and verifies one
 * tensor at a time. Everything else uses these through format/weights.h. The functions block, keep no global state,
 * and name the file in every error. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"
#include "data/model_text.h"
#include "data/tensor_role.h"

#include <stdatomic.h>

struct format;
struct source;
struct weights;

/* What the index says of one tensor. */
struct weights_entry {
    struct bytes key;  /* unique in the checkpoint; followed by a NUL */
    struct bytes path; /* the key as it is shown, without an ending that the format adds to every key */
    struct bytes name; /* the variable's own, followed by a NUL; empty if the checkpoint does not say */
    enum dtype dtype;
    struct shape shape;
    uint64_t bytes;        /* that it takes up in the files */
    size_t piece_count;    /* more than 1 for a partitioned variable */
    enum tensor_role role; /* one that the format leaves as AS_PARAMETER is judged by its name */
    bool is_minor;     /* such as GGUF's metadata or a graph's plain constant: --variables lists it only on request */
    bool has_checksum; /* whether `checksum` covers all of the tensor */
    uint32_t checksum;
    const char *fault;                       /* if set, why the elements cannot be read; a string literal */
    const void *location;                    /* where the elements are, in the format's own terms */
    const struct quantization *quantization; /* may be NULL */
    uint64_t identity;                       /* the same for entries that are known to be one tensor; may be 0 */

    /* Set once it is listed. */
    const struct weights_entry *tied_to; /* another key for the same parameters, under which they count; may be NULL */
    uint64_t parameters;                 /* its share of the model's; a format that knows better sets it */
};

/* The tensors of one checkpoint. A zeroed one is empty. It holds no file open and does not change once it is listed,
 * so any thread may use it. */
struct weights {
    const struct weights_format *format;
    struct arena arena;                /* holds all that this struct and its entries point to */
    const char *prefix;                /* see weights_prefix */
    VEC(struct weights_entry) entries; /* in natural order of key */
    model_texts texts;
    bool lacks_files;    /* or has empty ones, that its saver may be yet to write */
    const void *details; /* the format's own */
};

/* One open tensor, and the first member of the format's own struct. One thread uses it at a time. */
struct weights_reader {
    const struct weights_format *format;
    struct tensor tensor; /* its `fetch` reads elements on demand, so that no tensor has to fit in memory */
};

/* Adds the entries of one open file, whose `path` outlives them. Its errors do not name the file. */
typedef bool weights_adder(struct weights *w, struct source *source, const char *path, struct error *err);

struct weights_format {
    /* Optional. The file to list for a path that is not itself a checkpoint, to be freed; NULL if there is none in this
     * format. A directory means its latest checkpoint, and a file the one that it is part of or lies beside. `content`
     * is that file's format, or NULL. May put a warning in *note. */
    char *(*locate)(const char *path, const struct format *content, struct error *note);
    /* Optional. The start of the path that names the checkpoint, if that is not the whole path. Does no I/O. */
    struct bytes (*prefix)(const char *path);
    /* Optional. The path, to be freed, by which to open the checkpoint that a file is one of many parts of. No I/O. */
    char *(*whole_of)(const char *path);
    /* Optional. Whether the path is one that a saver uses only until it has finished. Does no I/O. */
    bool (*is_temporary)(const char *path);
    /* Adds the entries and calls weights_sort, reading no more than the index. Returns whether the list is usable.
     * *err is empty at first, and takes the first problem even if the list is usable. */
    bool (*list)(struct weights *w, const char *path, struct error *err);
    /* Optional, for a format of raw tensors, whose files may be the parts of a larger checkpoint. */
    weights_adder *add;
    /* Optional. The file, to be freed, and the part of it that holds one piece of an entry that has no fault. Does no
     * I/O. Without this, a file that is missing or still being written cannot be distinguished from damage. */
    char *(*place)(const struct weights *w, const struct weights_entry *e, size_t piece, struct extent *out);
    /* Opens an entry that has no fault; NULL on failure. `slice` is empty for the whole tensor, or else a partition as
     * TensorFlow's restore op spells it: "10 4 0,5:-" is five rows of ten. A format without partitions refuses one. */
    struct weights_reader *(*open)(const struct weights *w, const struct weights_entry *e, struct bytes slice,
                                   struct error *err);
    /* Checks that all the elements are there and match any checksum, in bounded memory. `cancelled` may be NULL.
     * It should not read again what `fetch` has read in order from the start, so that a check is one pass. */
    bool (*verify)(struct weights_reader *r, const atomic_bool *cancelled, struct error *err);
    void (*close)(struct weights_reader *r);
};
