/* Tensors whose elements lie unencoded in a file, a zip member or memory, as in safetensors and PyTorch's files. */
#pragma once

#include "format/json/json.h"
#include "format/weights_format.h"
#include "format/zip/zip.h"

enum { LARGEST_BLOCK = 256 };

/* For elements that are quantized in blocks, each of which decodes to floats on its own. */
struct block_coding {
    uint16_t elements, bytes;
    void (*decode)(const uint8_t *block, float *out);
};

/* An entry's `location`. What it points to lives in the arena of the weights. */
struct raw_tensor {
    /* The storage: bytes that several tensors may share. */
    const char *path;
    struct extent place;             /* only its length counts for a member, or in memory */
    const struct zip_member *member; /* may be NULL */
    const uint8_t *held;             /* if set, the storage is in memory */
    const struct bytes *strings;     /* instead of a storage, for DTYPE_STRING */

    uint64_t offset;                   /* of the first element in the storage, in bytes */
    const int64_t *strides;            /* in elements; NULL for row-major order */
    bool is_packed;                    /* two elements to a byte, the low half first */
    const struct block_coding *blocks; /* may be NULL */
    /* Optional, for elements that must be decoded whole from the open file. Sets the tensor's `data` or `strings`. */
    bool (*decode)(const struct raw_tensor *raw, struct source *source, struct arena *arena, struct tensor *t,
                   struct error *err);
    const void *details; /* the format's own */
    /* Whether verifying reads the storage's CRC even if the tensor is a small part of it. A storage may have thousands
     * of views, so only one of them does. */
    bool answers_for_storage;
};

extern const char raw_undecoded_fault[];

/* Completes the entry, with a fault if it does not fit its storage, and adds it. */
void raw_tensor_add(struct weights *w, struct weights_entry e, struct raw_tensor t);

/* Opens the file for the adder, and names it in any error. */
bool raw_add_file(struct weights *w, weights_adder *add, const char *path, struct error *err);
/* Sorts the entries, and keeps the first of any that share a key, with a warning if *err is empty. */
void raw_finish(struct weights *w, struct error *err);
/* Both, as the `list` of a format that has an `add`. */
bool raw_list_file(struct weights *w, const char *path, struct error *err);
/* For an adder: warns if the file ends before its tensors do. */
void raw_check_end(const struct source *source, uint64_t end, struct error *err);
/* -1 for anything but a whole number that is not negative. */
int64_t raw_size_in_json(const json_object *value);
struct shape raw_shape_in_json(const json_object *list, struct arena *arena);

char *raw_tensor_place(const struct weights *w, const struct weights_entry *e, size_t piece, struct extent *out);
struct weights_reader *raw_tensor_open(const struct weights *w, const struct weights_entry *e, struct bytes slice,
                                       struct error *err);
bool raw_tensor_verify(struct weights_reader *r, const atomic_bool *cancelled, struct error *err);
void raw_tensor_close(struct weights_reader *r);

#define RAW_TENSOR_CALLS \
    .place = raw_tensor_place, .open = raw_tensor_open, .verify = raw_tensor_verify, .close = raw_tensor_close
#define RAW_WEIGHTS_FORMAT(adder)                               \
    {                                                           \
        .list = raw_list_file, .add = (adder), RAW_TENSOR_CALLS \
    }
