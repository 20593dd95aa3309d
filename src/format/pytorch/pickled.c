#include "format/pytorch/pickled.h"

bool pickled_is(const struct pickled *v, enum pickled_kind kind)
{
    return v && v->kind == kind;
}

struct pickled *pickled_item(const struct pickled *sequence, size_t index)
{
    return pickled_is(sequence, PICKLED_SEQUENCE) && index < sequence->count ? sequence->items[index] : NULL;
}

struct pickled *pickled_member(const struct pickled *dict, const char *key)
{
    for (size_t i = 0; dict && dict->has_keys && i < dict->count; i += 2)
        if (bytes_is(pickled_text(dict->items[i]), key))
            return dict->items[i + 1];
    return NULL;
}

struct bytes pickled_text(const struct pickled *v)
{
    const bool has_text = pickled_is(v, PICKLED_TEXT) || pickled_is(v, PICKLED_BYTES) || pickled_is(v, PICKLED_GLOBAL);
    return has_text ? v->text : bytes_of("");
}

int64_t pickled_size(const struct pickled *v)
{
    return pickled_is(v, PICKLED_INT) && v->integer >= 0 ? v->integer : -1;
}

struct bytes pickled_class(const struct pickled *object)
{
    const struct pickled *class = pickled_is(object, PICKLED_OBJECT) ? object->callable : NULL;
    /* Before version 1.6, PyTorch saved a module's class with its source: ('module', class, file, source). */
    if (pickled_is(class, PICKLED_PERSISTENT))
        class = pickled_item(class->args, 1);
    return pickled_is(class, PICKLED_GLOBAL) ? class->text : bytes_of("");
}
