#include "format/tfbundle/single_file.h"

#include "base/limits.h"
#include "base/name.h"
#include "format/proto/tensor_proto.h"
#include "format/proto/wire.h"
#include "format/tfbundle/sstable.h"
#include "format/weights.h"

#include <fnmatch.h>

/* The block with the list of contents may also hold a tensor of any size, which listing must not read. */
enum { LONGEST_VERIFIED_BLOCK = 4 << 20, SHARD_DIGITS = 5 };

struct listed {
    struct weights_entry entry;
    VEC(struct single_file_piece) pieces;
};

static struct bytes read_value(struct source *source, const struct sstable_value *v, size_t most)
{
    const size_t len = MIN(v->place.len, most);
    return v->expanded.len ? bytes_at(v->expanded.at + v->place.offset, len)
                           : source_read(source, v->place.offset, len);
}

/* The first value starts with a message, where an index has a number. */
bool single_file_detect(struct source *source)
{
    struct sstable_value v;
    const bool found = sstable_find(source, bytes_of(""), &v, &(struct error){0});
    const bool is_ours = found && bytes_starts(read_value(source, &v, 1), "\n");
    buffer_free(&v.expanded);
    return is_ours;
}

bool single_file_starts(struct source *source)
{
    struct bytes head = source_read(source, 0, 2 * (size_t)WIRE_HEAD_MAX);
    uint64_t len;
    struct wire_field first;
    if (head.len < 2 || load_u16(head.data))
        return false;
    head = bytes_from(head, 2);
    return wire_varint(&head, &len) && wire_head(&head, &first) && first.number == 1 && first.type == WIRE_BYTES &&
           first.value < len + 1;
}

/* `tensors` maps each interned name to its struct listed, since shards may share a tensor. */
static void take_tensor(struct weights *w, struct map *tensors, const Pb__SlicedContents__Table__Entry *m,
                        const char *path)
{
    const struct name *const name = name_intern(message_bytes(m->name));
    const struct bytes key = name_bytes(name);
    const struct weights_entry e = {key, key, key, dtype_base(dtype_from_number(m->dtype)),
                                    shape_from_message(m->shape, &w->arena)};
    struct listed *t = map_get(tensors, map_key(name));
    if (!t) {
        t = xcalloc(1, sizeof *t);
        t->entry = e;
        map_put(tensors, map_key(name), t);
    }
    if (t->entry.dtype != e.dtype || !shape_equal(t->entry.shape, e.shape))
        t->entry.fault = "the shards disagree on its type or shape";
    for (size_t i = 0; i < m->n_slices; i++)
        VEC_PUSH(&t->pieces, (struct single_file_piece){path, m->slices[i]});
}

static const Pb__SlicedContents *read_contents(struct source *source, struct arena *arena, struct error *err)
{
    struct sstable_value v;
    const Pb__SlicedContents *contents = NULL;
    if (sstable_find(source, bytes_of(""), &v, err) &&
        (v.block.len > LONGEST_VERIFIED_BLOCK || sstable_verify(source, v.block, err))) {
        if (v.place.len > LIMIT_WEIGHTS_HEADER_BYTES)
            error_set(err, "its list of contents is past the limit of 100 MiB");
        else
            contents = message_unpack(&pb__sliced_contents__descriptor, read_value(source, &v, SIZE_MAX), arena, err);
    }
    buffer_free(&v.expanded);
    return contents;
}

static bool add_shard(struct weights *w, struct map *tensors, const char *path, struct error *first)
{
    struct source source;
    struct error err;
    source_open(&source, path);
    const Pb__SlicedContents *const contents = read_contents(&source, &w->arena, &err);
    source_close(&source);
    const char *const kept = (const char *)arena_copy(&w->arena, bytes_of(path)).data;
    for (size_t i = 0; contents && contents->table && i < contents->table->n_entries; i++)
        take_tensor(w, tensors, contents->table->entries[i], kept);
    if (!contents && !first->text[0])
        error_set(first, "%s: %s", path, err.text);
    return contents != NULL;
}

static void add_entry(struct weights *w, const struct listed *t)
{
    struct weights_entry e = t->entry;
    struct single_file_piece *const pieces = ARENA_NEW(&w->arena, struct single_file_piece, t->pieces.len);
    uint64_t count;
    VEC_EACH (i, &t->pieces)
        pieces[i] = t->pieces.at[i];
    e.location = pieces;
    e.piece_count = t->pieces.len;
    if (!shape_count(e.shape, &count) || count > INT64_MAX / LARGEST_ELEMENT)
        e.fault = "its shape is unknown or impossibly large";
    else
        e.bytes = count * dtype_info(e.dtype)->size;
    if (dtype_info(e.dtype)->class == CLASS_OPAQUE)
        e.fault = "values of this type cannot be shown";
    if (e.piece_count > LIMIT_PARTITIONS)
        e.fault = "it has more partitions than the limit of 16,384";
    VEC_PUSH(&w->entries, e);
}

/* Given one shard, PREFIX-00000-of-00002, lists all of them. */
static bool list(struct weights *w, const char *path, struct error *err)
{
    struct map tensors = {0};
    const bool is_shard = fnmatch("*-[0-9][0-9][0-9][0-9][0-9]-of-[0-9][0-9][0-9][0-9][0-9]", path, 0) == 0;
    const char *const total = is_shard ? path + strlen(path) - SHARD_DIGITS : "0";
    const long count = MIN(strtol(total, NULL, 10), LIMIT_SHARDS);
    bool usable = !count && add_shard(w, &tensors, path, err);
    for (long i = 0; i < count; i++) {
        char *const shard = xformat("%.*s%05ld-of-%s", (int)(total - path) - (int)strlen("00000-of-"), path, i, total);
        usable = add_shard(w, &tensors, shard, err) || usable;
        free(shard);
    }
    size_t cursor = 0;
    for (struct listed *t; (t = map_next(&tensors, &cursor));) {
        add_entry(w, t);
        VEC_FREE(&t->pieces);
    }
    map_free_values(&tensors);
    weights_sort(w);
    return usable;
}

const struct weights_format single_file_format = {
    .list = list, .open = single_file_open, .verify = single_file_verify, .close = single_file_close};
