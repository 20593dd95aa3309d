#include "format/npy/npy.h"

#include "base/human.h"
#include "base/limits.h"

#include <ctype.h>
#include <inttypes.h>

#define MAGIC "\x93NUMPY"

enum { MAGIC_BYTES = 6, LENGTH_AT = 8, ALIGNMENT = 64, CHUNK = 4096 };

/* NumPy's letter for a class, and how TensorFlow's names for it start. */
static const struct {
    char letter;
    enum dtype_class class;
    const char *stem;
} kinds[] = {{'f', CLASS_FLOAT, "float"},
             {'i', CLASS_SIGNED, "int"},
             {'u', CLASS_UNSIGNED, "uint"},
             {'c', CLASS_COMPLEX, "complex"},
             {'b', CLASS_BOOL, "bool"}};

/* What follows a key of the header, which is a Python dictionary; empty if the key is absent. */
static const char *value_of(const char *text, const char *key)
{
    const char *const found = strstr(text, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": ") : "";
}

enum dtype npy_dtype(const char *code)
{
    const long size = *code ? strtol(code + 1, NULL, 10) : 0;
    for (size_t i = 0; size > 0 && size <= LARGEST_ELEMENT && i < COUNT_OF(kinds); i++) {
        char name[16];
        snprintf(name, sizeof name, "%s%ld", kinds[i].stem, size * 8);
        if (kinds[i].letter == *code)
            return kinds[i].class == CLASS_BOOL && size == 1 ? DTYPE_BOOL : dtype_from_name(name);
    }
    return DTYPE_UNKNOWN;
}

static void parse_type(const char *text, struct npy_header *h)
{
    h->dtype = *text && strchr("<>|=", *text) ? npy_dtype(text + 1) : DTYPE_UNKNOWN;
    h->is_big_endian = *text == '>';
    snprintf(h->type_code, sizeof h->type_code, "%.*s", (int)strcspn(text, "'\""), text);
}

static bool parse_shape(const char *text, struct npy_header *h, struct error *err)
{
    if (*text++ != '(')
        return FAIL(err, "its header has no shape");
    for (char *end; isdigit((unsigned char)*(text += strspn(text, " ,L"))); text = end) {
        if (h->rank == COUNT_OF(h->sizes))
            return FAIL(err, "it has more than %zu axes", COUNT_OF(h->sizes));
        h->sizes[h->rank++] = strtoll(text, &end, 10);
    }
    return *text == ')' || FAIL(err, "its header has a bad shape");
}

bool npy_read_header(struct source *s, struct npy_header *h, struct error *err)
{
    const struct bytes start = source_read(s, 0, LENGTH_AT + sizeof(uint32_t));
    if (start.len < LENGTH_AT + sizeof(uint32_t) || !bytes_starts(start, MAGIC))
        return FAIL(err, "it is not a .npy file%s", bytes_starts(start, "PK") ? ", but an archive such as .npz" : "");
    const size_t length_bytes = start.data[MAGIC_BYTES] == 1 ? sizeof(uint16_t) : sizeof(uint32_t);
    uint32_t length = 0;
    memcpy(&length, start.data + LENGTH_AT, length_bytes);
    if (length > LIMIT_NPY_HEADER_BYTES)
        return FAIL(err, "its header is past the limit of %s", human_bytes(LIMIT_NPY_HEADER_BYTES).text);
    h->end = LENGTH_AT + length_bytes + length;
    struct buffer copy = {0};
    buffer_add(&copy, source_read(s, LENGTH_AT + length_bytes, length));
    const char *const text = buffer_text(&copy);
    h->is_fortran = *value_of(text, "fortran_order") == 'T';
    parse_type(value_of(text, "descr"), h);
    const bool parsed =
        (copy.len == length || FAIL(err, "it is cut short")) && parse_shape(value_of(text, "shape"), h, err);
    buffer_free(&copy);
    return parsed;
}

struct shape npy_shape(const struct npy_header *h, struct arena *arena)
{
    return (struct shape){memcpy(ARENA_NEW(arena, int64_t, h->rank), h->sizes, h->rank * sizeof *h->sizes), h->rank,
                          true};
}

/* Where the element at an index of the file goes in row-major order. */
static uint64_t place_of(const struct npy_header *h, uint64_t index)
{
    uint64_t place = h->is_fortran ? 0 : index;
    for (uint32_t i = 0; h->is_fortran && i < h->rank; index /= (uint64_t)h->sizes[i++])
        place = place * (uint64_t)h->sizes[i] + index % (uint64_t)h->sizes[i];
    return place;
}

/* Of a real number, or of half a complex one. */
static size_t part_bytes(const struct dtype_info *info)
{
    return info->class == CLASS_COMPLEX ? info->size / 2U : info->size;
}

static void put_element(const struct npy_header *h, const uint8_t *from, uint8_t *to)
{
    const struct dtype_info *const info = dtype_info(h->dtype);
    const size_t part = part_bytes(info);
    for (size_t i = 0; i < info->size; i++)
        to[i] = from[h->is_big_endian ? i ^ (part - 1) : i];
    if (info->class == CLASS_BOOL)
        *to = *to != 0;
}

bool npy_read(struct source *s, uint64_t most_bytes, struct arena *arena, struct tensor *out, struct error *err)
{
    struct npy_header h = {0};
    if (!npy_read_header(s, &h, err))
        return false;
    if (!h.dtype)
        return FAIL(err, "its type, %s, is not a number's or a boolean's", h.type_code);
    const size_t size = dtype_info(h.dtype)->size;
    const struct shape shape = npy_shape(&h, arena);
    uint64_t count;
    if (!shape_count(shape, &count) || count > most_bytes / size)
        return FAIL(err, "it is past the limit of %s", human_bytes(most_bytes).text);
    if (count * size > s->size - h.end)
        return FAIL(err, "it is cut short");
    uint8_t *const data = arena_alloc(arena, count * size);
    for (uint64_t first = 0; first < count; first += CHUNK) {
        const size_t len = MIN(count - first, CHUNK);
        const struct bytes raw = source_read(s, h.end + first * size, len * size);
        if (raw.len < len * size)
            return FAIL(err, "%s", s->error.text[0] ? s->error.text : "it is cut short");
        for (size_t i = 0; i < len; i++)
            put_element(&h, raw.data + i * size, data + place_of(&h, first + i) * size);
    }
    *out = (struct tensor){h.dtype, shape, count, count, data};
    return true;
}

static bool write_header(FILE *file, enum dtype dtype, struct shape shape, struct error *err)
{
    const struct dtype_info *const info = dtype_info(dtype);
    size_t kind = 0;
    while (kind < COUNT_OF(kinds) && kinds[kind].class != info->class)
        kind++;
    if (kind == COUNT_OF(kinds))
        return FAIL(err, "a .npy file holds numbers, and this is %s", dtype_name(dtype));
    struct buffer text = {0};
    buffer_printf(&text, "{'descr': '<%c%d', 'fortran_order': False, 'shape': (", kinds[kind].letter, info->size);
    for (uint32_t i = 0; i < shape.rank; i++)
        buffer_printf(&text, "%" PRId64 ",", shape.sizes[i]);
    buffer_puts(&text, ")}");
    buffer_repeat(&text, " ", ALIGNMENT - 1 - (int64_t)((LENGTH_AT + sizeof(uint16_t) + text.len) % ALIGNMENT));
    buffer_putc(&text, '\n');
    const bool fits = text.len <= UINT16_MAX || FAIL(err, "it has too many axes for a .npy file");
    fprintf(file, "%s%c%c%c%c%s", MAGIC, 1, 0, (int)(text.len & 0xFF), (int)(text.len >> 8 & 0xFF), text.at);
    buffer_free(&text);
    return fits;
}

/* NumPy's type that holds every value of this one. A narrow integer has a byte to itself already. */
static enum dtype written_as(enum dtype type)
{
    const struct dtype_info *const info = dtype_info(type);
    if (info->class == CLASS_COMPLEX && info->size < 2 * sizeof(float))
        return dtype_from_name("complex64");
    const bool is_lacking = dtype_base(type) == DTYPE_BFLOAT16 || (info->class == CLASS_FLOAT && info->size == 1);
    return is_lacking ? DTYPE_FLOAT32 : type;
}

static void write_as_floats(FILE *file, enum dtype type, struct bytes raw)
{
    const struct dtype_info *const info = dtype_info(type);
    for (size_t at = 0; at < raw.len; at += part_bytes(info)) {
        const float value = (float)dtype_load(type, raw.data + at).real;
        fwrite(&value, sizeof value, 1, file);
    }
}

bool npy_write(FILE *file, const struct tensor *t, struct error *err)
{
    const struct dtype_info *const info = dtype_info(t->dtype);
    const enum dtype written = written_as(t->dtype);
    uint8_t *const raw = xcalloc(CHUNK, LARGEST_ELEMENT);
    bool going = write_header(file, written, t->shape, err);
    for (uint64_t first = 0; going && first < t->count && !ferror(file); first += CHUNK) {
        const size_t len = MIN(t->count - first, CHUNK);
        going = tensor_read(t, first, len, raw, err);
        /* An int4 that was packed has its sign in its fourth bit. */
        for (size_t i = 0; going && info->size == 1 && info->class != CLASS_FLOAT && i < len; i++)
            raw[i] = (uint8_t)dtype_load(t->dtype, raw + i).natural;
        if (going && written != t->dtype)
            write_as_floats(file, t->dtype, bytes_at(raw, len * info->size));
        else if (going)
            fwrite(raw, info->size, len, file);
    }
    free(raw);
    return going;
}
