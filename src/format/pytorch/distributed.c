#include "format/pytorch/distributed.h"

#include "base/limits.h"
#include "base/name.h"
#include "base/path.h"
#include "format/detect.h"
#include "format/pytorch/assembled.h"
#include "format/pytorch/pickle.h"
#include "format/pytorch/pytorch.h"
#include "format/pytorch/torch_tensor.h"

struct index {
    struct weights *weights;
    struct arena scratch;
    struct map storages; /* see storage_key -> where the piece is, as it is pickled */
    struct map nestings; /* the hash of a key -> the keys of the nested dicts that it was joined from */
    struct map paths;    /* the hash of a file's name -> its path */
    size_t steps;
    struct error *err;
};

static const struct pickled *field(const struct pickled *object, const char *name)
{
    return object && object->kind == PICKLED_OBJECT ? pickled_member(object->state, name) : NULL;
}

static size_t length_of(const struct pickled *v, enum pickled_kind kind)
{
    return pickled_is(v, kind) ? v->count : 0;
}

static struct bytes key_text(const struct pickled *v)
{
    return bytes_at(pickled_text(v).data, MIN(pickled_text(v).len, LIMIT_WEIGHT_KEY_BYTES));
}

static uint64_t storage_key(struct bytes key, struct shape offsets)
{
    return hash_mix(name_hash(key), hash_shape(offsets));
}

static void index_dicts(struct index *x, const struct pickled *storages, const struct pickled *nestings)
{
    for (size_t i = 0; i < length_of(storages, PICKLED_DICT); i += 2) {
        const struct shape offsets = torch_shape_read(field(storages->items[i], "offset"), &x->scratch);
        map_put(&x->storages, storage_key(key_text(field(storages->items[i], "fqn")), offsets), storages->items[i + 1]);
        arena_reset(&x->scratch);
    }
    for (size_t i = 0; i < length_of(nestings, PICKLED_DICT); i += 2)
        map_put(&x->nestings, name_hash(key_text(nestings->items[i])), nestings->items[i + 1]);
}

/* Sets the piece's path and place. Returns a fault, or NULL. */
static const char *find_storage(struct index *x, struct bytes key, struct shape offsets, struct tensor_piece *out)
{
    const struct pickled *const info = map_get(&x->storages, storage_key(key, offsets));
    const struct bytes file = key_text(field(info, "relative_path"));
    const int64_t offset = pickled_size(field(info, "offset"));
    const int64_t len = pickled_size(field(info, "length"));
    if (!file.len || offset < 0 || len < 0)
        return ".metadata does not say where it lies";
    if (memchr(file.data, '/', file.len))
        return ".metadata names a file that is not in its directory";
    if (length_of(field(info, "transform_descriptors"), PICKLED_SEQUENCE))
        return "it was saved through an extension, such as compression, that is not read";
    if (!map_get(&x->paths, name_hash(file))) {
        char *const path = path_join(path_parent(bytes_of(x->weights->prefix)), (const char *)file.data);
        map_put_const(&x->paths, name_hash(file), arena_copy(&x->weights->arena, bytes_of(path)).data);
        free(path);
    }
    out->path = map_get(&x->paths, name_hash(file));
    out->place = (struct extent){(uint64_t)offset, (uint64_t)len};
    return NULL;
}

static bool lies_within(struct shape offsets, struct shape sizes, struct shape whole)
{
    bool fits = offsets.has_rank && offsets.rank == whole.rank && sizes.rank == whole.rank;
    for (uint32_t i = 0; fits && i < whole.rank; i++)
        fits = offsets.sizes[i] >= 0 && sizes.sizes[i] <= whole.sizes[i] - offsets.sizes[i];
    return fits;
}

static const char *list_pieces(struct index *x, struct weights_entry *e, const struct pickled *chunks)
{
    uint64_t missing;
    if (!shape_count(e->shape, &missing) || missing > INT64_MAX / LARGEST_ELEMENT)
        return "its shape is unknown or impossibly large";
    const size_t count = length_of(chunks, PICKLED_SEQUENCE);
    if (count > LIMIT_PARTITIONS)
        return "it is past the limit of 16,384 pieces";
    struct arena *const arena = &x->weights->arena;
    struct tensor_piece *const pieces = ARENA_NEW(arena, struct tensor_piece, count);
    e->location = memcpy(ARENA_NEW(arena, struct raw_tensor, 1), &(struct raw_tensor){.details = pieces},
                         sizeof(struct raw_tensor));
    e->bytes = missing * dtype_info(e->dtype)->size;
    for (size_t i = 0; i < count; i++) {
        const struct shape offsets = torch_shape_read(field(chunks->items[i], "offsets"), arena);
        const struct shape sizes = torch_shape_read(field(chunks->items[i], "sizes"), arena);
        uint64_t volume;
        x->steps += 1 + e->key.len / 256;
        if (!shape_count(sizes, &volume) || (volume && (volume > missing || !lies_within(offsets, sizes, e->shape))))
            return "its pieces do not fit its shape";
        pieces[e->piece_count] = (struct tensor_piece){offsets.sizes, sizes.sizes};
        const char *const fault = volume ? find_storage(x, e->key, offsets, &pieces[e->piece_count++]) : NULL;
        if (fault)
            return fault;
        missing -= volume;
    }
    return missing ? "some of its pieces were not saved" : dtype_info(e->dtype)->size ? NULL : raw_undecoded_fault;
}

/* The innermost key, which for a model is the one that its state_dict() has. */
static struct bytes name_within(const struct index *x, struct bytes key)
{
    const struct pickled *const nesting = map_get(&x->nestings, name_hash(key));
    const struct bytes last = key_text(pickled_item(nesting, length_of(nesting, PICKLED_SEQUENCE) - 1));
    return last.len && last.len <= key.len ? bytes_from(key, key.len - last.len) : key;
}

static void add_tensor(struct index *x, struct bytes key, const struct pickled *about)
{
    const struct pickled *const properties = field(about, "properties");
    const struct pickled *const type = field(properties, "dtype") || !pickled_is(properties, PICKLED_OBJECT)
                                           ? field(properties, "dtype")
                                           : pickled_item(properties->state, 0);
    struct weights_entry e = {key, key, name_within(x, key), torch_dtype_named(type),
                              torch_shape_read(field(about, "size"), &x->weights->arena)};
    e.fault = list_pieces(x, &e, field(about, "chunks"));
    VEC_PUSH(&x->weights->entries, e);
}

/* Anything but a tensor is pickled on its own. */
static void add_object(struct index *x, struct bytes key)
{
    struct tensor_piece piece;
    struct source source;
    struct error problem = {0};
    const char *const fault = find_storage(x, key, (struct shape){0}, &piece);
    if (fault) {
        raw_tensor_add(x->weights, (struct weights_entry){key, .role = AS_PLAIN_VALUE, .fault = fault},
                       (struct raw_tensor){0});
        return;
    }
    const size_t first = x->weights->entries.len;
    x->steps += 16 + piece.place.len / 1024;
    if (source_open(&source, piece.path))
        pytorch_add_archive(x->weights, &source, piece.place, piece.path, (const char *)key.data, &problem);
    if (!x->err->text[0] && (source.error.text[0] || problem.text[0]))
        error_set(x->err, "%s: %s: %s", piece.path, key.data, source.error.text[0] ? source.error.text : problem.text);
    source_close(&source);
    for (size_t i = first; i < x->weights->entries.len; i++)
        if (bytes_equal(x->weights->entries.at[i].key, key))
            x->weights->entries.at[i].name = name_within(x, key);
}

static void add_entries(struct index *x, const struct pickled *described)
{
    for (size_t i = 0; i < described->count; i += 2) {
        if (x->steps++ > LIMIT_CHECKPOINT_VALUES || x->weights->arena.total > LIMIT_LISTED_BYTES) {
            error_set(x->err, "%s: it is past the limit of 4,194,304 values or 256 MiB of keys, so some are left out",
                      x->weights->prefix);
            return;
        }
        const struct bytes key = arena_copy(&x->weights->arena, key_text(described->items[i]));
        if (bytes_ends(pickled_class(described->items[i + 1]), ".BytesStorageMetadata"))
            add_object(x, key);
        else
            add_tensor(x, key, described->items[i + 1]);
    }
}

static const struct pickled *read_metadata(struct pickle *pickle, const char *path, struct error *err)
{
    struct source source;
    const char *const placeholder = source_open(&source, path) ? detect_placeholder(&source) : NULL;
    const struct pickled *const root = pickle_read(pickle, &source, &(uint64_t){0}, err);
    if (!file_exists(path))
        error_set(err, "it is missing, so the save has not finished");
    else if (placeholder || source.error.text[0])
        error_set(err, "%s", placeholder ? placeholder : source.error.text);
    else if (root && !pickled_is(field(root, "state_dict_metadata"), PICKLED_DICT))
        error_set(err, "not the metadata of a distributed checkpoint");
    source_close(&source);
    if (err->text[0])
        error_prefix(err, "%s: ", path);
    return err->text[0] ? NULL : root;
}

static char *whole_of(const char *path)
{
    return path_join(path_parent(bytes_of(path)), ".metadata");
}

static bool list(struct weights *w, const char *path, struct error *err)
{
    char *const metadata = whole_of(path);
    struct pickle pickle = {0};
    struct index x = {w, .err = err};
    const struct pickled *const root = read_metadata(&pickle, metadata, err);
    w->lacks_files = !root && !file_exists(metadata);
    index_dicts(&x, field(root, "storage_data"), field(root, "planner_data"));
    if (root)
        add_entries(&x, field(root, "state_dict_metadata"));
    raw_finish(w, err);
    map_free(&x.storages);
    map_free(&x.nestings);
    map_free(&x.paths);
    arena_free(&x.scratch);
    pickle_free(&pickle);
    free(metadata);
    return root != NULL;
}

/* NULL for a value that was pickled on its own. */
static const struct tensor_piece *pieces_of(const struct weights_entry *e)
{
    return ((const struct raw_tensor *)e->location)->details;
}

static char *place(const struct weights *w, const struct weights_entry *e, size_t piece, struct extent *out)
{
    if (!pieces_of(e))
        return raw_tensor_place(w, e, piece, out);
    *out = pieces_of(e)[piece].place;
    return xstrdup(pieces_of(e)[piece].path);
}

static struct weights_reader *open_entry(const struct weights *w, const struct weights_entry *e, struct bytes slice,
                                         struct error *err)
{
    return pieces_of(e) && !slice.len ? assembled_open(e, pieces_of(e)) : raw_tensor_open(w, e, slice, err);
}

const struct weights_format distributed_format = {.whole_of = whole_of,
                                                  .list = list,
                                                  .place = place,
                                                  .open = open_entry,
                                                  .verify = raw_tensor_verify,
                                                  .close = raw_tensor_close};
