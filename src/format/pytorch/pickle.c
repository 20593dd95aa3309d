#include "format/pytorch/pickle.h"

#include "base/hash.h"
#include "base/limits.h"

#include <inttypes.h>

enum action {
    DO_UNKNOWN,
    DO_NOTHING,
    DO_STOP,
    DO_MARK,
    DO_POP,
    DO_DUP,
    DO_PUT,
    DO_MEMOIZE,
    DO_GET,
    DO_CONSTANT,
    DO_NUMBER,
    DO_LONG,
    DO_DECIMAL,
    DO_STRING,
    DO_GLOBAL,
    DO_STACK_GLOBAL,
    DO_COLLECT,
    DO_APPEND,
    DO_SET_ITEMS,
    DO_CALL,
    DO_INSTANCE,
    DO_BUILD,
    DO_PERSISTENT,
};

enum {
    TO_MARK = UINT8_MAX,
    LONGEST_LINE = 1024,
    LAST_PROTOCOL = 5,
    OP_PROTO = 0x80,
    OP_BININT = 'J',
    OP_EMPTY_TUPLE = ')',
    OP_NEWTRUE = 0x88
};

/* By opcode. The comments have the names that Python's pickletools gives. */
static const struct op {
    enum action action;
    uint8_t width; /* of the little-endian number that follows the opcode */
    uint8_t takes; /* items off the stack */
    enum pickled_kind makes;
} ops[256] = {
    [OP_PROTO] = {DO_NOTHING, 1},
    [0x95] = {DO_NOTHING, 8}, /* FRAME */
    [0x98] = {DO_NOTHING},    /* READONLY_BUFFER */
    ['.'] = {DO_STOP, 0, 1},
    ['('] = {DO_MARK},
    ['0'] = {DO_POP},
    ['1'] = {DO_NOTHING, 0, TO_MARK}, /* POP_MARK */
    ['2'] = {DO_DUP},
    ['q'] = {DO_PUT, 1},
    ['r'] = {DO_PUT, 4},
    [0x94] = {DO_MEMOIZE},
    ['h'] = {DO_GET, 1},
    ['j'] = {DO_GET, 4},
    ['N'] = {DO_CONSTANT},
    [0x82] = {DO_CONSTANT, 1}, /* EXT1, EXT2 and EXT4: a class by its registered number */
    [0x83] = {DO_CONSTANT, 2},
    [0x84] = {DO_CONSTANT, 4},
    [0x97] = {DO_CONSTANT}, /* NEXT_BUFFER: data that is not in the file */
    [OP_NEWTRUE] = {DO_CONSTANT, .makes = PICKLED_BOOL},
    [0x89] = {DO_CONSTANT, .makes = PICKLED_BOOL},
    ['K'] = {DO_NUMBER, 1, 0, PICKLED_INT},
    ['M'] = {DO_NUMBER, 2, 0, PICKLED_INT},
    [OP_BININT] = {DO_NUMBER, 4, 0, PICKLED_INT},
    ['G'] = {DO_NUMBER, 8, 0, PICKLED_FLOAT},
    [0x8A] = {DO_LONG, 1},
    [0x8B] = {DO_LONG, 4},
    ['I'] = {DO_DECIMAL},                     /* Python 2's integer past 32 bits */
    ['U'] = {DO_STRING, 1, 0, PICKLED_BYTES}, /* Python 2's str */
    ['T'] = {DO_STRING, 4, 0, PICKLED_BYTES},
    ['C'] = {DO_STRING, 1, 0, PICKLED_BYTES},
    ['B'] = {DO_STRING, 4, 0, PICKLED_BYTES},
    [0x8E] = {DO_STRING, 8, 0, PICKLED_BYTES},
    [0x96] = {DO_STRING, 8, 0, PICKLED_BYTES}, /* BYTEARRAY8 */
    [0x8C] = {DO_STRING, 1, 0, PICKLED_TEXT},
    ['X'] = {DO_STRING, 4, 0, PICKLED_TEXT},
    [0x8D] = {DO_STRING, 8, 0, PICKLED_TEXT},
    ['c'] = {DO_GLOBAL},
    [0x93] = {DO_STACK_GLOBAL, 0, 2},
    [OP_EMPTY_TUPLE] = {DO_COLLECT, 0, 0, PICKLED_SEQUENCE},
    [0x85] = {DO_COLLECT, 0, 1, PICKLED_SEQUENCE},
    [0x86] = {DO_COLLECT, 0, 2, PICKLED_SEQUENCE},
    [0x87] = {DO_COLLECT, 0, 3, PICKLED_SEQUENCE},
    ['t'] = {DO_COLLECT, 0, TO_MARK, PICKLED_SEQUENCE},
    [']'] = {DO_COLLECT, 0, 0, PICKLED_SEQUENCE},
    ['l'] = {DO_COLLECT, 0, TO_MARK, PICKLED_SEQUENCE},
    [0x8F] = {DO_COLLECT, 0, 0, PICKLED_SEQUENCE},       /* EMPTY_SET */
    [0x91] = {DO_COLLECT, 0, TO_MARK, PICKLED_SEQUENCE}, /* FROZENSET */
    ['}'] = {DO_COLLECT, 0, 0, PICKLED_DICT},
    ['d'] = {DO_COLLECT, 0, TO_MARK, PICKLED_DICT},
    ['a'] = {DO_APPEND, 0, 1},
    ['e'] = {DO_APPEND, 0, TO_MARK},
    [0x90] = {DO_APPEND, 0, TO_MARK}, /* ADDITEMS */
    ['s'] = {DO_SET_ITEMS, 0, 2},
    ['u'] = {DO_SET_ITEMS, 0, TO_MARK},
    ['R'] = {DO_CALL, 0, 2},  /* REDUCE */
    [0x81] = {DO_CALL, 0, 2}, /* NEWOBJ */
    [0x92] = {DO_CALL, 0, 3}, /* NEWOBJ_EX */
    ['o'] = {DO_INSTANCE, 0, TO_MARK},
    ['b'] = {DO_BUILD, 0, 1},
    ['Q'] = {DO_PERSISTENT, 0, 1},
};

struct machine {
    struct pickle *pickle;
    struct source *source;
    uint64_t at, end;
    VEC(struct pickled *) stack;
    VEC(size_t) marks;
    VEC(struct pickled *) memo; /* picklers number it without gaps, so an array is the smallest */
    /* A distributed checkpoint has the same few sizes, and an empty tuple, for each piece of each tensor. */
    struct pickled *recent_integers[256], *empty_tuple;
    const char *fault;

    /* The current op. Its operands stay in place until the next push. */
    uint8_t code;
    uint64_t number;
    struct pickled **taken;
    size_t taken_count;
};

static const char malformed[] = "is malformed";
static const char too_many_objects[] = "is past the limit of 8,388,608 objects";

static bool fail(struct machine *m, const char *fault)
{
    m->fault = fault;
    return false;
}

static bool take_bytes(struct machine *m, uint64_t len, struct bytes *out)
{
    if (len > m->end - m->at)
        return fail(m, "is past the limit of 100 MiB");
    *out = source_read(m->source, m->at, len);
    m->at += len;
    return out->len == len || fail(m, "is cut short");
}

static bool take_line(struct machine *m, struct buffer *out)
{
    struct bytes rest = source_read(m->source, m->at, LONGEST_LINE);
    struct bytes line = bytes_cut(&rest, '\n');
    if (line.len == LONGEST_LINE)
        return fail(m, malformed);
    buffer_add(out, line);
    return take_bytes(m, line.len + 1, &line);
}

static size_t floor_of_stack(const struct machine *m)
{
    return m->marks.len ? VEC_LAST(&m->marks) : 0;
}

/* NULL if there is nothing above the last mark. */
static struct pickled *top(const struct machine *m)
{
    return m->stack.len > floor_of_stack(m) ? VEC_LAST(&m->stack) : NULL;
}

static bool take_items(struct machine *m, uint8_t takes)
{
    const size_t there = m->stack.len - floor_of_stack(m);
    if (takes == TO_MARK ? !m->marks.len : takes > there)
        return fail(m, malformed);
    m->marks.len -= takes == TO_MARK;
    m->taken_count = takes == TO_MARK ? there : takes;
    m->stack.len -= m->taken_count;
    m->taken = m->stack.at + m->stack.len;
    return true;
}

static bool push(struct machine *m, struct pickled *v)
{
    if (v)
        VEC_PUSH(&m->stack, v);
    return v || fail(m, malformed);
}

static struct pickled *make(struct machine *m, struct pickled v)
{
    m->pickle->objects++;
    return memcpy(arena_alloc(&m->pickle->arena, sizeof v), &v, sizeof v);
}

static bool push_text(struct machine *m, enum pickled_kind kind, struct bytes text)
{
    return push(m, make(m, (struct pickled){kind, .text = arena_copy(&m->pickle->arena, text)}));
}

/* Moves what the op took into a container. */
static bool add_taken(struct machine *m, struct pickled *v, bool has_keys)
{
    if (!v || (has_keys && m->taken_count % 2))
        return fail(m, malformed);
    if (v->kind != PICKLED_OBJECT && v->kind != (has_keys ? PICKLED_DICT : PICKLED_SEQUENCE))
        return fail(m, malformed);
    if (v->count && v->has_keys != has_keys)
        return true; /* an object that is both a list and a dict stays what it was first */
    if (m->taken_count > v->capacity - v->count) {
        struct pickled *const *const old = v->items;
        v->capacity = MAX(v->count + (uint32_t)m->taken_count, 2 * v->capacity);
        v->items = ARENA_NEW(&m->pickle->arena, struct pickled *, v->capacity);
        for (size_t i = 0; i < v->count; i++)
            v->items[i] = old[i];
    }
    for (size_t i = 0; i < m->taken_count; i++)
        v->items[v->count++] = m->taken[i];
    v->has_keys = has_keys;
    m->pickle->objects += m->taken_count;
    return true;
}

static bool push_integer(struct machine *m, int64_t integer)
{
    struct pickled **const recent = &m->recent_integers[hash_mix(0, (uint64_t)integer) % COUNT_OF(m->recent_integers)];
    if (!*recent || (*recent)->integer != integer)
        *recent = make(m, (struct pickled){PICKLED_INT, .integer = integer});
    return push(m, *recent);
}

static bool push_number(struct machine *m, enum pickled_kind kind)
{
    const uint64_t swapped = __builtin_bswap64(m->number);
    if (kind == PICKLED_FLOAT)
        return push(m, make(m, (struct pickled){kind, .real = load_f64(&swapped)}));
    const int64_t integer = m->code == OP_BININT ? (int32_t)m->number : (int64_t)m->number;
    return push_integer(m, integer);
}

static bool push_long(struct machine *m)
{
    struct bytes digits;
    if (!take_bytes(m, m->number, &digits))
        return false;
    if (digits.len > sizeof(int64_t))
        return push(m, make(m, (struct pickled){PICKLED_NONE}));
    int64_t integer = digits.len && digits.data[digits.len - 1] & 0x80 ? -1 : 0;
    memcpy(&integer, digits.data, digits.len);
    return push_integer(m, integer);
}

static bool push_lines(struct machine *m, enum action action)
{
    struct buffer text = {0};
    bool done = take_line(m, &text);
    if (done && action == DO_DECIMAL) {
        done = push(m, make(m, (struct pickled){PICKLED_INT, .integer = strtoll(buffer_text(&text), NULL, 10)}));
    } else if (done) {
        buffer_putc(&text, '.');
        done = take_line(m, &text) && push_text(m, PICKLED_GLOBAL, buffer_bytes(&text));
    }
    buffer_free(&text);
    return done;
}

static bool push_stack_global(struct machine *m)
{
    /* Cut, since the memo could give one long text again and again. */
    enum { LONGEST_PART = 64 };
    char *const name = xformat("%.*s.%.*s", LONGEST_PART, pickled_text(m->taken[0]).data, LONGEST_PART,
                               pickled_text(m->taken[1]).data);
    push_text(m, PICKLED_GLOBAL, bytes_of(name));
    free(name);
    return true;
}

static bool push_call(struct machine *m, struct pickled *callable, struct pickled *args)
{
    return push(m, make(m, (struct pickled){PICKLED_OBJECT, .callable = callable, .args = args}));
}

static bool push_instance(struct machine *m)
{
    if (!m->taken_count)
        return fail(m, malformed);
    struct pickled *const class = *m->taken++;
    struct pickled *const args = make(m, (struct pickled){PICKLED_SEQUENCE});
    m->taken_count--;
    return add_taken(m, args, false) && push_call(m, class, args);
}

static bool remember(struct machine *m, uint64_t index)
{
    if (!top(m))
        return fail(m, malformed);
    if (index > LIMIT_PICKLE_OBJECTS)
        return fail(m, too_many_objects);
    while (m->memo.len <= index)
        VEC_PUSH(&m->memo, NULL);
    m->memo.at[index] = top(m);
    return true;
}

static bool perform(struct machine *m, const struct op *op)
{
    struct bytes text;
    struct pickled *v;
    switch (op->action) {
    case DO_UNKNOWN:
        return fail(m, "has an unknown opcode");
    case DO_NOTHING:
    case DO_STOP:
        return m->code != OP_PROTO || m->number <= LAST_PROTOCOL || fail(m, "has a protocol later than 5");
    case DO_MARK:
        VEC_PUSH(&m->marks, m->stack.len);
        return true;
    case DO_POP:
        return take_items(m, top(m) ? 1 : TO_MARK);
    case DO_DUP:
        return push(m, top(m));
    case DO_PUT:
        return remember(m, m->number);
    case DO_MEMOIZE:
        return remember(m, m->memo.len);
    case DO_GET:
        return push(m, m->number < m->memo.len ? m->memo.at[m->number] : NULL);
    case DO_CONSTANT:
        return push(m, make(m, (struct pickled){op->makes, .integer = m->code == OP_NEWTRUE}));
    case DO_NUMBER:
        return push_number(m, op->makes);
    case DO_LONG:
        return push_long(m);
    case DO_DECIMAL:
    case DO_GLOBAL:
        return push_lines(m, op->action);
    case DO_STRING:
        return take_bytes(m, m->number, &text) && push_text(m, op->makes, text);
    case DO_STACK_GLOBAL:
        return push_stack_global(m);
    case DO_COLLECT:
        v = m->code == OP_EMPTY_TUPLE && m->empty_tuple ? m->empty_tuple : make(m, (struct pickled){op->makes});
        m->empty_tuple = m->code == OP_EMPTY_TUPLE ? v : m->empty_tuple;
        return add_taken(m, v, op->makes == PICKLED_DICT) && push(m, v);
    case DO_APPEND:
    case DO_SET_ITEMS:
        return add_taken(m, top(m), op->action == DO_SET_ITEMS);
    case DO_CALL:
        return push_call(m, m->taken[0], m->taken[1]);
    case DO_INSTANCE:
        return push_instance(m);
    case DO_BUILD:
        if (pickled_is(top(m), PICKLED_OBJECT))
            top(m)->state = m->taken[0];
        return top(m) || fail(m, malformed);
    case DO_PERSISTENT:
        v = make(m, (struct pickled){PICKLED_PERSISTENT, .args = m->taken[0]});
        VEC_PUSH(&m->pickle->persistent, v);
        return push(m, v);
    }
    return false;
}

static bool step(struct machine *m)
{
    struct bytes bytes;
    if (!take_bytes(m, 1, &bytes))
        return false;
    m->code = bytes.data[0];
    const struct op *const op = &ops[m->code];
    if (!take_bytes(m, op->width, &bytes))
        return false;
    m->number = 0;
    memcpy(&m->number, bytes.data, bytes.len);
    if (!take_items(m, op->takes) || !perform(m, op))
        return false;
    if (m->stack.len + m->marks.len > LIMIT_PICKLE_STACK)
        return fail(m, "is past the limit of 1,048,576 items on its stack");
    return m->pickle->objects + m->memo.len <= LIMIT_PICKLE_OBJECTS || fail(m, too_many_objects);
}

struct pickled *pickle_read(struct pickle *p, struct source *source, uint64_t *offset, struct error *err)
{
    struct machine m = {p, source, *offset, *offset + LIMIT_WEIGHTS_HEADER_BYTES};
    VEC_RESERVE(&m.stack, 1);
    do
        *offset = m.at;
    while (step(&m) && ops[m.code].action != DO_STOP);
    struct pickled *const result = m.fault ? NULL : m.taken[0];
    if (m.fault)
        error_set(err, "its pickle %s, at byte %" PRIu64, m.fault, *offset);
    *offset = m.at;
    VEC_FREE(&m.stack);
    VEC_FREE(&m.marks);
    VEC_FREE(&m.memo);
    return result;
}

void pickle_free(struct pickle *p)
{
    arena_free(&p->arena);
    VEC_FREE(&p->persistent);
}
