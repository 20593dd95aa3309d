#include "format/tfbundle/bundle.h"

#include "base/limits.h"
#include "checkpoint.pb-c.h"
#include "format/proto/tensor_proto.h"
#include "format/proto/text_format.h"
#include "format/proto/wire.h"
#include "format/tfbundle/sstable.h"

#define VALUE_ENDING "/.ATTRIBUTES/VARIABLE_VALUE"
#define OBJECT_GRAPH_KEY "_CHECKPOINTABLE_OBJECT_GRAPH"

/* A part of a partitioned variable. Its key starts with a NUL, so all parts come before the variables. */
struct part {
    struct bytes key;
    struct bundle_piece piece;
    enum dtype dtype;
    bool claimed;
};

struct reading {
    struct weights *weights;
    struct bundle *bundle;
    VEC(struct part) parts;
    struct arena scratch;
    bool has_header, is_big_endian;
    struct error problem;
};

/* Writes a signed number so that keys sort by its value. It is big-endian, and starts with one marker bit for each of
 * its bytes, which leaves seven bits a byte for the number. */
static void put_ordered(struct buffer *out, int64_t value)
{
    const uint64_t magnitude = (uint64_t)(value < 0 ? ~value : value);
    int len = 1;
    while (len < VARINT_MAX && magnitude >> (7 * len - 1))
        len++;
    for (int i = 0; i < len; i++) {
        const int count_bits = CLAMP(len - 8 * i, 0, 8);
        buffer_putc(out, (char)((value >> MIN(8 * (len - 1 - i), 63)) ^ (0xFF00 >> count_bits)));
    }
}

static int64_t length_or(const Pb__BundleEntry__Slice__Range *range, int64_t whole)
{
    return range->unless_whole_case ? range->length : whole;
}

void bundle_part_key(struct buffer *out, struct bytes key, const Pb__BundleEntry__Slice *slice)
{
    buffer_putc(out, '\0');
    for (size_t i = 0; i < key.len; i++) {
        buffer_putc(out, (char)key.data[i]);
        if (key.data[i] == 0 || key.data[i] == 0xFF)
            buffer_putc(out, (char)~key.data[i]);
    }
    const uint8_t rank[] = {0, 1, slice->n_extent > 0, (uint8_t)slice->n_extent};
    buffer_add(out, bytes_at(rank, sizeof rank - !slice->n_extent));
    for (size_t i = 0; i < slice->n_extent; i++) {
        put_ordered(out, slice->extent[i]->start);
        put_ordered(out, length_or(slice->extent[i], -1));
    }
}

static int compare_to_part(const void *key, const void *part)
{
    const struct bytes a = *(const struct bytes *)key;
    const struct bytes b = ((const struct part *)part)->key;
    const int order = memcmp(a.data, b.data, MIN(a.len, b.len));
    return order ? order : ORDER(a.len, b.len);
}

static struct part *find_part(const struct reading *r, struct bytes key, const Pb__BundleEntry__Slice *slice)
{
    struct buffer text = {0};
    bundle_part_key(&text, key, slice);
    const struct bytes wanted = buffer_bytes(&text);
    struct part *const part =
        r->parts.len ? bsearch(&wanted, r->parts.at, r->parts.len, sizeof *part, compare_to_part) : NULL;
    buffer_free(&text);
    return part;
}

static bool claim_part(struct reading *r, const struct weights_entry *e, const Pb__BundleEntry__Slice *slice,
                       struct bundle_piece *out)
{
    struct part *const part = slice->n_extent == e->shape.rank ? find_part(r, e->key, slice) : NULL;
    if (!part || part->claimed || part->dtype != e->dtype || part->piece.shape.rank != e->shape.rank)
        return false;
    part->claimed = true;
    int64_t *const start = ARENA_NEW(&r->weights->arena, int64_t, e->shape.rank);
    for (uint32_t i = 0; i < e->shape.rank; i++) {
        const int64_t size = part->piece.shape.sizes[i];
        start[i] = slice->extent[i]->start;
        if (size < 0 || size != length_or(slice->extent[i], e->shape.sizes[i]) || start[i] < 0 ||
            start[i] > e->shape.sizes[i] - size)
            return false;
    }
    *out = part->piece;
    out->start = start;
    return true;
}

static const char *take_parts(struct reading *r, struct weights_entry *e, const Pb__BundleEntry *message)
{
    if (message->n_slices > LIMIT_PARTITIONS)
        return "it has more partitions than the limit of 16,384";
    struct bundle_piece *const pieces = ARENA_NEW(&r->weights->arena, struct bundle_piece, message->n_slices);
    e->location = pieces;
    for (; e->piece_count < message->n_slices; e->piece_count++)
        if (!claim_part(r, e, message->slices[e->piece_count], &pieces[e->piece_count]))
            return "one of its partitions is missing from the index, or does not fit it";
    return NULL;
}

static const char *check_pieces(const struct weights_entry *e)
{
    const size_t size = dtype_info(e->dtype)->size;
    for (size_t i = 0; i < e->piece_count; i++) {
        const struct extent place = bundle_pieces(e)[i].place;
        uint64_t count;
        if (!shape_count(bundle_pieces(e)[i].shape, &count) || place.len > INT64_MAX || place.offset > INT64_MAX ||
            (size && (place.len % size || place.len / size != count)))
            return "its bytes do not fit its shape";
    }
    return dtype_info(e->dtype)->class == CLASS_OPAQUE ? "values of this type cannot be shown" : NULL;
}

static uint64_t add_saturating(uint64_t a, uint64_t b)
{
    return a + MIN(b, INT64_MAX - a);
}

static void add_entry(struct reading *r, struct part whole, const Pb__BundleEntry *message)
{
    struct weights *const w = r->weights;
    struct weights_entry e = {.key = whole.key,
                              .path = whole.key,
                              .name = whole.key,
                              .dtype = whole.dtype,
                              .shape = whole.piece.shape,
                              .role = bytes_is(whole.key, OBJECT_GRAPH_KEY) ? AS_METADATA : AS_PARAMETER};
    e.path.len -= bytes_ends(e.key, VALUE_ENDING) ? strlen(VALUE_ENDING) : 0;
    uint64_t count;
    if (!shape_count(e.shape, &count)) {
        e.fault = "its shape is unknown or impossibly large";
    } else if (message->n_slices) {
        e.fault = take_parts(r, &e, message);
    } else {
        e.location = memcpy(ARENA_NEW(&w->arena, struct bundle_piece, 1), &whole.piece, sizeof whole.piece);
        e.piece_count = 1;
    }
    e.fault = e.fault ? e.fault : check_pieces(&e);
    for (size_t i = 0; i < e.piece_count; i++)
        e.bytes = add_saturating(e.bytes, bundle_pieces(&e)[i].place.len);
    e.has_checksum = e.piece_count == 1;
    e.checksum = e.has_checksum ? bundle_pieces(&e)->checksum : 0;
    VEC_PUSH(&w->entries, e);
}

static void take_header(struct reading *r, const Pb__BundleHeader *header)
{
    r->has_header = true;
    r->is_big_endian = header->endianness != 0;
    r->bundle->shard_count = (uint32_t)header->num_shards;
}

static void take_tensor(struct reading *r, struct bytes key, const Pb__BundleEntry *m)
{
    struct arena *const arena = &r->weights->arena;
    const struct part part = {
        arena_copy(arena, key),
        {NULL, shape_from_message(m->shape, arena), (uint32_t)m->shard_id, m->crc32c, {m->offset, m->size}},
        dtype_base(dtype_from_number(m->dtype))};
    if (key.data[0])
        add_entry(r, part, m);
    else
        VEC_PUSH(&r->parts, part);
}

static void visit(void *context, struct bytes key, struct bytes value)
{
    struct reading *const r = context;
    struct error err;
    const void *const message = message_unpack(key.len ? &pb__bundle_entry__descriptor : &pb__bundle_header__descriptor,
                                               value, &r->scratch, &err);
    if (message && key.len)
        take_tensor(r, key, message);
    else if (message)
        take_header(r, message);
    else if (key.len && !r->problem.text[0])
        error_set(&r->problem, "the entry for '%s' is malformed", key.data);
    arena_reset(&r->scratch);
}

bool bundle_read_index(struct weights *w, struct source *index, struct error *err)
{
    struct bundle *const bundle = ARENA_NEW(&w->arena, struct bundle, 1);
    struct reading r = {.weights = w, .bundle = bundle};
    w->details = bundle;
    if (sstable_read(index, visit, &r, err))
        *err = r.problem;
    VEC_FREE(&r.parts);
    arena_free(&r.scratch);
    weights_sort(w);
    if (!r.has_header && !err->text[0])
        return FAIL(err, "a LevelDB table, but not a checkpoint's index");
    const bool has_objects = bundle_object_graph(w) != NULL;
    VEC_EACH (i, &w->entries) {
        struct weights_entry *const e = &w->entries.at[i];
        if (has_objects || bytes_ends(e->key, VALUE_ENDING))
            e->name = bytes_of("");
        if (r.is_big_endian || !r.has_header)
            e->fault = r.has_header ? "it was written by a big-endian machine" : "the index has lost its header";
    }
    return r.has_header || w->entries.len;
}

const struct weights_entry *bundle_object_graph(const struct weights *w)
{
    return weights_find(w, bytes_of(OBJECT_GRAPH_KEY));
}

bool bundle_take_names(struct weights *w, struct bytes object_graph, struct error *err)
{
    struct arena scratch = {0};
    bool whole = true;
    for (struct wire_field f; whole && object_graph.len; arena_reset(&scratch)) {
        whole = wire_next(&object_graph, &f);
        if (!whole || f.number != 1)
            continue;
        const Pb__CheckpointObject *const object =
            message_unpack(&pb__checkpoint_object__descriptor, f.bytes, &scratch, err);
        whole = object != NULL;
        for (size_t i = 0; object && i < object->n_attributes; i++) {
            const struct weights_entry *const e = weights_find(w, message_bytes(object->attributes[i]->checkpoint_key));
            if (e)
                w->entries.at[e - w->entries.at].name =
                    arena_copy(&w->arena, message_bytes(object->attributes[i]->full_name));
        }
    }
    arena_free(&scratch);
    return whole || FAIL(err, "its graph of objects is malformed");
}

bool bundle_parse_state(struct bytes file, struct buffer *latest, struct error *err)
{
    struct buffer wire = {0};
    struct arena arena = {0};
    const ProtobufCMessageDescriptor *const type = &pb__checkpoint_state__descriptor;
    const Pb__CheckpointState *const state =
        text_format_parse(file, type, &wire, err) ? message_unpack(type, buffer_bytes(&wire), &arena, err) : NULL;
    const size_t before = latest->len;
    if (state && state->model_checkpoint_path.len)
        buffer_add(latest, message_bytes(state->model_checkpoint_path));
    else if (state && state->n_all_model_checkpoint_paths)
        buffer_add(latest, message_bytes(state->all_model_checkpoint_paths[state->n_all_model_checkpoint_paths - 1]));
    if (state && latest->len == before)
        error_set(err, "it names no checkpoint");
    buffer_free(&wire);
    arena_free(&arena);
    return latest->len > before;
}
