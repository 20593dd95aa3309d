#include "load/remote/coder.h"

#include "base/limits.h"
#include "format/proto/wire.h"

#include <math.h>

#define LATEST_TIME 1e12

void name_table_free(struct name_table *t)
{
    map_free_values(&t->numbers);
    VEC_FREE(&t->names);
}

void code_require(struct coder *c, bool holds, const char *fault)
{
    if (holds || c->fault || c->out)
        return;
    c->fault = fault;
    c->in.len = 0;
}

uint64_t code_uint(struct coder *c, uint64_t value)
{
    if (c->out) {
        wire_put_varint(c->out, value);
        return value;
    }
    uint64_t read = 0;
    code_require(c, wire_varint(&c->in, &read), "it is cut short");
    return read;
}

uint32_t code_below(struct coder *c, uint32_t value, uint32_t bound)
{
    const uint64_t coded = code_uint(c, value);
    code_require(c, coded < bound, "a field is out of range");
    return c->fault ? 0 : (uint32_t)coded;
}

bool code_bool(struct coder *c, bool value)
{
    return code_below(c, value, 2);
}

int64_t code_int(struct coder *c, int64_t value)
{
    return (int64_t)code_uint(c, (uint64_t)value);
}

int32_t code_pid(struct coder *c, int32_t pid)
{
    return (int32_t)code_below(c, (uint32_t)pid, (uint32_t)INT32_MAX + 1);
}

double code_real(struct coder *c, double value)
{
    const uint64_t bits = code_uint(c, load_u64(&value));
    return load_f64(&bits);
}

double code_time(struct coder *c, double value)
{
    const double time = code_real(c, value);
    return c->out || fabs(time) < LATEST_TIME ? time : 0;
}

struct bytes code_bytes(struct coder *c, struct bytes value)
{
    const uint64_t len = code_uint(c, value.len);
    if (c->out) {
        buffer_add(c->out, value);
        return value;
    }
    code_require(c, len <= c->in.len && len <= UINT32_MAX, "it is cut short");
    const struct bytes read = bytes_at(c->in.data, c->fault ? 0 : len);
    c->in = bytes_from(c->in, read.len);
    return read;
}

/* Names are numbered from 1, and 0 comes before a new one. */
static const struct name *write_name(struct coder *c, const struct name *name)
{
    uint64_t *number = map_get(&c->table->numbers, map_key(name));
    if (code_uint(c, number ? *number : 0))
        return name;
    code_bytes(c, name_bytes(name));
    number = xmalloc(sizeof *number);
    *number = c->table->numbers.len + 1;
    map_put(&c->table->numbers, map_key(name), number);
    return name;
}

static const struct name *read_name(struct coder *c)
{
    name_list *const names = &c->table->names;
    const uint64_t number = code_uint(c, 0);
    code_require(c, number <= names->len, "it refers to a name that was not sent");
    if (number && number <= names->len)
        return names->at[number - 1];
    VEC_PUSH(names, name_intern(code_bytes(c, bytes_of(""))));
    return VEC_LAST(names);
}

const struct name *code_name(struct coder *c, const struct name *name)
{
    return c->out ? write_name(c, name ? name : name_of("")) : read_name(c);
}

const struct name *code_optional_name(struct coder *c, const struct name *name)
{
    return code_bool(c, name != NULL) ? code_name(c, name) : NULL;
}

const struct name *code_path(struct coder *c, const struct name *path)
{
    path = code_name(c, path);
    code_require(c, path->len <= LIMIT_REMOTE_PATH_BYTES, "a path is longer than the limit of 8 KiB");
    return path;
}
