#include "data/quantization.h"

#include "base/alloc.h"
#include "base/number.h"

#include <inttypes.h>

static void put_scale(struct buffer *out, float scale)
{
    char text[NUMBER_TEXT_MAX];
    buffer_add(out, bytes_at(text, number_format(number_f32(scale), text)));
}

void quantization_describe(struct buffer *out, const struct quantization *q)
{
    float scales[] = {q->scales[0], q->scales[0]};
    int64_t zeros[] = {q->zero_points[0], q->zero_points[0]};
    for (size_t i = 1; i < q->count; i++) {
        scales[0] = MIN(scales[0], q->scales[i]);
        scales[1] = MAX(scales[1], q->scales[i]);
        zeros[0] = MIN(zeros[0], q->zero_points[i]);
        zeros[1] = MAX(zeros[1], q->zero_points[i]);
    }
    buffer_puts(out, "scale ");
    put_scale(out, scales[0]);
    if (q->count > 1) {
        buffer_puts(out, " to ");
        put_scale(out, scales[1]);
        buffer_printf(out, " along axis %" PRId32, q->axis);
    }
    buffer_printf(out, ", zero point %" PRId64, zeros[0]);
    if (zeros[1] != zeros[0])
        buffer_printf(out, " to %" PRId64, zeros[1]);
}
