/* The names and attributes of ONNX's nodes. */
#include "base/limits.h"
#include "format/onnx/importer.h"
#include "format/proto/message.h"

/* What an attribute says that it holds. */
enum stated_kind { KIND_FLOAT = 1, KIND_INT, KIND_STRING, FIRST_LIST_KIND = 6, LAST_LIST_KIND = 10 };

static const struct name *name_within_limit(struct importer *im, struct bytes text)
{
    if (text.len > LIMIT_NAME_BYTES)
        error_set(&im->graph->warning, "a name is longer than the limit of 64 KiB, and has been cut");
    return name_cached(&im->names, bytes_at(text.data, MIN(text.len, LIMIT_NAME_BYTES)));
}

const struct name *onnx_name(struct importer *im, ProtobufCBinaryData text)
{
    return name_within_limit(im, message_bytes(text));
}

const struct name *onnx_attr_key(struct importer *im, ProtobufCBinaryData text)
{
    return name_within_limit(im, bytes_of(onnx_name(im, text)->text));
}

static bool is_own_domain(ProtobufCBinaryData domain)
{
    return !domain.len || bytes_is(message_bytes(domain), "ai.onnx");
}

const struct name *onnx_op_name(struct importer *im, ProtobufCBinaryData domain, ProtobufCBinaryData op,
                                ProtobufCBinaryData overload)
{
    struct buffer text = {0};
    if (!is_own_domain(domain)) {
        buffer_add(&text, message_bytes(domain));
        buffer_puts(&text, "::");
    }
    buffer_add(&text, message_bytes(op));
    buffer_repeat(&text, ".", overload.len > 0);
    buffer_add(&text, message_bytes(overload));
    const struct name *const name = name_within_limit(im, buffer_bytes(&text));
    buffer_free(&text);
    return name;
}

uint32_t onnx_version_of(Pb__OnnxOpSet *const *sets, size_t count, uint32_t otherwise)
{
    for (size_t i = 0; i < count; i++)
        if (is_own_domain(sets[i]->domain))
            return (uint32_t)CLAMP(sets[i]->version, 0, INT32_MAX);
    return otherwise;
}

static enum attr_kind take_single(struct importer *im, const Pb__OnnxAttr *m, union attr_item *item)
{
    switch (m->single_case) {
    case PB__ONNX_ATTR__SINGLE_REAL:
        item->real = m->real;
        return ATTR_FLOAT;
    case PB__ONNX_ATTR__SINGLE_INTEGER:
        item->integer = m->integer;
        return ATTR_INT;
    case PB__ONNX_ATTR__SINGLE_TEXT:
        item->text = arena_copy(&im->graph->arena, message_bytes(m->text));
        return ATTR_STRING;
    case PB__ONNX_ATTR__SINGLE_TENSOR:
        item->tensor = onnx_tensor(im, m->tensor);
        return ATTR_TENSOR;
    case PB__ONNX_ATTR__SINGLE_SPARSE:
        item->tensor = onnx_sparse_tensor(im, m->sparse);
        return ATTR_TENSOR;
    case PB__ONNX_ATTR__SINGLE_TYPE:
        item->type = onnx_value_type(m->type).dtype;
        return item->type ? ATTR_TYPE : ATTR_NONE;
    case PB__ONNX_ATTR__SINGLE_GRAPH:
        return ATTR_FUNCTION;
    default: /* a writer may leave out a zero or an empty text */
        if (m->kind == KIND_STRING)
            item->text = bytes_of("");
        return m->kind == KIND_FLOAT    ? ATTR_FLOAT
               : m->kind == KIND_INT    ? ATTR_INT
               : m->kind == KIND_STRING ? ATTR_STRING
                                        : ATTR_NONE;
    }
}

struct attr onnx_attr(struct importer *im, const Pb__OnnxAttr *m, union attr_item **items)
{
    const size_t lengths[] = {[ATTR_FLOAT] = m->n_reals,
                              [ATTR_INT] = m->n_integers,
                              [ATTR_STRING] = m->n_texts,
                              [ATTR_TENSOR] = m->n_tensors,
                              [ATTR_FUNCTION] = m->n_graphs};
    struct attr attr = {onnx_attr_key(im, m->name), .is_list = m->kind >= FIRST_LIST_KIND && m->kind <= LAST_LIST_KIND};
    for (size_t kind = 0; kind < COUNT_OF(lengths) && !m->single_case; kind++)
        if (lengths[kind])
            attr = (struct attr){attr.key, NULL, (uint32_t)lengths[kind], .kind = (uint8_t)kind, .is_list = true};
    union attr_item *const item = ARENA_NEW(&im->graph->arena, union attr_item, MAX(attr.count, 1));
    attr.items = *items = item;
    if (!attr.is_list || m->single_case) {
        const enum attr_kind kind = take_single(im, m, item);
        return (struct attr){attr.key, item, kind != ATTR_NONE, .kind = (uint8_t)kind};
    }
    for (size_t i = 0; i < attr.count; i++) {
        if (attr.kind == ATTR_FLOAT)
            item[i].real = m->reals[i];
        else if (attr.kind == ATTR_INT)
            item[i].integer = m->integers[i];
        else if (attr.kind == ATTR_STRING)
            item[i].text = arena_copy(&im->graph->arena, message_bytes(m->texts[i]));
        else if (attr.kind == ATTR_TENSOR)
            item[i].tensor = onnx_tensor(im, m->tensors[i]);
    }
    return attr;
}

static const struct tensor *tensor_of_items(const struct attr *attr, struct arena *arena)
{
    const bool is_text = bytes_starts(name_bytes(attr->key), "value_string");
    const enum dtype dtype = is_text                                            ? DTYPE_STRING
                             : bytes_starts(name_bytes(attr->key), "value_int") ? DTYPE_INT64
                                                                                : DTYPE_FLOAT32;
    const enum attr_kind kind = is_text ? ATTR_STRING : dtype == DTYPE_INT64 ? ATTR_INT : ATTR_FLOAT;
    if (attr->kind != kind && (attr->kind != ATTR_NONE || !attr->is_list))
        return NULL;
    const size_t size = is_text ? sizeof(struct bytes) : dtype_info(dtype)->size;
    void *const elements = arena_calloc(arena, attr->count, size);
    int64_t *const length = ARENA_NEW(arena, int64_t, 1);
    struct tensor *const t = ARENA_NEW(arena, struct tensor, 1);
    for (size_t i = 0; i < attr->count; i++)
        memcpy((uint8_t *)elements + i * size, &attr->items[i], size);
    *length = attr->count;
    *t = (struct tensor){dtype,       {length, attr->is_list, true}, attr->count,
                         attr->count, is_text ? NULL : elements,     is_text ? elements : NULL};
    return t;
}

static bool names_type(const struct name *op, const struct attr *attr)
{
    static const char *const keys[] = {"to", "dtype", "output_dtype", "output_datatype", "stash_type"};
    return attr->kind == ATTR_INT && !attr->is_list && BYTES_IS_AMONG(name_bytes(attr->key), keys) &&
           !strchr(op->text, ':') && onnx_dtype(attr->items->integer);
}

void onnx_attr_settle(struct importer *im, const struct name *op, struct attr *attr)
{
    struct arena *const arena = &im->graph->arena;
    const bool is_value = name_is(op, "Constant") && strstr(attr->key->text, "value");
    if (!is_value && !names_type(op, attr))
        return;
    union attr_item *const item = ARENA_NEW(arena, union attr_item, 1);
    if (!is_value) {
        item->type = onnx_dtype(attr->items->integer);
        *attr = (struct attr){attr->key, item, 1, .kind = ATTR_TYPE};
        return;
    }
    im->copied_bytes += im->call_depth ? attr->count * sizeof *item : 0;
    item->tensor = attr->kind == ATTR_TENSOR ? attr->items->tensor : tensor_of_items(attr, arena);
    if (item->tensor)
        *attr = (struct attr){name_of("value"), item, 1, .kind = ATTR_TENSOR};
}
