#include "support/flatbuffers.h"

#include "base/alloc.h"

enum { FIELDS = 14, FIELD_BYTES = 8, LAYOUT_BYTES = 4 + 2 * FIELDS, TABLE_BYTES = 4 + FIELDS * FIELD_BYTES };

struct writer {
    struct buffer out;
    const char *next;
};

static char peek(struct writer *w)
{
    w->next += strspn(w->next, " \n");
    if (!*w->next)
        abort();
    return *w->next;
}

static size_t reserve(struct writer *w, size_t len)
{
    if (len)
        memset(buffer_extend(&w->out, len), 0, len);
    return w->out.len - len;
}

static void store(struct writer *w, size_t at, uint64_t value, size_t size)
{
    memcpy(w->out.at + at, &value, size);
}

static size_t size_of(char kind)
{
    return kind == 'b' ? 1 : kind == 'l' ? 8 : 4;
}

static void put_value(struct writer *w, size_t at);

static size_t put_table(struct writer *w)
{
    const size_t layout = reserve(w, LAYOUT_BYTES);
    const size_t table = reserve(w, TABLE_BYTES);
    store(w, layout, LAYOUT_BYTES | TABLE_BYTES << 16, 4);
    store(w, table, LAYOUT_BYTES, 4);
    while (peek(w) != '}') {
        char *end;
        const size_t field = strtoul(w->next, &end, 10);
        if (*end != '=' || field >= FIELDS)
            abort();
        w->next = end + 1;
        store(w, layout + 4 + 2 * field, 4 + field * FIELD_BYTES, 2);
        put_value(w, table + 4 + field * FIELD_BYTES);
    }
    return table;
}

static size_t count_tables(const char *text)
{
    size_t count = 0;
    for (int depth = 0; *text && (depth || *text != ']'); text++) {
        count += !depth && *text == '{';
        depth += (*text == '{') - (*text == '}');
    }
    return count;
}

static size_t put_vector(struct writer *w, char closer)
{
    const size_t tables = closer == ']' ? count_tables(w->next) : 0;
    const size_t start = reserve(w, 4 + 4 * tables);
    size_t count = 0;
    for (; peek(w) != closer; count++)
        put_value(w, tables ? start + 4 + 4 * count : reserve(w, size_of(*w->next)));
    store(w, start, closer == ']' ? count : w->out.len - start - 4, 4);
    return start;
}

static size_t put_string(struct writer *w)
{
    const size_t len = strcspn(w->next, "\"");
    const size_t start = reserve(w, 4 + len + 1);
    store(w, start, len, 4);
    memcpy(w->out.at + start + 4, w->next, len);
    w->next += len;
    return start;
}

/* Stores a number at that place, or else the offset of something that it appends. */
static void put_value(struct writer *w, size_t at)
{
    const char kind = peek(w);
    char *end;
    w->next++;
    if (strchr("{[<\"", kind)) {
        const size_t target = kind == '{'   ? put_table(w)
                              : kind == '"' ? put_string(w)
                                            : put_vector(w, kind == '[' ? ']' : '>');
        store(w, at, target - at, 4);
        w->next++;
        return;
    }
    const float real = kind == 'f' ? strtof(w->next, &end) : 0;
    store(w, at, kind == 'f' ? load_u32(&real) : (uint64_t)strtoll(w->next, &end, 0), size_of(kind));
    w->next = end;
}

struct buffer flatbuffer_from(const char *text)
{
    struct writer w = {.next = text};
    reserve(&w, 4);
    buffer_puts(&w.out, "TFL3");
    put_value(&w, 0);
    return w.out;
}
