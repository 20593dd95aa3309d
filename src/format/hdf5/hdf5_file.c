#include "format/hdf5/hdf5_file.h"

#include "base/limits.h"
#include "format/hdf5/hdf5_child.h"

bool hdf5_starts(struct source *source)
{
    return bytes_is(source_read(source, 0, 8), "\x89HDF\r\n\x1a\n");
}

/* `member` may be NULL. */
static bool ask_child(struct source *source, const struct zip_member *member, confined_work *work, const void *request,
                      struct buffer *reply, struct error *err)
{
    struct extent range = {0, source->size};
    struct buffer inflated = {0};
    struct source memory;
    bool asked = true;
    if (member && member->packing == PACKING_STORED) {
        asked = zip_locate(source, member, &range, err);
    } else if (member) {
        asked = zip_read(source, member, LIMIT_HELD_STORAGE_BYTES, &inflated, err);
        source_open_memory(&memory, buffer_bytes(&inflated));
        source = &memory;
        range.len = inflated.len;
    }
    asked = asked && confined_run(source, range, work, request, LIMIT_DECODED_TENSOR_BYTES, reply, err);
    buffer_free(&inflated);
    return asked;
}

bool hdf5_file_read(struct hdf5_file *f, struct source *source, bool goes_below_root, struct error *err)
{
    struct buffer reply = {0};
    f->size = f->member ? f->member->size : source->size;
    const bool read = ask_child(source, f->member, hdf5_describe, &goes_below_root, &reply, err) &&
                      (json_count_values(buffer_bytes(&reply)) <= LIMIT_CHECKPOINT_VALUES ||
                       FAIL(err, "its list of datasets is past the limit of 4,194,304 values")) &&
                      json_read(buffer_bytes(&reply), &f->description, err);
    buffer_free(&reply);
    json_object *const cause = json_member(f->description, "error");
    if (bytes_starts(bytes_of(json_text(cause)), "truncated file"))
        error_set(err, "cut short or still being written: its HDF5 data ends too soon");
    else if (cause)
        error_set(err, "its HDF5 data is damaged, or still being written (%.200s)", json_text(cause));
    return read && (!cause || json_length(json_member(f->description, "objects")));
}

static bool split_strings(struct bytes all, struct arena *arena, struct tensor *t)
{
    struct bytes *const strings = t->count <= all.len ? ARENA_NEW(arena, struct bytes, t->count) : NULL;
    uint64_t found = 0;
    while (strings && found < t->count && all.len)
        strings[found++] = bytes_cut(&all, '\0');
    t->strings = strings;
    return found == t->count;
}

/* For strings, and for a dataset that is chunked, compressed or big-endian. */
static bool decode(const struct raw_tensor *raw, struct source *source, struct arena *arena, struct tensor *t,
                   struct error *err)
{
    struct buffer reply = {0};
    const size_t size = dtype_info(t->dtype)->size;
    if (t->count * (size ? size : sizeof(struct bytes)) > LIMIT_DECODED_TENSOR_BYTES)
        return FAIL(err, "it is chunked or compressed, and past the limit of 256 MiB for that");
    const bool asked = ask_child(source, raw->member, hdf5_read_dataset, raw->details, &reply, err);
    const struct bytes all = arena_copy(arena, buffer_bytes(&reply));
    buffer_free(&reply);
    t->data = size ? all.data : NULL;
    return asked && ((size ? all.len == t->count * size : split_strings(all, arena, t)) ||
                     FAIL(err, "it is damaged, or compressed by a plugin, and plugins are not loaded"));
}

void hdf5_add_dataset(struct weights *w, const struct hdf5_file *f, const json_object *object, struct bytes key)
{
    const bool is_outside = json_member(object, "is_outside");
    struct weights_entry e = {
        arena_copy(&w->arena, key), .dtype = dtype_from_name(json_text(json_member(object, "dtype"))),
        is_outside ? (struct shape){0} : raw_shape_in_json(json_member(object, "shape"), &w->arena),
        .fault = is_outside ? "it lies in another file, and such links are not followed" : NULL};
    struct raw_tensor t = {f->path, {.len = f->size}, f->member};
    const int64_t offset = raw_size_in_json(json_member(object, "offset"));
    e.name = e.key;
    uint64_t count;
    if (offset >= 0) {
        t.offset = (uint64_t)offset;
    } else if (shape_count(e.shape, &count)) {
        t.decode = decode;
        t.details = arena_copy(&w->arena, bytes_of(json_text(json_member(object, "path")))).data;
        e.bytes = count * dtype_info(e.dtype)->size;
    }
    /* One of them verifies the archive's checksum. */
    t.answers_for_storage = offset >= 0 && !w->entries.len;
    raw_tensor_add(w, e, t);
}
