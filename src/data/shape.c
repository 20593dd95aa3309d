#include "data/shape.h"

#include <inttypes.h>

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
        known += s.sizes[i] >= 0;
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
        if (s.sizes[i] < 0)
            buffer_puts(out, unknown);
        else
            buffer_printf(out, "%" PRId64, s.sizes[i]);
    }
    buffer_repeat(out, "]", s.has_rank);
}
