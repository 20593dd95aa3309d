/* The tensors in PyTorch's pickles, each a call that would rebuild it as a view of a storage outside the pickle. */
#pragma once

#include "base/map.h"
#include "format/pytorch/pickled.h"
#include "format/raw/raw_tensor.h"

enum { LONGEST_STORAGE_KEY = 256 };

/* Where a file's storages are. */
struct torch_storages {
    const char *path;
    const char *fault; /* that all its tensors have; may be NULL */
    /* In a zip archive: members, named by this folder and a key. */
    const struct zip *zip;
    struct bytes folder;
    /* Otherwise: the interned key -> struct extent. */
    struct map places;
    const struct map *classes; /* see module_texts_add_code */

    struct map used; /* the members that a tensor has had -> their copies in the arena of the weights */
};

/* A tensor or a plain value that has yet to be given its key. */
struct found_tensor {
    struct weights_entry entry;
    struct raw_tensor raw;
};

struct torch_storage {
    struct bytes key;
    enum dtype dtype;
    uint64_t bytes;
    uint64_t view_offset; /* in elements; an old file's storage may be a part of another */
};

/* False if the value is not a storage. */
bool torch_storage_read(const struct pickled *persistent, struct torch_storage *out);
/* False if the value is not a dense tensor, or a Parameter or the like that holds one. */
bool torch_tensor_read(struct torch_storages *storages, const struct pickled *v, struct arena *arena,
                       struct found_tensor *out);
/* From a global such as torch.float32. */
enum dtype torch_dtype_named(const struct pickled *global);
/* A sequence of sizes. Its rank is unknown for anything else. */
struct shape torch_shape_read(const struct pickled *v, struct arena *arena);
