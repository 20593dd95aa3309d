#include "query/tensor/tensor_text.h"

#include "base/human.h"
#include "query/tensor/float_column.h"

enum { EDGE_ITEMS = 3, LONGEST_STRING = 120, LONGEST_LONE_STRING = 2000 };

static uint64_t shown_on(const struct excerpt_axis *axis)
{
    return axis->head + axis->tail;
}

static uint64_t count_shown(const struct excerpt *e)
{
    uint64_t count = 1;
    VEC_EACH (i, &e->axes)
        count *= shown_on(&e->axes.at[i]);
    return count;
}

static void trim(struct excerpt_axis *axis, uint64_t head, uint64_t tail)
{
    if (shown_on(axis) > head + tail)
        *axis = (struct excerpt_axis){axis->size, head, tail};
}

/* Three elements from each end of every axis can still be billions. Then the outer axes are trimmed further. */
static void choose_elements(struct excerpt *e, const struct tensor *t, struct excerpt_size size)
{
    for (uint32_t i = 0; i < t->shape.rank; i++) {
        VEC_PUSH(&e->axes, (struct excerpt_axis){(uint64_t)t->shape.sizes[i], (uint64_t)t->shape.sizes[i], 0});
        if (t->count > size.whole)
            trim(&VEC_LAST(&e->axes), EDGE_ITEMS, EDGE_ITEMS);
    }
    for (size_t i = 0; i < e->axes.len && t->count > size.whole && count_shown(e) > size.most; i++) {
        trim(&e->axes.at[i], 1, 1);
        if (count_shown(e) > size.most)
            trim(&e->axes.at[i], 1, 0);
    }
}

/* Where the nth of the shown elements is in the tensor. */
static uint64_t index_of(const struct excerpt *e, uint64_t nth)
{
    uint64_t index = 0;
    uint64_t stride = 1;
    for (size_t i = e->axes.len; i-- > 0;) {
        const struct excerpt_axis *const axis = &e->axes.at[i];
        const uint64_t at = nth % shown_on(axis);
        index += stride * (at < axis->head ? at : axis->size - (shown_on(axis) - at));
        stride *= axis->size;
        nth /= shown_on(axis);
    }
    return index;
}

/* As Python's repr of bytes. */
static void put_string(struct buffer *out, struct bytes text, size_t longest)
{
    const size_t len = MIN(text.len, longest);
    const char quote = len && memchr(text.data, '\'', len) && !memchr(text.data, '"', len) ? '"' : '\'';
    buffer_printf(out, "b%c", quote);
    for (size_t i = 0; i < len; i++) {
        const uint8_t c = text.data[i];
        if (c == '\n' || c == '\r' || c == '\t')
            buffer_puts(out, c == '\n' ? "\\n" : c == '\r' ? "\\r" : "\\t");
        else if (c < ' ' || c > '~')
            buffer_printf(out, "\\x%02x", c);
        else
            buffer_printf(out, "%s%c", c == (uint8_t)quote || c == '\\' ? "\\" : "", c);
    }
    buffer_putc(out, quote);
    if (len < text.len)
        buffer_printf(out, "...(%s)", human_plural(text.len, "byte").text);
}

static void put_strings(struct excerpt *e, const struct tensor *t, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        put_string(&e->cells, tensor_string(t, index_of(e, i)), count == 1 ? LONGEST_LONE_STRING : LONGEST_STRING);
        buffer_putc(&e->cells, '\0');
    }
}

static void put_integers(struct excerpt *e, enum dtype type, const uint8_t *raw, size_t count)
{
    const size_t size = dtype_info(type)->size;
    int width = type == DTYPE_BOOL && e->axes.len ? (int)strlen("False") : 0;
    for (size_t i = 0; i < count; i++)
        width = MAX(width, (int)strlen(human_exact(dtype_load(type, raw + i * size)).text));
    for (size_t i = 0; i < count; i++) {
        const struct number n = dtype_load(type, raw + i * size);
        const struct label digits = human_exact(n);
        buffer_printf(&e->cells, "%*s", width, type != DTYPE_BOOL ? digits.text : n.integer ? "True" : "False");
        buffer_putc(&e->cells, '\0');
    }
}

static void put_lone_float(struct buffer *out, enum dtype type, const uint8_t *raw)
{
    if (dtype_info(type)->class == CLASS_COMPLEX) {
        buffer_putc(out, '(');
        float_put_alone(out, type, raw, FLOAT_REAL_PART);
        float_put_alone(out, type, raw + dtype_info(type)->size / 2, FLOAT_IMAGINARY_PART);
        buffer_putc(out, ')');
    } else {
        float_put_alone(out, type, raw, FLOAT_WHOLE);
    }
    buffer_putc(out, '\0');
}

static void put_floats(struct excerpt *e, enum dtype type, const uint8_t *raw, size_t count)
{
    const size_t size = dtype_info(type)->size;
    const bool is_complex = dtype_info(type)->class == CLASS_COMPLEX;
    const struct float_column real = float_column_fit(type, raw, count, FLOAT_WHOLE);
    const struct float_column imaginary =
        float_column_fit(type, raw + size / 2, is_complex ? count : 0, FLOAT_IMAGINARY_PART);
    for (size_t i = 0; i < count; i++) {
        float_column_put(&e->cells, &real, raw + i * size);
        if (is_complex)
            float_column_put(&e->cells, &imaginary, raw + i * size + size / 2);
        buffer_putc(&e->cells, '\0');
    }
}

bool excerpt_read(struct excerpt *e, const struct tensor *t, struct excerpt_size size, struct error *err)
{
    if (!t->count)
        return true;
    choose_elements(e, t, size);
    const size_t count = count_shown(e);
    const struct dtype_info *const info = dtype_info(t->dtype);
    if (info->class == CLASS_STRING) {
        put_strings(e, t, count);
        return true;
    }
    uint8_t *const raw = xcalloc(count, info->size);
    bool read = true;
    for (size_t i = 0; read && i < count; i++)
        read = tensor_read(t, index_of(e, i), 1, raw + i * info->size, err);
    if (info->class != CLASS_FLOAT && info->class != CLASS_COMPLEX)
        put_integers(e, t->dtype, raw, count);
    else if (t->shape.rank)
        put_floats(e, t->dtype, raw, count);
    else
        put_lone_float(&e->cells, t->dtype, raw);
    free(raw);
    return read;
}

struct printer {
    struct buffer *out;
    const struct excerpt *excerpt;
    const char *cell; /* the next one */
    size_t line_start;
    int width;
};

static void break_line(struct printer *p, size_t newlines, size_t indent)
{
    while (p->out->len > p->line_start && p->out->at[p->out->len - 1] == ' ')
        buffer_truncate(p->out, p->out->len - 1);
    buffer_repeat(p->out, "\n", (int64_t)newlines);
    p->line_start = p->out->len;
    buffer_repeat(p->out, " ", (int64_t)indent);
}

/* Every line leaves room for all the brackets that may close on it. */
static void put_word(struct printer *p, const char *word, bool is_first)
{
    const size_t rank = p->excerpt->axes.len;
    buffer_repeat(p->out, " ", !is_first);
    if (!is_first && (int64_t)(p->out->len - p->line_start + strlen(word) + rank) > p->width)
        break_line(p, 1, rank);
    buffer_puts(p->out, word);
}

static void put_axis(struct printer *p, size_t depth)
{
    const struct excerpt_axis *const axis = &p->excerpt->axes.at[depth];
    const size_t inner = p->excerpt->axes.len - 1 - depth;
    const bool has_gap = shown_on(axis) < axis->size;
    buffer_putc(p->out, '[');
    for (uint64_t i = 0; i < shown_on(axis) + has_gap; i++) {
        if (inner && i)
            break_line(p, inner, depth + 1);
        if (has_gap && i == axis->head) {
            put_word(p, "...", inner > 0);
        } else if (inner) {
            put_axis(p, depth + 1);
        } else {
            put_word(p, p->cell, i == 0);
            p->cell += strlen(p->cell) + 1;
        }
    }
    buffer_putc(p->out, ']');
}

void excerpt_print(struct buffer *out, const struct excerpt *e, int width)
{
    if (e->axes.len)
        put_axis(&(struct printer){out, e, buffer_text(&e->cells), out->len, width}, 0);
    else
        buffer_puts(out, e->cells.len ? buffer_text(&e->cells) : "[]");
}

void excerpt_free(struct excerpt *e)
{
    VEC_FREE(&e->axes);
    buffer_free(&e->cells);
}
