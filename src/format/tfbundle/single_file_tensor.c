/* Reads a tensor of a single-file checkpoint. One piece of floats is read in place, and anything else is held whole. */
#include "base/limits.h"
#include "data/tensor_slice.h"
#include "format/proto/tensor_proto.h"
#include "format/proto/wire.h"
#include "format/tfbundle/bundle.h"
#include "format/tfbundle/bundle_tensor.h"
#include "format/tfbundle/single_file.h"
#include "format/tfbundle/sstable.h"

#include <inttypes.h>

enum { PART_FIELD = 2, ELEMENTS_FIELD = 3 };

struct single_file_tensor {
    struct weights_reader reader;
    const struct weights_entry *entry;
    struct arena arena;
    /* The piece that was found last. */
    const char *path;
    struct source source;
    struct extent block, elements;
    bool is_verified;
};

/* A piece as a box within its tensor. */
struct box {
    int64_t *start;
    struct tensor tensor;
};

/* Narrows a message to its first field of that number, reading only the fields' heads. */
static bool enter_field(struct source *source, struct extent *message, uint32_t number)
{
    for (uint64_t at = message->offset, end = at + message->len; at < end;) {
        struct wire_field f;
        if (!wire_head_at(source, &at, end, &f) || wire_payload_len(&f) > end - at)
            return false;
        if (f.number == number && f.type == WIRE_BYTES) {
            *message = (struct extent){at, f.value};
            return true;
        }
        at += wire_payload_len(&f);
    }
    return false;
}

static bool find_piece(struct single_file_tensor *t, const struct single_file_piece *piece, struct error *err)
{
    struct buffer key = {0};
    struct sstable_value v;
    source_close(&t->source);
    source_open(&t->source, t->path = piece->path);
    bundle_part_key(&key, t->entry->key, piece->slice);
    const bool found = sstable_find(&t->source, buffer_bytes(&key), &v, err);
    t->block = v.block;
    t->elements = v.place;
    t->is_verified = v.expanded.len > 0;
    if (v.expanded.len)
        source_replace(&t->source, &v.expanded);
    buffer_free(&v.expanded);
    buffer_free(&key);
    if (found && !enter_field(&t->source, &t->elements, PART_FIELD))
        return FAIL(err, "its entry is malformed");
    if (found && !enter_field(&t->source, &t->elements, ELEMENTS_FIELD))
        t->elements.len = 0;
    return found;
}

static bool verify_block(struct single_file_tensor *t, struct error *err)
{
    t->is_verified = t->is_verified || sstable_verify(&t->source, t->block, err);
    return t->is_verified;
}

static bool place_box(struct single_file_tensor *t, const Pb__BundleEntry__Slice *slice, struct box *out)
{
    const struct shape whole = t->entry->shape;
    int64_t *const sizes = ARENA_NEW(&t->arena, int64_t, whole.rank);
    *out = (struct box){ARENA_NEW(&t->arena, int64_t, whole.rank), {t->entry->dtype, {sizes, whole.rank, true}}};
    for (uint32_t i = 0; slice->n_extent == whole.rank && i < whole.rank; i++) {
        out->start[i] = slice->extent[i]->start;
        sizes[i] = slice->extent[i]->unless_whole_case ? slice->extent[i]->length : whole.sizes[i];
        if (sizes[i] < 0 || out->start[i] < 0 || out->start[i] > whole.sizes[i] - sizes[i])
            return false;
    }
    return slice->n_extent == whole.rank && shape_count(out->tensor.shape, &out->tensor.count);
}

/* The message has the elements alone, without their type or shape. */
static bool decode_piece(struct single_file_tensor *t, struct tensor *out, struct error *err)
{
    if (t->elements.len > LIMIT_HELD_STORAGE_BYTES / 4)
        return FAIL(err, "a part of it is past the limit of 256 MiB");
    if (!verify_block(t, err))
        return false;
    struct arena scratch = {0};
    const struct bytes bytes = source_read(&t->source, t->elements.offset, t->elements.len);
    Pb__Tensor *const message = message_unpack(&pb__tensor__descriptor, bytes, &scratch, err);
    Pb__Shape__Dim length = {.size = (int64_t)out->count};
    struct tensor flat = {0};
    if (message) {
        message->dtype = (Pb__DataType)out->dtype;
        message->tensor_shape = &(Pb__Shape){.n_dim = 1, .dim = &(Pb__Shape__Dim *){&length}};
        flat = tensor_from_message(message, &t->arena);
    }
    arena_free(&scratch);
    out->data = flat.data;
    out->strings = flat.strings;
    return (message && !flat.fault && flat.stored == out->count) || FAIL(err, "its elements do not fit its shape");
}

static void copy_box(const struct box *b, struct shape whole, size_t size, uint8_t *out)
{
    const uint8_t *const in = b->tensor.strings ? (const uint8_t *)b->tensor.strings : b->tensor.data;
    const uint64_t row = whole.rank ? (uint64_t)b->tensor.shape.sizes[whole.rank - 1] : 1;
    for (uint64_t first = 0; first < b->tensor.count; first += row) {
        uint64_t to = 0;
        uint64_t rest = first;
        uint64_t stride = 1;
        for (uint32_t i = whole.rank; i-- > 0; stride *= (uint64_t)whole.sizes[i]) {
            to += ((uint64_t)b->start[i] + rest % (uint64_t)b->tensor.shape.sizes[i]) * stride;
            rest /= (uint64_t)b->tensor.shape.sizes[i];
        }
        memcpy(out + to * size, in + first * size, row * size);
    }
}

static bool gather(struct single_file_tensor *t, struct error *err)
{
    const struct single_file_piece *const pieces = t->entry->location;
    struct tensor *const whole = &t->reader.tensor;
    const size_t size = whole->dtype == DTYPE_STRING ? sizeof(struct bytes) : dtype_info(whole->dtype)->size;
    struct box *const boxes = ARENA_NEW(&t->arena, struct box, t->entry->piece_count);
    uint64_t missing = whole->count;
    for (size_t i = 0; i < t->entry->piece_count; i++) {
        if (whole->count > LIMIT_HELD_STORAGE_BYTES / size || t->arena.total > LIMIT_HELD_STORAGE_BYTES)
            return FAIL(err, "it would have to be read whole, and is past the limit of 1 GiB");
        if (!place_box(t, pieces[i].slice, &boxes[i]) || boxes[i].tensor.count > missing)
            return FAIL(err, "its partitions do not fit it");
        if (!find_piece(t, &pieces[i], err) || !decode_piece(t, &boxes[i].tensor, err))
            return false;
        missing -= boxes[i].tensor.count;
    }
    if (missing)
        return FAIL(err, "its partitions leave a gap");
    void *const elements = arena_calloc(&t->arena, whole->count, size);
    for (size_t i = 0; i < t->entry->piece_count; i++)
        copy_box(&boxes[i], whole->shape, size, elements);
    if (whole->dtype == DTYPE_STRING)
        whole->strings = elements;
    else
        whole->data = elements;
    t->is_verified = true;
    return true;
}

static bool fail_in_file(const struct single_file_tensor *t, struct error *err)
{
    error_prefix(err, "%s: %s: ", t->path, t->entry->key.data);
    return false;
}

static bool fetch(void *context, uint64_t first, size_t count, uint8_t *out, struct error *err)
{
    struct single_file_tensor *const t = context;
    const size_t size = dtype_info(t->entry->dtype)->size;
    const struct bytes bytes = source_read(&t->source, t->elements.offset + first * size, count * size);
    memcpy(out, bytes.data, bytes.len);
    if (bytes.len == count * size)
        return true;
    error_set(err, "%s", t->source.error.text[0] ? t->source.error.text : "the file ends too soon");
    return fail_in_file(t, err);
}

/* A packed list of floats of 32 bits or more is just their bytes. */
static bool lies_in_place(struct single_file_tensor *t)
{
    const struct dtype_info *const info = dtype_info(t->entry->dtype);
    return t->entry->piece_count == 1 && info->size >= sizeof(float) &&
           (info->class == CLASS_FLOAT || info->class == CLASS_COMPLEX) &&
           find_piece(t, t->entry->location, &(struct error){0}) &&
           enter_field(&t->source, &t->elements, info->field) && t->elements.len == t->entry->bytes;
}

/* Turns "10 4 0,5:-" into [0:5,:]. */
static bool take_partition(struct single_file_tensor *t, struct bytes slice, struct error *err)
{
    const struct tensor whole = t->reader.tensor;
    int64_t start[LIMIT_RANK] = {0};
    int64_t sizes[LIMIT_RANK];
    struct buffer text = {0};
    if (!whole.shape.rank || !bundle_parse_slice(whole.shape, slice, start, sizes))
        return FAIL(err, "the graph restores a part of it that its shape does not have");
    for (uint32_t i = 0; i < whole.shape.rank; i++)
        buffer_printf(&text, "%c%" PRId64 ":%" PRId64, i ? ',' : '[', start[i], start[i] + sizes[i]);
    buffer_putc(&text, ']');
    const bool sliced = tensor_slice(&whole, text.at, &t->arena, &t->reader.tensor, err);
    buffer_free(&text);
    return sliced;
}

struct weights_reader *single_file_open(const struct weights *w, const struct weights_entry *e, struct bytes slice,
                                        struct error *err)
{
    struct single_file_tensor *const t = xcalloc(1, sizeof *t);
    uint64_t count;
    shape_count(e->shape, &count);
    *t = (struct single_file_tensor){
        .reader.tensor = {e->dtype, e->shape, count, count, .context = t}, .entry = e, .path = w->prefix};
    source_open_memory(&t->source, bytes_of(""));
    t->reader.tensor.fetch = lies_in_place(t) ? fetch : NULL;
    if ((t->reader.tensor.fetch || gather(t, err)) && (!slice.len || take_partition(t, slice, err)))
        return &t->reader;
    fail_in_file(t, err);
    single_file_close(&t->reader);
    return NULL;
}

bool single_file_verify(struct weights_reader *r, const atomic_bool *cancelled, struct error *err)
{
    struct single_file_tensor *const t = (struct single_file_tensor *)r;
    if (cancelled && *cancelled)
        return FAIL(err, "cancelled");
    return verify_block(t, err) || fail_in_file(t, err);
}

void single_file_close(struct weights_reader *r)
{
    struct single_file_tensor *const t = (struct single_file_tensor *)r;
    source_close(&t->source);
    arena_free(&t->arena);
    free(t);
}
