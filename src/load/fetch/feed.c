#include "load/fetch/feed.h"

#include "base/human.h"
#include "format/json/json.h"
#include "format/npy/npy.h"
#include "graph/compute/array.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>

enum filler { FILL_ZEROS, FILL_ONES, FILL_RANDOM, FILLERS };

static const char *const filler_names[FILLERS] = {"zeros", "ones", "random"};

struct reading {
    struct handle wanted;
    struct arena *arena;
    struct error *err;
};

static bool check_shape(const struct reading *r, struct shape shape)
{
    if (!dims_conflict(dims_of(shape), dims_without_symbols(dims_of(r->wanted.shape))))
        return true;
    struct buffer text = {0};
    shape_format(&text, shape, "?");
    buffer_puts(&text, ", and the input takes ");
    shape_format(&text, r->wanted.shape, "?");
    error_set(r->err, "the value has shape %s", text.at);
    buffer_free(&text);
    return false;
}

static struct array *make_array(const struct reading *r, struct dims d)
{
    const enum dtype dtype = r->wanted.dtype;
    const int64_t count = dims_product(d);
    if (!check_shape(r, dims_view(&d)))
        return NULL;
    if (!array_element_size(dtype))
        error_set(r->err, "tftop cannot feed %s", dtype ? dtype_name(dtype) : "a tensor whose type is not known");
    else if (count < 0 || (uint64_t)count > LIMIT_EVALUATED_BYTES / array_element_size(dtype))
        error_set(r->err, "the value is past the limit of %s", human_bytes(LIMIT_EVALUATED_BYTES).text);
    else
        return array_new(dtype, dims_keep(d, r->arena), r->arena);
    return NULL;
}

/* Floats are rounded, but an integer or a boolean must be exact. */
static bool store(const struct reading *r, struct array *a, size_t index, struct number n)
{
    if (!array_can_store(a->dtype))
        return FAIL(r->err, "the input is %s, which tftop does not make from numbers", dtype_name(a->dtype));
    const bool stored = array_store(a, index, n);
    return dtype_info(a->dtype)->class == CLASS_FLOAT ||
           (stored && number_real(array_number(a, index)) == number_real(n)) ||
           FAIL(r->err, "the input is %s, which cannot hold %s", dtype_name(a->dtype), human_exact(n).text);
}

/* SplitMix64's mixing, as a number from 0 up to 1 that a float32 holds exactly. */
static double next_random(uint64_t *state)
{
    uint64_t z = *state += 0x9E3779B97F4A7C15U;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    return (double)((z ^ z >> 31) >> 40) * 0x1p-24;
}

/* `text` is empty, or as in [8,224,224,3]. */
static bool filler_shape(const struct reading *r, const char *text, struct dims *d)
{
    *d = *text || !r->wanted.shape.has_rank ? SCALAR_DIMS : dims_of(r->wanted.shape);
    for (int i = 0; i < d->rank; i++)
        d->at[i] = d->at[i] < 0 ? 1 : d->at[i];
    if (!*text++)
        return d->has_rank || FAIL(r->err, "the input has too many axes");
    for (char *end; isdigit((unsigned char)*(text += strspn(text, ", "))); text = end)
        *d = dims_append(*d, strtoll(text, &end, 10));
    return (d->has_rank && !strcmp(text, "]")) || FAIL(r->err, "a shape is written as in random[8,224,224,3]");
}

/* Random integers are 0 or 1, so that they can be indices, labels or masks. Inputs of different names differ. */
static const struct array *fill(const struct reading *r, enum filler filler, const char *shape, struct bytes name)
{
    struct dims d;
    struct array *const a = filler_shape(r, shape, &d) ? make_array(r, d) : NULL;
    const bool is_float = dtype_info(r->wanted.dtype)->class == CLASS_FLOAT;
    uint64_t state = 0;
    for (size_t i = 0; i < name.len; i++)
        state = state * 131 + name.data[i];
    for (size_t i = 0; a && filler != FILL_ZEROS && i < a->count; i++) {
        const double value = filler == FILL_ONES ? 1 : next_random(&state);
        if (!store(r, a, i, number_f64(is_float ? value : round(value))))
            return NULL;
    }
    return a;
}

static bool store_json(const struct reading *r, struct array *a, size_t index, json_object *value)
{
    const json_type type = json_object_get_type(value);
    if (a->dtype == DTYPE_STRING && type == json_type_string) {
        const struct bytes text =
            arena_copy(r->arena, bytes_at(json_object_get_string(value), (size_t)json_object_get_string_len(value)));
        memcpy(a->data + index * sizeof text, &text, sizeof text);
        return true;
    }
    if (type == json_type_int && json_object_get_uint64(value) > INT64_MAX)
        return store(r, a, index, number_u64(json_object_get_uint64(value)));
    if (type == json_type_int || type == json_type_boolean)
        return store(r, a, index, number_i64(json_object_get_int64(value)));
    if (type == json_type_double)
        return store(r, a, index, number_f64(json_object_get_double(value)));
    /* As --format jsonl writes them. */
    const char *const text = json_text(value);
    if (!strcmp(text, "NaN") || !strcmp(text + (*text == '-'), "Infinity"))
        return store(r, a, index, number_f64(strtod(text, NULL)));
    return FAIL(r->err, "the input is %s, and the value holds a JSON %s", dtype_name(a->dtype),
                json_type_to_name(type));
}

static bool take_json(const struct reading *r, struct array *a, json_object *value, uint32_t axis, size_t *next)
{
    const bool is_list = json_object_is_type(value, json_type_array);
    if (is_list != (axis < a->shape.rank) || (is_list && json_length(value) != (size_t)a->shape.sizes[axis]))
        return FAIL(r->err, "the lists are not all of one length and depth");
    for (size_t i = 0; i < json_length(value); i++)
        if (!take_json(r, a, json_item(value, i), axis + 1, next))
            return false;
    return is_list || store_json(r, a, (*next)++, value);
}

static const struct array *from_json(const struct reading *r, json_object *root)
{
    struct dims d = SCALAR_DIMS;
    for (json_object *list = root; json_object_is_type(list, json_type_array); list = json_item(list, 0))
        d = dims_append(d, (int64_t)json_length(list));
    if (!d.has_rank) {
        error_set(r->err, "the value has more than %d axes", LIMIT_INFERRED_RANK);
        return NULL;
    }
    struct array *const a = make_array(r, d);
    return a && take_json(r, a, root, 0, &(size_t){0}) ? a : NULL;
}

static const struct array *convert(const struct reading *r, const struct tensor *t)
{
    struct array *const a = make_array(r, dims_of(t->shape));
    if (!a || array_read(a, t))
        return a;
    if (!dtype_is_real(t->dtype)) {
        error_set(r->err, "the value is %s, and the input is %s", dtype_name(t->dtype), dtype_name(a->dtype));
        return NULL;
    }
    for (size_t i = 0; i < a->count; i++)
        if (!store(r, a, i, tensor_number(t, i)))
            return NULL;
    return a;
}

static const struct array *from_file(const struct reading *r, const char *path)
{
    struct source source;
    struct arena raw = {0};
    struct tensor t;
    const struct array *a = NULL;
    if (!source_open(&source, path))
        error_set(r->err, "%s; a VALUE is JSON, a .npy file, zeros, ones or random", source.error.text);
    else if (npy_read(&source, LIMIT_EVALUATED_BYTES, &raw, &t, r->err))
        a = convert(r, &t);
    source_close(&source);
    arena_free(&raw);
    return a;
}

/* FILLERS if it names none. */
static enum filler filler_named(const char *value)
{
    enum filler filler = 0;
    while (filler < FILLERS && !bytes_is(bytes_at(value, strcspn(value, "[")), filler_names[filler]))
        filler++;
    return filler;
}

bool feed_is_filler(const char *value)
{
    return filler_named(value) < FILLERS;
}

static bool is_too_long_integer(const char *number, size_t len)
{
    char *end;
    errno = 0;
    (void)(*number == '-' ? (uint64_t)strtoll(number, &end, 10) : strtoull(number, &end, 10));
    return errno == ERANGE && end == number + len;
}

/* json-c would clamp an integer past 64 bits, so such a one is made a float. */
bool feed_read_json(const char *text, struct json_object **out, struct error *err)
{
    struct buffer marked = {0};
    for (bool is_quoted = false; *text;) {
        const size_t number = is_quoted ? 0 : strspn(text, "0123456789+-.eE");
        const size_t len = number ? number : 1U + (is_quoted && text[0] == '\\' && text[1]);
        is_quoted = is_quoted != (*text == '"');
        buffer_add(&marked, bytes_at(text, len));
        buffer_repeat(&marked, ".0", number && is_too_long_integer(text, len));
        text += len;
    }
    const bool read = json_read(buffer_bytes(&marked), out, err);
    buffer_free(&marked);
    return read;
}

const struct array *feed_read(const char *feed, struct handle wanted, struct arena *arena, struct error *err)
{
    const struct reading r = {wanted, arena, err};
    const struct bytes input = feed_input(feed);
    const char *const text = feed_value(feed);
    const size_t word = strcspn(text, "[");
    if (feed_is_filler(text))
        return fill(&r, filler_named(text), text + word, input);
    json_object *root = NULL;
    const bool is_file = bytes_ends(bytes_of(text), ".npy");
    const bool is_json = !is_file && feed_read_json(text, &root, err);
    const struct array *const a = is_json ? from_json(&r, root) : is_file || word ? from_file(&r, text) : NULL;
    json_object_put(root);
    return a;
}

void feed_propose(struct buffer *out, struct handle wanted, int64_t size)
{
    struct dims d = dims_of(wanted.shape);
    bool is_sized = false;
    for (int i = 0; i < d.rank; i++) {
        is_sized = is_sized || (i && d.at[i] < 0 && size != 1);
        d.at[i] = d.at[i] >= 0 ? d.at[i] : i ? size : 1;
    }
    /* A lone boolean usually says whether to train. */
    if (wanted.dtype == DTYPE_BOOL && !d.rank)
        buffer_puts(out, "false");
    else
        buffer_puts(out, filler_names[array_can_store(wanted.dtype) ? FILL_RANDOM : FILL_ZEROS]);
    if (is_sized)
        shape_format(out, dims_view(&d), "?");
}

bool feed_write(FILE *file, const struct tensor *t, struct error *err)
{
    return npy_write(file, t, err);
}
