#include "format/gguf/gguf.h"

#include "base/limits.h"
#include "format/gguf/blocks.h"

#include <inttypes.h>

enum { VALUE_UINT32 = 4, VALUE_STRING = 8, VALUE_ARRAY = 9, USUAL_ALIGNMENT = 32, LENGTH_BYTES = 8 };

static const char *const value_types[] = {"uint8", "int8",   "uint16", "int16",  "uint32", "int32",  "float32",
                                          "bool",  "string", "",       "uint64", "int64",  "float64"};

/* Once it has a fault, it reads only zeros. */
struct header {
    struct source *source;
    uint64_t at;
    const char *fault;
    uint64_t alignment;
};

static void fail(struct header *h, const char *fault)
{
    h->fault = h->fault ? h->fault : fault;
}

static void skip(struct header *h, uint64_t len)
{
    if (len > h->source->size - h->at)
        fail(h, "cut short or still being written: it ends within its header");
    else if (h->at + len > LIMIT_WEIGHTS_HEADER_BYTES)
        fail(h, "its header is past the limit of 100 MiB");
    h->at += h->fault ? 0 : len;
}

static struct bytes take(struct header *h, uint64_t len)
{
    skip(h, len);
    const struct bytes bytes = h->fault ? bytes_of("") : source_read(h->source, h->at - len, len);
    if (bytes.len < len)
        fail(h, "its header cannot be read");
    return bytes;
}

static uint64_t take_number(struct header *h, size_t size)
{
    uint64_t number = 0;
    const struct bytes bytes = take(h, size);
    memcpy(&number, bytes.data, bytes.len);
    return number;
}

static struct bytes take_string(struct header *h, struct arena *arena)
{
    return arena_copy(arena, take(h, take_number(h, LENGTH_BYTES)));
}

/* A vocabulary has hundreds of thousands, so they are read only on demand. */
static bool decode_strings(const struct raw_tensor *raw, struct source *source, struct arena *arena, struct tensor *t,
                           struct error *err)
{
    struct header h = {source, raw->place.offset};
    struct bytes *const strings = ARENA_NEW(arena, struct bytes, t->count);
    for (uint64_t i = 0; i < t->count && !h.fault; i++)
        strings[i] = take_string(&h, arena);
    t->strings = strings;
    return !h.fault || FAIL(err, "%s", h.fault);
}

static enum dtype value_dtype(uint64_t type)
{
    return type < COUNT_OF(value_types) ? dtype_from_name(value_types[type]) : DTYPE_UNKNOWN;
}

static void skip_values(struct header *h, uint64_t type, uint64_t count, int depth)
{
    const size_t size = dtype_info(value_dtype(type))->size;
    if (size)
        skip(h, MIN(count, UINT32_MAX) * size);
    else if (type != VALUE_STRING && type != VALUE_ARRAY)
        fail(h, "its metadata has a value of an unknown type");
    else if (depth > LIMIT_NESTING)
        fail(h, "its metadata is past the limit of 100 levels of nesting");
    for (; !size && count && !h->fault; count--) {
        const uint64_t inner = type == VALUE_ARRAY ? take_number(h, sizeof(uint32_t)) : 0;
        const uint64_t len = take_number(h, LENGTH_BYTES);
        if (type == VALUE_STRING)
            skip(h, MIN(len, UINT32_MAX));
        else
            skip_values(h, inner, len, depth + 1);
    }
}

static void add_value(struct weights *w, struct header *h, const char *path)
{
    struct weights_entry e = {take_string(h, &w->arena), .role = AS_PLAIN_VALUE, .is_minor = true};
    uint64_t type = take_number(h, sizeof(uint32_t));
    const bool is_list = type == VALUE_ARRAY;
    type = is_list ? take_number(h, sizeof(uint32_t)) : type;
    int64_t *const count = ARENA_NEW(&w->arena, int64_t, 1);
    *count = is_list ? (int64_t)take_number(h, LENGTH_BYTES) : 1;
    const uint64_t start = h->at;
    if (!is_list && type == VALUE_UINT32 && bytes_is(e.key, "general.alignment"))
        h->alignment = take_number(h, sizeof(uint32_t));
    else
        skip_values(h, type, (uint64_t)*count, 0);
    e.name = e.key;
    e.dtype = value_dtype(type);
    e.shape = (struct shape){count, is_list, true};
    e.bytes = h->at - start;
    /* Each file of a split model says which one it is. */
    if (!h->fault && !bytes_starts(e.key, "split."))
        raw_tensor_add(
            w, e, (struct raw_tensor){path, {start, e.bytes}, .decode = type == VALUE_STRING ? decode_strings : NULL});
}

struct listed_tensor {
    struct weights_entry entry;
    const struct gguf_type *type;
    uint64_t offset;
};

static struct listed_tensor take_tensor(struct header *h, struct arena *arena)
{
    struct listed_tensor t = {{take_string(h, arena)}};
    const uint64_t rank = take_number(h, sizeof(uint32_t));
    if (rank > LIMIT_INFERRED_RANK) {
        fail(h, "a tensor is past the limit of 16 axes");
        return t;
    }
    /* The file gives the fastest axis first. */
    int64_t *const sizes = ARENA_NEW(arena, int64_t, rank);
    for (uint64_t i = rank; i-- > 0;) {
        const uint64_t size = take_number(h, sizeof(uint64_t));
        sizes[i] = size > INT64_MAX ? -1 : (int64_t)size;
    }
    t.type = gguf_type_numbered((uint32_t)take_number(h, sizeof(uint32_t)));
    t.offset = take_number(h, sizeof(uint64_t));
    t.entry.name = t.entry.key;
    t.entry.dtype = t.type ? dtype_from_name(t.type->name) : DTYPE_UNKNOWN;
    t.entry.shape = (struct shape){sizes, (uint32_t)rank, true};
    return t;
}

/* Returns where the tensor ends in the file. */
static uint64_t add_tensor(struct weights *w, struct listed_tensor t, const char *path, uint64_t start)
{
    struct raw_tensor raw = {path, {start + MIN(t.offset, INT64_MAX / 2)}};
    uint64_t count;
    if (t.type && shape_count(t.entry.shape, &count) && count <= INT64_MAX / LARGEST_ELEMENT) {
        raw.place.len = t.entry.bytes = count / t.type->coding.elements * t.type->coding.bytes;
        raw.blocks = t.type->coding.decode ? &t.type->coding : NULL;
    }
    raw_tensor_add(w, t.entry, raw);
    return raw.place.offset + raw.place.len;
}

static bool add(struct weights *w, struct source *source, const char *path, struct error *err)
{
    struct header h = {source, .alignment = USUAL_ALIGNMENT};
    if (!bytes_is(take(&h, strlen("GGUF")), "GGUF"))
        fail(&h, "not a GGUF file");
    const uint64_t version = take_number(&h, sizeof(uint32_t));
    if (!h.fault && version != 2 && version != 3)
        return version > UINT16_MAX ? FAIL(err, "a big-endian GGUF file, which is not read")
                                    : FAIL(err, "GGUF version %" PRIu64 " is not read; 2 and 3 are", version);
    const uint64_t tensor_count = take_number(&h, sizeof(uint64_t));
    const uint64_t value_count = take_number(&h, sizeof(uint64_t));
    if (MAX(tensor_count, value_count) > LIMIT_GGUF_ENTRIES)
        fail(&h, "it is past the limit of 262,144 tensors or values of metadata");
    for (uint64_t i = 0; i < value_count && !h.fault; i++)
        add_value(w, &h, path);
    VEC(struct listed_tensor) tensors = {0};
    while (tensors.len < tensor_count && !h.fault)
        VEC_PUSH(&tensors, take_tensor(&h, &w->arena));
    if (!h.alignment)
        fail(&h, "its general.alignment is 0");
    uint64_t end = 0;
    for (size_t i = 0; !h.fault && i < tensors.len; i++) {
        const uint64_t reach = add_tensor(w, tensors.at[i], path, (h.at + h.alignment - 1) / h.alignment * h.alignment);
        end = MAX(end, reach);
    }
    VEC_FREE(&tensors);
    raw_check_end(source, end, err);
    return !h.fault || FAIL(err, "%s", h.fault);
}

enum match gguf_match(struct file_head *head)
{
    const struct bytes start = source_read(head->source, 0, 8);
    return bytes_starts(start, "GGUF") && memchr(start.data, 0, start.len) ? MATCH_BINARY : MATCH_NONE;
}

const struct weights_format gguf_format = RAW_WEIGHTS_FORMAT(add);
