#include "load/remote/entry_bytes.h"

#include "base/limits.h"
#include "load/remote/coder.h"

/* Arrays are copied into the arena, which aligns them. */
static const void *code_array(struct coder *c, struct arena *arena, const void *items, size_t count, size_t size)
{
    const struct bytes bytes = code_bytes(c, bytes_at(items, c->out ? count * size : 0));
    code_require(c, bytes.len % size == 0 && bytes.len / size == count, "an array has the wrong length");
    if (c->out || c->fault || !count)
        return items;
    return memcpy(arena_alloc(arena, bytes.len), bytes.data, bytes.len);
}

static struct shape code_shape(struct coder *c, struct arena *arena, struct shape s)
{
    s.has_rank = code_bool(c, s.has_rank);
    s.rank = code_below(c, s.rank, s.has_rank ? LIMIT_RANK + 1 : 1);
    s.sizes = code_array(c, arena, s.sizes, s.rank, sizeof *s.sizes);
    for (size_t i = 0; !c->fault && i < s.rank; i++)
        code_require(c, s.sizes[i] >= -1, "a size is negative");
    return c->fault ? (struct shape){0} : s;
}

static const struct bytes *code_strings(struct coder *c, struct arena *arena, const struct tensor *t)
{
    code_require(c, t->stored <= c->in.len, "it is cut short");
    struct bytes *const read = c->out || c->fault ? NULL : ARENA_NEW(arena, struct bytes, t->stored);
    for (uint64_t i = 0; !c->fault && i < t->stored; i++) {
        const struct bytes string = code_bytes(c, tensor_string(t, i));
        if (read)
            read[i] = string;
    }
    return read ? read : t->strings;
}

static struct tensor code_tensor(struct coder *c, struct arena *arena, struct tensor t)
{
    t.dtype = dtype_base(dtype_from_number(code_int(c, t.dtype)));
    t.shape = code_shape(c, arena, t.shape);
    const bool has_count = shape_count(t.shape, &t.count);
    t.count = has_count ? t.count : 0;
    if (code_bool(c, t.fault != NULL)) {
        const struct bytes fault = code_bytes(c, bytes_of(t.fault ? t.fault : ""));
        t.fault = name_intern(bytes_at(fault.data, MIN(fault.len, sizeof(struct error))))->text;
        return t;
    }
    t.stored = code_uint(c, t.stored);
    code_require(c, has_count && t.stored <= t.count && dtype_info(t.dtype)->class != CLASS_OPAQUE,
                 "a tensor does not fit its shape or type");
    if (t.dtype == DTYPE_STRING)
        t.strings = code_strings(c, arena, &t);
    else if (!c->fault)
        t.data = code_array(c, arena, t.data, t.stored, dtype_info(t.dtype)->size);
    return t;
}

static struct stored_histogram code_histogram(struct coder *c, struct arena *arena, struct stored_histogram h)
{
    h.min = code_real(c, h.min);
    h.max = code_real(c, h.max);
    h.count = code_real(c, h.count);
    h.sum = code_real(c, h.sum);
    h.len = code_uint(c, h.len);
    h.limits = code_array(c, arena, h.limits, h.len, sizeof *h.limits);
    h.buckets = code_array(c, arena, h.buckets, h.len, sizeof *h.buckets);
    return h;
}

static struct logged_value code_value(struct coder *c, struct arena *arena, struct logged_value v)
{
    v.tag = code_bytes(c, v.tag);
    v.plugin = code_bytes(c, v.plugin);
    v.plugin_content = code_bytes(c, v.plugin_content);
    CODE_ENUM(c, v.form, FORM_CONSOLE + 1);
    v.encoded = code_bytes(c, v.encoded);
    v.width = (int32_t)code_int(c, v.width);
    v.height = (int32_t)code_int(c, v.height);
    if (v.form == FORM_SIMPLE)
        v.simple = (float)code_real(c, (double)v.simple);
    else if (v.form == FORM_TENSOR)
        v.tensor = code_tensor(c, arena, v.tensor);
    else if (v.form == FORM_HISTOGRAM)
        v.histogram = code_histogram(c, arena, v.histogram);
    return v;
}

/* An entry is whether it could be read, and then its bytes or those of the error. */
static void put(struct buffer *out, bool is_read, struct bytes content)
{
    struct coder c = {.out = out};
    code_bool(&c, is_read);
    code_bytes(&c, content);
}

static bool take(struct bytes *in, struct bytes *content)
{
    struct coder c = {.in = *in};
    const bool is_read = code_bool(&c, false);
    *content = code_bytes(&c, bytes_of(""));
    *content = c.fault ? bytes_of("the reply is cut short") : *content;
    *in = c.in;
    return is_read && !c.fault;
}

void entry_write(struct buffer *out, const struct logged_value *value)
{
    struct buffer content = {0};
    code_value(&(struct coder){.out = &content}, NULL, *value);
    if (content.len > LIMIT_PACKET_BYTES / 2)
        put(out, false, bytes_of("it is larger than 512 MiB, the limit for an entry from another host"));
    else
        put(out, true, buffer_bytes(&content));
    buffer_free(&content);
}

void entry_write_failure(struct buffer *out, const struct error *err)
{
    put(out, false, bytes_of(err->text));
}

bool entry_read(struct bytes *in, struct arena *arena, struct logged_value *out, struct error *err)
{
    struct bytes content;
    if (!take(in, &content))
        return FAIL(err, "%.*s", (int)MIN(content.len, sizeof err->text), content.data);
    struct coder c = {.in = arena_copy(arena, content)};
    *out = code_value(&c, arena, (struct logged_value){0});
    return !c.fault || FAIL(err, "the reply is malformed: %s", c.fault);
}

void entry_skip(struct bytes *in)
{
    take(in, &(struct bytes){0});
}
