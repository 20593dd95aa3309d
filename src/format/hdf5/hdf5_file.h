/* An HDF5 file, or one that is a member of a zip archive, as a child process describes it. Errors do not name it. */
#pragma once

#include "format/json/json.h"
#include "format/raw/raw_tensor.h"

struct hdf5_file {
    const char *path;                /* these two outlive the entries that are added */
    const struct zip_member *member; /* may be NULL */
    uint64_t size;
    json_object *description; /* as hdf5_describe gives it; free it with json_object_put */
};

bool hdf5_starts(struct source *source);
/* Sets the last two fields. Returns whether anything is described; *err is set if not everything is. */
bool hdf5_file_read(struct hdf5_file *f, struct source *source, bool goes_below_root, struct error *err);
/* Adds an entry for one of the objects that is not a group. */
void hdf5_add_dataset(struct weights *w, const struct hdf5_file *f, const json_object *object, struct bytes key);
