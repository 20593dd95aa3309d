#include "data/quantization.h"

#include "base/alloc.h"
#include "base/human.h"

#include <inttypes.h>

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
    buffer_puts(out, human_exact(number_f32(scales[0])).text);
    if (q->count > 1) {
        buffer_puts(out, " to ");
        buffer_puts(out, human_exact(number_f32(scales[1])).text);
        buffer_printf(out, " along axis %" PRId32, q->axis);
    }
    buffer_printf(out, ", zero point %" PRId64, zeros[0]);
    if (zeros[1] != zeros[0])
        buffer_printf(out, " to %" PRId64, zeros[1]);
}
