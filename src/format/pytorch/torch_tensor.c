#include "format/pytorch/torch_tensor.h"

#include "base/limits.h"
#include "base/name.h"
#include "format/raw/strided.h"

enum { MOST_WRAPPERS = 8 };

static const struct {
    const char *class, *dtype;
} storage_types[] = {
    {"FloatStorage", "float32"},
    {"DoubleStorage", "float64"},
    {"HalfStorage", "float16"},
    {"BFloat16Storage", "bfloat16"},
    {"LongStorage", "int64"},
    {"IntStorage", "int32"},
    {"ShortStorage", "int16"},
    {"CharStorage", "int8"},
    {"ByteStorage", "uint8"},
    {"BoolStorage", "bool"},
    {"ComplexFloatStorage", "complex64"},
    {"ComplexDoubleStorage", "complex128"},
    {"QInt8Storage", "qint8"},
    {"QUInt8Storage", "quint8"},
    {"QInt32Storage", "qint32"},
    {"UntypedStorage", "uint8"},
};

/* All take a storage, an offset, sizes and strides first. The places of other arguments are 0 if there are none. */
static const struct rebuilder {
    const char *name;
    uint8_t dtype_at, flags_at;
} rebuilders[] = {
    {"torch._utils._rebuild_tensor"},
    {"torch._utils._rebuild_tensor_v2", 0, 6},
    {"torch._utils._rebuild_tensor_v3", 6, 7},
    {"torch._utils._rebuild_qtensor"},
};

/* These take the tensor first. */
static const char *const wrappers[] = {
    "torch._utils._rebuild_parameter",
    "torch._utils._rebuild_parameter_with_state",
    "torch._utils._rebuild_device_tensor_from_cpu_tensor",
    "torch.nn.parameter.Parameter",
};

static const char *last_word(const struct pickled *global)
{
    const char *const text = (const char *)pickled_text(global).data;
    const char *const dot = pickled_is(global, PICKLED_GLOBAL) ? strrchr(text, '.') : NULL;
    return dot ? dot + 1 : "";
}

/* ('storage', class, key, device, elements), and in an old file also None or (key, offset, elements) of a view. */
bool torch_storage_read(const struct pickled *persistent, struct torch_storage *out)
{
    const struct pickled *const id = pickled_is(persistent, PICKLED_PERSISTENT) ? persistent->args : NULL;
    const int64_t count = pickled_size(pickled_item(id, 4));
    *out = (struct torch_storage){pickled_text(pickled_item(id, 2)),
                                  .view_offset = (uint64_t)MAX(pickled_size(pickled_item(pickled_item(id, 5), 1)), 0)};
    if (!bytes_is(pickled_text(pickled_item(id, 0)), "storage") || count < 0 || out->key.len > LONGEST_STORAGE_KEY)
        return false;
    for (size_t i = 0; i < COUNT_OF(storage_types); i++)
        if (strcmp(last_word(pickled_item(id, 1)), storage_types[i].class) == 0)
            out->dtype = dtype_from_name(storage_types[i].dtype);
    return !__builtin_mul_overflow(count, dtype_info(out->dtype)->size, &out->bytes);
}

struct shape torch_shape_read(const struct pickled *v, struct arena *arena)
{
    if (bytes_is(pickled_class(v), "torch.Size"))
        v = pickled_item(v->args, 0);
    if (!pickled_is(v, PICKLED_SEQUENCE) || v->count > LIMIT_RANK)
        return (struct shape){0};
    int64_t *const sizes = ARENA_NEW(arena, int64_t, v->count);
    for (size_t i = 0; i < v->count; i++)
        sizes[i] = pickled_size(v->items[i]);
    return (struct shape){sizes, v->count, true};
}

static bool find_member(struct torch_storages *s, struct bytes key, struct arena *arena, struct raw_tensor *out)
{
    char *const name = xformat("%.*s%s", (int)s->folder.len, s->folder.data, key.data);
    const struct zip_member *const listed = zip_find(s->zip, bytes_of(name));
    free(name);
    if (!listed)
        return false;
    out->answers_for_storage = !map_get(&s->used, map_key(listed));
    if (out->answers_for_storage)
        map_put_const(&s->used, map_key(listed), zip_member_copy(listed, arena));
    out->member = map_get(&s->used, map_key(listed));
    out->place.len = listed->size;
    return true;
}

static bool find_storage(struct torch_storages *s, struct bytes key, struct arena *arena, struct raw_tensor *out)
{
    if (s->zip)
        return find_member(s, key, arena, out);
    const struct extent *const place = map_get(&s->places, map_key(name_find(key)));
    out->place = place ? *place : out->place;
    return place != NULL;
}

/* PyTorch counts pairs of 4-bit floats, where safetensors and we count the floats. */
static void count_halves(struct found_tensor *t, struct arena *arena)
{
    const struct shape pairs = t->entry.shape;
    if (!pairs.rank || pairs.sizes[pairs.rank - 1] > INT64_MAX / 2 || pairs.sizes[pairs.rank - 1] < 0 ||
        !strided_is_row_major(pairs, t->raw.strides)) {
        t->entry.fault = "a strided view of packed 4-bit floats cannot be shown";
        return;
    }
    int64_t *const sizes = memcpy(ARENA_NEW(arena, int64_t, pairs.rank), pairs.sizes, pairs.rank * sizeof *sizes);
    sizes[pairs.rank - 1] *= 2;
    t->entry.shape.sizes = sizes;
    t->raw.strides = NULL;
    t->raw.is_packed = true;
}

enum dtype torch_dtype_named(const struct pickled *global)
{
    const char *const name = last_word(global);
    const enum dtype type = strcmp(name, "float4_e2m1fn_x2") == 0 ? DTYPE_FLOAT4 : dtype_from_name(name);
    return dtype_info(type)->size ? type : DTYPE_UNKNOWN;
}

static void read_view(struct torch_storages *s, const struct rebuilder *how, const struct pickled *args,
                      struct arena *arena, struct found_tensor *out)
{
    struct weights_entry *const e = &out->entry;
    struct torch_storage storage;
    const bool has_storage = torch_storage_read(pickled_item(args, 0), &storage);
    const int64_t offset = pickled_size(pickled_item(args, 1));
    const struct shape strides = torch_shape_read(pickled_item(args, 3), arena);
    const struct pickled *const flags = how->flags_at ? pickled_item(args, how->flags_at) : NULL;
    e->dtype = how->dtype_at ? torch_dtype_named(pickled_item(args, how->dtype_at)) : storage.dtype;
    e->shape = torch_shape_read(pickled_item(args, 2), arena);
    if (offset < 0 || strides.rank != e->shape.rank ||
        __builtin_mul_overflow((uint64_t)offset + storage.view_offset, dtype_info(e->dtype)->size, &out->raw.offset)) {
        e->fault = "its offset or strides are malformed";
        return;
    }
    out->raw.strides = strides.sizes;
    if (e->dtype == DTYPE_FLOAT4)
        count_halves(out, arena);
    if (!has_storage || !find_storage(s, storage.key, arena, &out->raw))
        e->fault = "its storage is not in the file";
    else if (flags && flags->count)
        e->fault = "it was saved as a conjugated or negated view, which cannot be shown";
    else if (s->fault)
        e->fault = s->fault;
}

static bool is_wrapper(struct bytes function)
{
    return BYTES_IS_AMONG(function, wrappers);
}

bool torch_tensor_read(struct torch_storages *storages, const struct pickled *v, struct arena *arena,
                       struct found_tensor *out)
{
    struct bytes function = pickled_class(v);
    const struct pickled *args = function.len ? v->args : NULL;
    for (int i = 0; i < MOST_WRAPPERS; i++) {
        const struct pickled *const first = pickled_item(args, 0);
        /* A DTensor holds this rank's part in the second half of its state. */
        const struct pickled *const local = pickled_member(pickled_item(pickled_item(args, 3), 1), "_local_tensor");
        if (local) {
            function = pickled_class(local);
            args = function.len ? local->args : NULL;
        } else if (bytes_starts(function, "torch._tensor._rebuild_from_type")) { /* (function, subclass, args, state) */
            function = pickled_text(first);
            args = pickled_item(args, 2);
        } else if (is_wrapper(function)) {
            function = pickled_class(first);
            args = function.len ? first->args : NULL;
        }
    }
    *out = (struct found_tensor){.raw.path = storages->path};
    if (bytes_is(function, "torch._utils._rebuild_meta_tensor_no_storage")) {
        out->entry.dtype = torch_dtype_named(pickled_item(args, 0));
        out->entry.shape = torch_shape_read(pickled_item(args, 1), arena);
        out->entry.fault = "it was saved from the meta device, which has no values";
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(rebuilders); i++) {
        if (bytes_is(function, rebuilders[i].name)) {
            read_view(storages, &rebuilders[i], args, arena, out);
            return true;
        }
    }
    return false;
}
