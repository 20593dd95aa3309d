#include "graph/compare/attributes.h"

#include "graph/compare/drift.h"

enum { HASHED_ITEMS = 16, HASHED_BYTES = 64 };

bool attr_is_compared(const struct attr *attr)
{
    /* Names and numbers that a writer makes up, and its own notes on a call. */
    static const char *const generated[] = {"name",      "shared_name", "debug_name", "frame_name", "tensor_array_name",
                                            "container", "token",       "seed2",      "metadata",   "config_proto",
                                            "table_id"};
    for (size_t i = 0; i < COUNT_OF(generated); i++)
        if (attr->key->text[0] == generated[i][0] && name_is(attr->key, generated[i]))
            return false;
    return attr->key->text[0] != '_';
}

static bool tensors_equal(const struct tensor *a, const struct tensor *b)
{
    struct drift drift;
    struct error err;
    if (a->dtype != b->dtype || a->count != b->count || !shape_equal(a->shape, b->shape))
        return false;
    return !tensor_is_at_hand(a) || !tensor_is_at_hand(b) ||
           !drift_measure(&drift, (struct tensor[]){*a, *b}, NULL, &err) || !drift.changed;
}

/* Hashes the whole item, except that only the start of a text and the type of a tensor are used. */
static uint64_t item_hash(enum attr_kind kind, const union attr_item *item)
{
    switch (kind) {
    case ATTR_STRING:
    case ATTR_VERBATIM:
        return hash_bytes(bytes_at(item->text.data, MIN(item->text.len, HASHED_BYTES)));
    case ATTR_INT:
    case ATTR_BOOL:
        return (uint64_t)item->integer;
    case ATTR_FLOAT:
        return load_u32(&item->real);
    case ATTR_TYPE:
        return item->type;
    case ATTR_SHAPE:
        return hash_shape(item->shape);
    case ATTR_TENSOR:
        return hash_mix(item->tensor->dtype, hash_shape(item->tensor->shape));
    default:
        return 0;
    }
}

static bool items_equal(enum attr_kind kind, const union attr_item *a, const union attr_item *b)
{
    if (kind == ATTR_STRING || kind == ATTR_VERBATIM)
        return bytes_equal(a->text, b->text);
    return kind == ATTR_TENSOR ? tensors_equal(a->tensor, b->tensor) : item_hash(kind, a) == item_hash(kind, b);
}

bool attr_equal(const struct attr *a, const struct attr *b)
{
    bool equal = a->count == b->count && (!a->count || (a->kind == b->kind && a->is_list == b->is_list));
    for (size_t i = 0; equal && i < a->count; i++)
        equal = items_equal((enum attr_kind)a->kind, &a->items[i], &b->items[i]);
    return equal;
}

uint64_t attr_hash(const struct attr *attr)
{
    uint64_t hash = attr->count;
    for (size_t i = 0; i < MIN(attr->count, HASHED_ITEMS); i++)
        hash = hash_mix(hash, item_hash((enum attr_kind)attr->kind, &attr->items[i]));
    return hash;
}

uint64_t attributes_hash(const struct node *n)
{
    uint64_t hash = 0;
    for (size_t i = 0; n->def && i < MIN(n->def->attrs.len, HASHED_ITEMS); i++) {
        const struct attr *const attr = &n->def->attrs.at[i];
        if (!attr_is_compared(attr))
            continue;
        const struct attr *const usual = n->signature ? attr_find(n->signature->defaults, attr->key->text) : NULL;
        if (!usual || attr_hash(usual) != attr_hash(attr))
            hash += hash_mix(hash_bytes(name_bytes(attr->key)), attr_hash(attr));
    }
    return hash;
}
