#include "format/raw/raw_tensor.h"

#include "base/human.h"
#include "base/limits.h"
#include "format/detect.h"
#include "format/packed.h"
#include "format/raw/strided.h"
#include "format/weights.h"

#include <inttypes.h>
#include <zlib.h>

enum { READ_BYTES = 256 << 10, PACKED_BITS = 4 };

const char raw_undecoded_fault[] = "values of this type are not decoded";

struct raw_reader {
    struct weights_reader reader;
    const struct weights_entry *entry;
    const struct raw_tensor *raw;
    struct source source;
    uint64_t start; /* of the storage in the source */
    struct strided view;
    struct arena decoded;
    /* The CRC of as much of the storage as has been read in order, which verifying need not read again. */
    bool wants_crc;
    uint64_t summed;
    uLong crc;
};

/* From the first element to the end of the last. False if that overflows. */
static bool span_in_bytes(const struct weights_entry *e, const struct raw_tensor *t, uint64_t *out)
{
    uint64_t count;
    if (!shape_count(e->shape, &count) || (count && t->strides && !strided_span(e->shape, t->strides, &count)))
        return false;
    if (t->blocks)
        return !__builtin_mul_overflow((count + t->blocks->elements - 1) / t->blocks->elements, t->blocks->bytes, out);
    return !__builtin_mul_overflow(t->is_packed ? (count + 1) / 2 : count, dtype_info(e->dtype)->size, out);
}

static const char *find_fault(struct weights_entry *e, const struct raw_tensor *t)
{
    uint64_t count;
    uint64_t span;
    if (!shape_count(e->shape, &count) || count > INT64_MAX / LARGEST_ELEMENT || !span_in_bytes(e, t, &span))
        return "its shape is unknown or impossibly large";
    if (dtype_info(e->dtype)->class == CLASS_OPAQUE)
        return raw_undecoded_fault;
    if (t->strings || t->decode)
        return NULL;
    const uint64_t dense = t->is_packed || t->blocks ? span : count * dtype_info(e->dtype)->size;
    e->bytes = MIN(dense, span);
    if (t->place.len > INT64_MAX || t->place.offset > INT64_MAX ||
        (span && (span > t->place.len || t->offset > t->place.len - span)))
        return "its bytes do not fit its shape";
    if (dense > span && count > LIMIT_REPEATED_ELEMENTS)
        return "it repeats its elements past the limit of 268,435,456";
    e->has_checksum = t->member && t->member->crc && !t->strides && span == t->place.len;
    e->checksum = e->has_checksum ? t->member->crc : 0;
    if (!t->held && count) {
        const uint64_t place[] = {map_key(t->path),
                                  t->member ? t->member->header_offset : t->place.offset,
                                  t->offset,
                                  e->dtype,
                                  hash_shape(e->shape),
                                  hash_shape((struct shape){t->strides, t->strides ? e->shape.rank : 0})};
        e->identity = hash_bytes(bytes_at(place, sizeof place));
    }
    return NULL;
}

void raw_tensor_add(struct weights *w, struct weights_entry e, struct raw_tensor t)
{
    if (t.strides && strided_is_row_major(e.shape, t.strides))
        t.strides = NULL;
    const char *const fault = find_fault(&e, &t);
    e.fault = e.fault ? e.fault : fault;
    e.path = e.key;
    e.piece_count = 1;
    e.location = memcpy(ARENA_NEW(&w->arena, struct raw_tensor, 1), &t, sizeof t);
    VEC_PUSH(&w->entries, e);
}

bool raw_add_file(struct weights *w, weights_adder *add, const char *path, struct error *err)
{
    struct source source;
    const char *const placeholder = source_open(&source, path) ? detect_placeholder(&source) : NULL;
    const bool usable = !placeholder && !source.error.text[0] &&
                        add(w, &source, (const char *)arena_copy(&w->arena, bytes_of(path)).data, err);
    w->lacks_files = w->lacks_files || (!source.size && !source.error.text[0]);
    if (placeholder || source.error.text[0])
        error_set(err, "%s", placeholder ? placeholder : source.error.text);
    if (err->text[0])
        error_prefix(err, "%s: ", path);
    source_close(&source);
    return usable;
}

void raw_finish(struct weights *w, struct error *err)
{
    size_t kept = 0;
    weights_sort(w);
    VEC_EACH (i, &w->entries) {
        if (!kept || !bytes_equal(w->entries.at[i].key, w->entries.at[kept - 1].key))
            w->entries.at[kept++] = w->entries.at[i];
        else if (!err->text[0])
            error_set(err, "%s: several values have the key %s, and only one is shown", w->prefix,
                      w->entries.at[i].key.data);
    }
    w->entries.len = kept;
}

bool raw_list_file(struct weights *w, const char *path, struct error *err)
{
    const bool usable = raw_add_file(w, w->format->add, path, err);
    raw_finish(w, err);
    return usable;
}

void raw_check_end(const struct source *source, uint64_t end, struct error *err)
{
    if (end > source->size)
        error_set(err, "cut short or still being written: it has %s of its %s bytes", human_grouped(source->size).text,
                  human_grouped(end).text);
}

int64_t raw_size_in_json(const json_object *value)
{
    return json_object_is_type(value, json_type_int) ? MAX(json_object_get_int64(value), -1) : -1;
}

struct shape raw_shape_in_json(const json_object *list, struct arena *arena)
{
    if (!json_object_is_type(list, json_type_array) || json_length(list) > LIMIT_RANK)
        return (struct shape){0};
    int64_t *const sizes = ARENA_NEW(arena, int64_t, json_length(list));
    for (size_t i = 0; i < json_length(list); i++)
        sizes[i] = raw_size_in_json(json_item(list, i));
    return (struct shape){sizes, (uint32_t)json_length(list), true};
}

char *raw_tensor_place(const struct weights *w, const struct weights_entry *e, size_t piece, struct extent *out)
{
    (void)w, (void)piece;
    const struct raw_tensor *const t = e->location;
    *out = t->member ? (struct extent){t->member->header_offset, t->member->packed_size} : t->place;
    if (t->held || t->strings)
        *out = (struct extent){0};
    return xstrdup(t->path);
}

static bool fail_in_file(const struct raw_reader *r, const char *cause, struct error *err)
{
    if (r->source.error.text[0])
        return FAIL(err, "%s: %s", r->raw->path, r->source.error.text);
    return FAIL(err, "%s: offset %" PRIu64 ": %s %s", r->raw->path, r->start, r->entry->key.data, cause);
}

static bool fail_cut_short(const struct raw_reader *r, struct error *err)
{
    return fail_in_file(r, "is cut short: the file ends too soon", err);
}

/* The bytes are valid until the next call. */
static bool read_storage(struct raw_reader *r, uint64_t offset, size_t len, struct bytes *out, struct error *err)
{
    *out = source_read(&r->source, r->start + offset, len);
    if (out->len != len)
        return fail_cut_short(r, err);
    if (r->wants_crc && offset == r->summed) {
        r->crc = crc32_z(r->crc, out->data, len);
        r->summed += len;
    }
    return true;
}

static bool fetch_blocks(struct raw_reader *r, uint64_t first, size_t count, uint8_t *out, struct error *err)
{
    const struct block_coding *const c = r->raw->blocks;
    while (count) {
        float values[LARGEST_BLOCK];
        struct bytes block;
        if (!read_storage(r, first / c->elements * c->bytes, c->bytes, &block, err))
            return false;
        c->decode(block.data, values);
        const size_t taken = MIN(count, c->elements - first % c->elements);
        memcpy(out, values + first % c->elements, taken * sizeof *values);
        out += taken * sizeof *values;
        first += taken;
        count -= taken;
    }
    return true;
}

static bool fetch(void *context, uint64_t first, size_t count, uint8_t *out, struct error *err)
{
    struct raw_reader *const r = context;
    const struct raw_tensor *const t = r->raw;
    const size_t size = dtype_info(r->entry->dtype)->size;
    struct bytes bytes;
    if (t->blocks)
        return fetch_blocks(r, first, count, out, err);
    if (t->strides)
        return strided_read(&r->view, first, count, out) || fail_cut_short(r, err);
    if (!t->is_packed) {
        if (!read_storage(r, t->offset + first * size, count * size, &bytes, err))
            return false;
        memcpy(out, bytes.data, bytes.len);
        return true;
    }
    const struct extent part = packed_extent(PACKED_BITS, first, count);
    if (!read_storage(r, t->offset + part.offset, part.len, &bytes, err))
        return false;
    packed_spread(bytes.data, PACKED_BITS, first, count, out);
    return true;
}

static bool reach_member(struct raw_reader *r, struct error *err)
{
    const struct zip_member *const m = r->raw->member;
    struct buffer whole = {0};
    struct extent place = {0};
    const bool reached = m->packing == PACKING_STORED ? zip_locate(&r->source, m, &place, err)
                                                      : zip_read(&r->source, m, LIMIT_HELD_STORAGE_BYTES, &whole, err);
    r->start = place.offset;
    r->wants_crc = m->packing == PACKING_STORED && m->crc &&
                   (r->raw->answers_for_storage || r->entry->bytes >= m->size / 2 || m->size <= READ_BYTES);
    if (!reached)
        error_prefix(err, "%s: %s: ", r->raw->path, r->entry->key.data);
    else if (m->packing != PACKING_STORED)
        source_replace(&r->source, &whole);
    buffer_free(&whole);
    /* With a short header summed, the elements carry the sum on as they are read. */
    const bool sums_header = reached && r->wants_crc && r->raw->offset <= READ_BYTES;
    return sums_header ? read_storage(r, 0, r->raw->offset, &(struct bytes){0}, err) : reached;
}

static bool decode_whole(struct raw_reader *r, struct error *err)
{
    r->reader.tensor.fetch = NULL;
    if (r->raw->decode(r->raw, &r->source, &r->decoded, &r->reader.tensor, err))
        return true;
    error_prefix(err, "%s: %s: ", r->raw->path, r->entry->key.data);
    return false;
}

static bool reach_storage(struct raw_reader *r, struct error *err)
{
    const struct raw_tensor *const t = r->raw;
    source_open_memory(&r->source, bytes_at(t->held, t->held ? t->place.len : 0));
    if (t->held || t->strings || !r->reader.tensor.count)
        return true;
    r->start = t->place.offset;
    if (!source_open(&r->source, t->path))
        return fail_cut_short(r, err);
    if (t->decode)
        return decode_whole(r, err);
    return t->member ? reach_member(r, err) : r->start + t->place.len <= r->source.size || fail_cut_short(r, err);
}

struct weights_reader *raw_tensor_open(const struct weights *w, const struct weights_entry *e, struct bytes slice,
                                       struct error *err)
{
    if (slice.len) {
        error_set(err, "%s: %s: it has no partitions", w->prefix, e->key.data);
        return NULL;
    }
    struct raw_reader *const r = xcalloc(1, sizeof *r);
    const struct raw_tensor *const t = e->location;
    uint64_t count;
    shape_count(e->shape, &count);
    r->entry = e;
    r->raw = t;
    r->reader.tensor =
        (struct tensor){e->dtype, e->shape, count, count, .strings = t->strings, .fetch = fetch, .context = r};
    if (!reach_storage(r, err)) {
        raw_tensor_close(&r->reader);
        return NULL;
    }
    r->view = (struct strided){&r->source, r->start + t->offset, dtype_info(e->dtype)->size, e->shape, t->strides};
    return &r->reader;
}

bool raw_tensor_verify(struct weights_reader *reader, const atomic_bool *cancelled, struct error *err)
{
    struct raw_reader *const r = (struct raw_reader *)reader;
    while (r->wants_crc && r->summed < r->raw->place.len) {
        struct bytes bytes;
        if (cancelled && *cancelled)
            return FAIL(err, "cancelled");
        if (!read_storage(r, r->summed, MIN(r->raw->place.len - r->summed, READ_BYTES), &bytes, err))
            return false;
    }
    return !r->wants_crc || r->crc == r->raw->member->crc || fail_in_file(r, "fails its checksum", err);
}

void raw_tensor_close(struct weights_reader *reader)
{
    struct raw_reader *const r = (struct raw_reader *)reader;
    strided_free(&r->view);
    arena_free(&r->decoded);
    source_close(&r->source);
    free(r);
}
