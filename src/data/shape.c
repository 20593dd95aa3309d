#include "data/shape.h"

#include "base/arena.h"
#include "base/hash.h"
#include "base/limits.h"
#include "base/vec.h"

#include <ctype.h>
#include <inttypes.h>
#include <pthread.h>

/* Like the names themselves, these are never freed. They count up from far below the symbols that inference makes. */
#define FIRST_NAMED_SIZE (INT64_MIN + 1)
static struct {
    pthread_mutex_t lock;
    VEC(const struct name *) names;
    struct map sizes; /* name -> int64_t */
    struct arena arena;
} named = {PTHREAD_MUTEX_INITIALIZER};

static bool reads_as_name(struct bytes text)
{
    bool has_letter = false;
    for (size_t i = 0; i < text.len; i++) {
        if (i == LIMIT_SIZE_NAME_BYTES || text.data[i] < ' ' || text.data[i] > '~')
            return false;
        has_letter = has_letter || isalpha(text.data[i]);
    }
    return has_letter;
}

int64_t size_named(struct bytes name)
{
    if (!reads_as_name(name))
        return -1;
    const struct name *const key = name_intern(name);
    pthread_mutex_lock(&named.lock);
    int64_t *size = map_get(&named.sizes, map_key(key));
    if (!size) {
        size = ARENA_NEW(&named.arena, int64_t, 1);
        *size = FIRST_NAMED_SIZE + (int64_t)named.names.len;
        VEC_PUSH(&named.names, key);
        map_put(&named.sizes, map_key(key), size);
    }
    pthread_mutex_unlock(&named.lock);
    return *size;
}

const struct name *size_name(int64_t size)
{
    if (size < FIRST_NAMED_SIZE || size > INT64_MIN / 2)
        return NULL;
    const size_t index = (size_t)(size - FIRST_NAMED_SIZE);
    pthread_mutex_lock(&named.lock);
    const struct name *const name = index < named.names.len ? named.names.at[index] : NULL;
    pthread_mutex_unlock(&named.lock);
    return name;
}

bool shape_count(struct shape s, uint64_t *count)
{
    int64_t product = 1;
    bool fits = true;
    bool empty = false;
    for (uint32_t i = 0; i < s.rank; i++) {
        if (s.sizes[i] < 0)
            return false;
        empty = empty || s.sizes[i] == 0;
        fits = fits && !__builtin_mul_overflow(product, s.sizes[i], &product);
    }
    *count = empty ? 0 : (uint64_t)product;
    return s.has_rank && (fits || empty);
}

bool shape_equal(struct shape a, struct shape b)
{
    return a.has_rank == b.has_rank &&
           bytes_equal(bytes_at(a.sizes, a.rank * sizeof *a.sizes), bytes_at(b.sizes, b.rank * sizeof *b.sizes));
}

static uint32_t knowledge(struct shape s)
{
    uint32_t known = s.has_rank;
    for (uint32_t i = 0; i < s.rank; i++)
        known += s.sizes[i] >= 0 ? 2 : size_name(s.sizes[i]) != NULL;
    return known;
}

struct shape shape_better(struct shape a, struct shape b)
{
    return knowledge(b) > knowledge(a) ? b : a;
}

void shape_format(struct buffer *out, struct shape s, const char *unknown)
{
    buffer_puts(out, s.has_rank ? "[" : unknown);
    for (uint32_t i = 0; i < s.rank; i++) {
        buffer_repeat(out, ",", i > 0);
        const struct name *const name = *unknown == '?' ? size_name(s.sizes[i]) : NULL;
        if (s.sizes[i] < 0)
            buffer_puts(out, name ? name->text : unknown);
        else
            buffer_printf(out, "%" PRId64, s.sizes[i]);
    }
    buffer_repeat(out, "]", s.has_rank);
}

uint64_t hash_shape(struct shape shape)
{
    return shape.has_rank ? hash_mix(1, hash_bytes(bytes_at(shape.sizes, shape.rank * sizeof *shape.sizes))) : 0;
}
