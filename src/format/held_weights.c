#include "format/held_weights.h"

#include "base/limits.h"
#include "base/path.h"
#include "base/words.h"
#include "format/formats.h"
#include "format/graph_format.h"
#include "format/held_ties.h"
#include "format/packed.h"
#include "format/weights.h"

#include <inttypes.h>

const char held_sparse_fault[] = "the values of a sparse tensor are not read";

struct held_reader {
    struct weights_reader reader;
    const struct tensor *listed;
    char *path; /* of the file with the elements; NULL if they are in memory */
    struct source source;
    struct arena arena;
};

static uint64_t raw_bytes(const struct tensor *t)
{
    const unsigned bits = t->storage ? t->storage->bits : 0;
    uint64_t bytes;
    if (bits)
        return packed_extent(bits, 0, t->count).len;
    return __builtin_mul_overflow(t->count, dtype_info(t->dtype)->size, &bytes) ? UINT64_MAX : bytes;
}

static char *path_of_elements(const struct tensor *t, const char *graph_path)
{
    const struct bytes folder = path_folder(bytes_of(graph_path));
    return t->storage && t->storage->file ? xformat("%.*s%s", (int)folder.len, folder.data, t->storage->file->text)
                                          : xstrdup(graph_path);
}

static bool fail_to_read(const struct held_reader *r, struct error *err)
{
    const struct extent place = r->listed->left_in_file;
    if (r->source.error.text[0])
        return FAIL(err, "%s: %s", r->path, r->source.error.text);
    return FAIL(err, "%s: cut short, or still being written: it ends before the %" PRIu64 " bytes at offset %" PRIu64,
                r->path, place.len, place.offset);
}

static bool fetch(void *context, uint64_t first, size_t count, uint8_t *out, struct error *err)
{
    struct held_reader *const r = context;
    const unsigned bits = r->listed->storage->bits;
    const size_t size = dtype_info(r->listed->dtype)->size;
    const struct extent part = bits ? packed_extent(bits, first, count) : (struct extent){first * size, count * size};
    const struct bytes bytes = source_read(&r->source, r->listed->left_in_file.offset + part.offset, part.len);
    if (bytes.len != part.len)
        return fail_to_read(r, err);
    if (bits)
        packed_spread(bytes.data, bits, first, count, out);
    else if (bytes.len)
        memcpy(out, bytes.data, bytes.len);
    return true;
}

static bool reach_elements(struct held_reader *r, const char *graph_path, struct error *err)
{
    const struct tensor_storage *const storage = r->listed->storage;
    const struct extent place = r->listed->left_in_file;
    struct tensor *const t = &r->reader.tensor;
    r->path = path_of_elements(r->listed, graph_path);
    const bool opens =
        storage->file ? source_open_beside(&r->source, graph_path, r->path) : source_open(&r->source, r->path);
    const char *const placeholder = opens && storage->file ? detect_placeholder(&r->source) : NULL;
    if (placeholder)
        return FAIL(err, "%s: %s", r->path, placeholder);
    if (!opens || place.len > r->source.size || place.offset > r->source.size - place.len)
        return fail_to_read(r, err);
    *t = (struct tensor){t->dtype, t->shape, t->count, .quantization = t->quantization};
    if (!storage->decode) {
        t->stored = t->count;
        t->fetch = fetch;
        t->context = r;
        return (dtype_info(t->dtype)->size && raw_bytes(r->listed) == place.len) ||
               FAIL(err, "%s: the tensor's bytes do not fit its shape", graph_path);
    }
    if (MAX(place.len, raw_bytes(r->listed)) > LIMIT_DECODED_TENSOR_BYTES)
        return FAIL(err, "%s: the tensor's list of values is past the limit of 256 MiB", r->path);
    const struct bytes bytes = source_read(&r->source, place.offset, place.len);
    if (bytes.len != place.len)
        return fail_to_read(r, err);
    const bool decoded = storage->decode(t, bytes, &r->arena, err);
    if (!decoded)
        error_prefix(err, "%s: ", r->path);
    return decoded;
}

static void close_tensor(struct weights_reader *reader)
{
    struct held_reader *const r = (struct held_reader *)reader;
    if (r->path)
        source_close(&r->source);
    free(r->path);
    arena_free(&r->arena);
    free(r);
}

struct weights_reader *held_tensor_open(const struct tensor *t, const char *graph_path, struct error *err)
{
    struct held_reader *const r = xcalloc(1, sizeof *r);
    r->reader = (struct weights_reader){&held_weights_format, *t};
    r->listed = t;
    if (!t->storage || reach_elements(r, graph_path, err))
        return &r->reader;
    close_tensor(&r->reader);
    return NULL;
}

static uint64_t bytes_taken(const struct tensor *t)
{
    uint64_t sum = t->left_in_file.len ? t->left_in_file.len : t->fault ? 0 : raw_bytes(t);
    for (uint64_t i = 0; t->strings && i < t->stored; i++)
        sum += t->strings[i].len;
    return sum;
}

/* Some exporters make a plain constant of a weight, which a check must read too. */
static bool is_array_of_floats(const struct node_def *n)
{
    const struct tensor *const t = node_def_constant(n);
    return t && t->count > 1 && dtype_info(t->dtype)->class == CLASS_FLOAT;
}

/* A lone number is mostly what a mask is filled with, or the bound of a clip. */
static enum tensor_role role_of(const struct node_def *n, const struct tensor *t)
{
    if (n->is_folded || !op_has(n->traits, OP_VARIABLE) ||
        (!t->shape.rank && !text_mentions(name_bytes(n->name), "scale weight bias temp")))
        return AS_CONSTANT;
    return n->holds_parameters ? AS_PARAMETER : AS_BUFFER;
}

/* `function` is NULL at the top level. A duplicate name is prefixed with its function's name. */
static void add_entries(struct weights *w, const struct node_def *nodes, size_t count, const struct name *function,
                        struct map *taken)
{
    for (const struct node_def *n = nodes; count--; n++) {
        const struct tensor *const t =
            op_has(n->traits, OP_VARIABLE) || is_array_of_floats(n) ? node_def_constant(n) : NULL;
        const struct name *key = n->name;
        if (t && function && map_get(taken, map_key(key)))
            key = name_format("%.200s/%s", function->text, key->text);
        if (!t || map_get(taken, map_key(key)))
            continue;
        map_put_const(taken, map_key(key), key);
        VEC_PUSH(&w->entries, (struct weights_entry){name_bytes(key), name_bytes(key), bytes_of(""), t->dtype, t->shape,
                                                     bytes_taken(t), 1, role_of(n, t), !op_has(n->traits, OP_VARIABLE),
                                                     .fault = t->fault, .location = t, t->quantization,
                                                     .parameters = n->weights_in_element * t->count});
    }
}

/* The entries point into the graph's arena, which becomes that of the weights. */
static void take_graph(struct weights *w, struct graph_def *g)
{
    struct map taken = {0};
    held_find_ties(g, w->prefix);
    add_entries(w, g->nodes.at, g->nodes.len, NULL, &taken);
    VEC_EACH (i, &g->functions)
        add_entries(w, g->functions.at[i].nodes, g->functions.at[i].node_count, g->functions.at[i].signature.name,
                    &taken);
    map_free(&taken);
    weights_sort(w);
    w->prefix = (const char *)arena_copy(&g->arena, bytes_of(w->prefix)).data;
    arena_free(&w->arena);
    w->arena = g->arena;
    g->arena = (struct arena){0};
}

static bool list(struct weights *w, const char *path, struct error *err)
{
    struct source source;
    graph_defs defs = {0};
    const bool opens = source_open(&source, path);
    const struct format *format = opens ? format_detect(&source).format : NULL;
    format = format || !opens ? format : format_by_name(path_base(path));
    if (format && format->weights == &held_weights_format)
        format->graph->read_file(&source, &defs, err);
    else
        error_set(err, "%s", opens ? "not a model" : source.error.text);
    source_close(&source);
    if (err->text[0])
        error_prefix(err, "%s: ", path);
    if (defs.len)
        take_graph(w, defs.at);
    VEC_EACH (i, &defs)
        graph_def_free(&defs.at[i]);
    VEC_FREE(&defs);
    return w->entries.len || !err->text[0];
}

static char *place(const struct weights *w, const struct weights_entry *e, size_t piece, struct extent *out)
{
    (void)piece;
    const struct tensor *const t = e->location;
    *out = t->left_in_file;
    return path_of_elements(t, w->prefix);
}

static struct weights_reader *open_entry(const struct weights *w, const struct weights_entry *e, struct bytes slice,
                                         struct error *err)
{
    if (slice.len)
        error_set(err, "%s: %s: it has no partitions", w->prefix, e->key.data);
    return slice.len ? NULL : held_tensor_open(e->location, w->prefix, err);
}

/* There are no checksums, and opening has already checked that all the bytes are present. */
static bool verify(struct weights_reader *r, const atomic_bool *cancelled, struct error *err)
{
    (void)r, (void)cancelled, (void)err;
    return true;
}

const struct weights_format held_weights_format = {
    .list = list, .place = place, .open = open_entry, .verify = verify, .close = close_tensor};
