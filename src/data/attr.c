#include "data/attr.h"

#include "base/vec.h"

static int compare_attrs(const void *a, const void *b)
{
    const struct attr *const x = a;
    const struct attr *const y = b;
    return strcmp(x->key->text, y->key->text);
}

struct attrs attrs_sort(struct attr *attrs, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        attrs[i].position = (uint16_t)MIN(i, UINT16_MAX);
    if (count > 1)
        qsort(attrs, count, sizeof *attrs, compare_attrs);
    for (size_t i = 0; i < count; i++) {
        /* As attr_find compares them, which is only up to a NUL. */
        const bool repeats = kept && compare_attrs(&attrs[kept - 1], &attrs[i]) == 0;
        if (!repeats)
            attrs[kept++] = attrs[i];
        else if (attrs[i].position > attrs[kept - 1].position)
            attrs[kept - 1] = attrs[i];
    }
    return (struct attrs){attrs, kept};
}

const struct attr *attr_find(struct attrs attrs, const char *key)
{
    for (size_t lo = 0, hi = attrs.len; lo < hi;) {
        const size_t middle = lo + (hi - lo) / 2;
        const int order = strcmp(attrs.at[middle].key->text, key);
        if (order == 0)
            return &attrs.at[middle];
        if (order < 0)
            lo = middle + 1;
        else
            hi = middle;
    }
    return NULL;
}

const union attr_item *attr_item(struct attrs attrs, const char *key, enum attr_kind kind, size_t index)
{
    const struct attr *const attr = attr_find(attrs, key);
    return attr && attr->kind == kind && index < attr->count ? &attr->items[index] : NULL;
}
