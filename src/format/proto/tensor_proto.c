#include "format/proto/tensor_proto.h"

#include "base/limits.h"
#include "format/proto/wire.h"

struct shape shape_from_message(const Pb__Shape *message, struct arena *arena)
{
    if (!message)
        return SCALAR_SHAPE;
    if (message->unknown_rank || message->n_dim > LIMIT_RANK)
        return (struct shape){0};
    int64_t *const sizes = message->n_dim ? ARENA_NEW(arena, int64_t, message->n_dim) : NULL;
    for (size_t i = 0; i < message->n_dim; i++)
        sizes[i] = MAX(message->dim[i]->size, -1);
    return (struct shape){sizes, (uint32_t)message->n_dim, true};
}

const struct bytes *strings_from_content(struct bytes content, uint64_t count, size_t gap, struct arena *arena)
{
    if (count > content.len)
        return NULL;
    struct bytes *const strings = ARENA_NEW(arena, struct bytes, count);
    for (uint64_t i = 0, len; i < count; i++) {
        if (!wire_varint(&content, &len))
            return NULL;
        strings[i].len = len;
    }
    if (gap > content.len)
        return NULL;
    content = bytes_from(content, gap);
    for (uint64_t i = 0; i < count; i++) {
        if (strings[i].len > content.len)
            return NULL;
        strings[i].data = content.data;
        content = bytes_from(content, strings[i].len);
    }
    return content.len ? NULL : strings;
}

static void take_content(struct tensor *t, struct bytes content, struct arena *arena)
{
    const size_t size = dtype_info(t->dtype)->size;
    if (t->dtype == DTYPE_STRING)
        t->strings = strings_from_content(content, t->count, 0, arena);
    else if (content.len % size == 0 && content.len / size == t->count)
        t->data = content.data;
    if (t->strings || t->data)
        t->stored = t->count;
    else
        t->fault = "the tensor's bytes do not fit its shape";
}

static void take_strings(struct tensor *t, const Pb__Tensor *m, struct arena *arena)
{
    t->stored = MIN(m->n_string_val, t->count);
    struct bytes *const strings = ARENA_NEW(arena, struct bytes, t->stored);
    for (size_t i = 0; i < t->stored; i++)
        strings[i] = arena_copy(arena, message_bytes(m->string_val[i]));
    t->strings = strings;
}

static void take_list(struct tensor *t, const Pb__Tensor *m, struct arena *arena)
{
#define LIST(field, per_element)                                                \
    {                                                                           \
        m->field, m->n_##field / (per_element), sizeof *m->field *(per_element) \
    }
    const struct {
        const void *values;
        size_t count, stride;
    } lists[] = {[5] = LIST(float_val, 1),
                 [6] = LIST(double_val, 1),
                 [7] = LIST(int_val, 1),
                 [9] = LIST(scomplex_val, 2),
                 [10] = LIST(int64_val, 1),
                 [11] = LIST(bool_val, 1),
                 [12] = LIST(dcomplex_val, 2),
                 [13] = LIST(half_val, 1),
                 [16] = LIST(uint32_val, 1),
                 [17] = LIST(uint64_val, 1),
                 [18] = {m->float8_val.data, m->float8_val.len, 1}};
#undef LIST
    const struct dtype_info *const info = dtype_info(t->dtype);
    t->stored = MIN(lists[info->field].count, t->count);
    uint8_t *const data = arena_alloc(arena, t->stored * info->size);
    /* A narrow type is the low bytes of its list's wider one. */
    for (size_t i = 0; i < t->stored; i++)
        memcpy(data + i * info->size, (const uint8_t *)lists[info->field].values + i * lists[info->field].stride,
               info->size);
    t->data = data;
}

struct tensor tensor_from_message(const Pb__Tensor *message, struct arena *arena)
{
    struct tensor t = {.dtype = dtype_base(dtype_from_number(message->dtype)),
                       .shape = shape_from_message(message->tensor_shape, arena)};
    if (!shape_count(t.shape, &t.count))
        t = (struct tensor){t.dtype, t.shape, .fault = "the tensor's shape is unknown or impossibly large"};
    else if (dtype_info(t.dtype)->class == CLASS_OPAQUE)
        t.fault = "values of this type cannot be shown";
    else if (message->left_in_file)
        t.left_in_file = (struct extent){message->left_in_file->offset, message->left_in_file->length};
    else if (message->tensor_content.len)
        take_content(&t, arena_copy(arena, message_bytes(message->tensor_content)), arena);
    else if (t.dtype == DTYPE_STRING)
        take_strings(&t, message, arena);
    else
        take_list(&t, message, arena);
    return t;
}

bool tensor_find_content(const struct tensor *t, struct source *source, uint64_t *offset)
{
    enum { DTYPE_FIELD = 1, CONTENT_FIELD = 4 };
    const size_t size = dtype_info(t->dtype)->size;
    const uint64_t end = t->left_in_file.offset + t->left_in_file.len;
    bool same_type = false;
    bool fits = false;
    for (uint64_t at = t->left_in_file.offset; size && at < end;) {
        struct wire_field f;
        if (!wire_head_at(source, &at, end, &f) || wire_payload_len(&f) > end - at)
            return false;
        if (f.number == DTYPE_FIELD)
            same_type = dtype_base(dtype_from_number((int64_t)f.value)) == t->dtype;
        if (f.number == CONTENT_FIELD) {
            fits = f.type == WIRE_BYTES && f.value % size == 0 && f.value / size == t->count;
            *offset = at;
        }
        at += wire_payload_len(&f);
    }
    return same_type && fits && end <= source->size;
}

bool tensor_complete(struct tensor *t, struct source *source, struct arena *arena, struct error *err)
{
    const struct bytes bytes = source_read(source, t->left_in_file.offset, MIN(t->left_in_file.len, source->size));
    if (source->error.text[0])
        return FAIL(err, "%s", source->error.text);
    struct arena scratch = {0};
    const Pb__Tensor *const message = message_unpack(&pb__tensor__descriptor, bytes, &scratch, err);
    const struct tensor whole = message ? tensor_from_message(message, arena) : (struct tensor){0};
    arena_free(&scratch);
    if (whole.dtype != t->dtype || !shape_equal(whole.shape, t->shape) || whole.left_in_file.len)
        return FAIL(err, "the tensor is damaged, or the file has changed since it was opened");
    *t = whole;
    return true;
}
