#include "data/nonfinite.h"

#include <math.h>

/* Small enough to stay in the cache, and that the count in a 16-bit lane cannot overflow. */
enum { CHUNK_BYTES = 128 << 10, VECTOR_BYTES = 16, STRIDE_BYTES = 4 * VECTOR_BYTES };

typedef uint64_t words __attribute__((vector_size(VECTOR_BYTES)));

enum kind { FINITE, NOT_A_NUMBER, INFINITE, KINDS };

struct search {
    enum dtype type;
    size_t width; /* of a real number, or of half a complex one */
    uint8_t kind_of_byte[256];
};

static enum kind kind_of(double value)
{
    return isnan(value) ? NOT_A_NUMBER : isinf(value) ? INFINITE : FINITE;
}

static words load_words(const uint8_t *at)
{
    words w;
    memcpy(&w, at, sizeof w);
    return w;
}

static uint64_t sum_of_lanes(words counts, size_t bits)
{
    uint64_t sum = 0;
    for (size_t shift = 0; shift < 64; shift += bits)
        sum += (counts[0] << shift >> (64 - bits)) + (counts[1] << shift >> (64 - bits));
    return sum;
}

/* Takes each word as lanes of one number each. Adding one to an exponent carries into the sign's place only if all its
 * bits are set; adding just less than that does so only if there is a fraction too. */
static void count_in_lanes(const struct search *s, struct bytes chunk, uint64_t counts[KINDS])
{
    const size_t bits = 8 * s->width;
    const uint64_t ones = UINT64_MAX / (UINT64_MAX >> (64 - bits));
    const uint64_t mask = dtype_exponent_mask(s->type);
    const uint64_t step = (mask & -mask) * ones;
    const uint64_t magnitudes = ~(ones << (bits - 1));
    words carries = {0};
    for (const uint8_t *at = chunk.data; at < chunk.data + chunk.len; at += STRIDE_BYTES) {
        const uint8_t *const half = at + STRIDE_BYTES / 2;
        carries |= (((load_words(at) & magnitudes) + step) | ((load_words(at + VECTOR_BYTES) & magnitudes) + step)) |
                   (((load_words(half) & magnitudes) + step) | ((load_words(half + VECTOR_BYTES) & magnitudes) + step));
    }
    if (!((carries[0] | carries[1]) & ~magnitudes))
        return;
    words either = {0};
    words nan = {0};
    for (size_t at = 0; at < chunk.len; at += VECTOR_BYTES) {
        const words w = load_words(chunk.data + at);
        either += ((w & magnitudes) + step) >> (bits - 1) & ones;
        nan += ((w & magnitudes) + (step - ones)) >> (bits - 1) & ones;
    }
    counts[NOT_A_NUMBER] = sum_of_lanes(nan, bits);
    counts[INFINITE] = sum_of_lanes(either, bits) - counts[NOT_A_NUMBER];
}

static void count_bytes(const struct search *s, struct bytes chunk, uint64_t counts[KINDS])
{
    uint8_t any = FINITE;
    for (size_t at = 0; at < chunk.len; at++)
        any |= s->kind_of_byte[chunk.data[at]];
    for (size_t at = 0; any && at < chunk.len; at++)
        counts[s->kind_of_byte[chunk.data[at]]]++;
}

/* Each element of the chunk counts `times` times. The chunk must be followed by zero padding. */
static void add_chunk(struct nonfinite *out, const struct search *s, struct bytes chunk, uint64_t first, uint64_t times)
{
    uint64_t counts[KINDS] = {0};
    (s->width == 1 ? count_bytes : count_in_lanes)(s, chunk, counts);
    if (!out->nan && !out->infinite && (counts[NOT_A_NUMBER] || counts[INFINITE])) {
        size_t at = 0;
        while (isfinite(out->first_value = dtype_load(s->type, chunk.data + at).real))
            at += s->width;
        out->first = first + at / dtype_info(s->type)->size;
    }
    out->nan += counts[NOT_A_NUMBER] * times;
    out->infinite += counts[INFINITE] * times;
}

bool nonfinite_find(struct nonfinite *out, const struct tensor *t, const atomic_bool *cancelled, struct error *err)
{
    const struct dtype_info *const info = dtype_info(t->dtype);
    *out = (struct nonfinite){0};
    if (info->class != CLASS_FLOAT && info->class != CLASS_COMPLEX)
        return true;
    struct search s = {t->dtype, info->class == CLASS_COMPLEX ? info->size / 2U : info->size};
    for (size_t byte = 0; s.width == 1 && byte < sizeof s.kind_of_byte; byte++)
        s.kind_of_byte[byte] = (uint8_t)kind_of(dtype_load(s.type, &(uint8_t){(uint8_t)byte}).real);
    const size_t most = MIN(t->count, (size_t)CHUNK_BYTES / info->size);
    uint8_t *const chunk = xmalloc(most * info->size + STRIDE_BYTES);
    bool read = true;
    for (uint64_t first = 0; read && first < t->count;) {
        const bool repeats = first >= t->stored;
        const size_t len = repeats ? 1 : MIN(MIN(t->stored, t->count) - first, most);
        const uint64_t times = repeats ? t->count - first : 1;
        read = cancelled && *cancelled ? FAIL(err, "cancelled") : tensor_read(t, first, len, chunk, err);
        memset(chunk + len * info->size, 0, STRIDE_BYTES);
        if (read)
            add_chunk(out, &s, bytes_at(chunk, len * info->size), first, times);
        first += len * times;
    }
    free(chunk);
    return read;
}

/* Whether each row of the last two axes has -inf after its diagonal, a number on it, and either before it. In a matrix
 * so small that an overflow could look like that, the numbers must be zeros. */
static bool is_causal_mask(const struct tensor *t)
{
    enum { SAMPLE = 1024, FEW_ROWS = 3 };
    if (t->shape.rank < 2 || dtype_info(t->dtype)->class != CLASS_FLOAT || t->stored < t->count)
        return false;
    const uint64_t rows = (uint64_t)t->shape.sizes[t->shape.rank - 2];
    const uint64_t columns = (uint64_t)t->shape.sizes[t->shape.rank - 1];
    uint8_t sample[SAMPLE * sizeof(double)];
    bool holds = rows > 1 && columns >= rows;
    for (uint64_t i = 0; holds && i < t->count; i++) {
        if (i % SAMPLE == 0 && !tensor_read(t, i, MIN(t->count - i, SAMPLE), sample, &(struct error){0}))
            return false;
        const double value = dtype_load(t->dtype, sample + i % SAMPLE * dtype_info(t->dtype)->size).real;
        const uint64_t diagonal = i / columns % rows + (columns - rows);
        holds = isinf(value) ? value < 0 && i % columns != diagonal
                             : i % columns <= diagonal && (rows > FEW_ROWS || value == 0);
    }
    return holds;
}

bool nonfinite_is_fault(const struct tensor *t, enum tensor_role role, uint64_t nan, uint64_t infinite)
{
    return role != AS_PLAIN_VALUE && (nan || (infinite && role != AS_CONSTANT && !is_causal_mask(t)));
}
