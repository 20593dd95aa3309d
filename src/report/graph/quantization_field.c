#include "report/graph/quantization_field.h"

#include "load/fetch/graph_reader.h"
#include "report/json.h"

#include <inttypes.h>

static const char field[] = "quantization";

void rows_add_quantization(struct rows *rows, const struct model *m)
{
    if (assets_may_be_quantized(m))
        rows_add_field(rows, bytes_of(field));
}

static void put_json(struct buffer *out, const struct quantization *q)
{
    for (size_t i = 0; i < q->count; i++) {
        buffer_puts(out, i ? "," : "{\"scale\":[");
        json_number(out, number_f32(q->scales[i]));
    }
    for (size_t i = 0; i < q->count; i++)
        buffer_printf(out, "%s%" PRId64, i ? "," : "],\"zero_point\":[", q->zero_points[i]);
    if (q->count > 1)
        buffer_printf(out, "],\"axis\":%" PRId32 "}", q->axis);
    else
        buffer_puts(out, "],\"axis\":null}");
}

void row_quantization(struct rows *rows, const struct quantization *q)
{
    if (!name_is(VEC_LAST(&rows->columns).field, field))
        return;
    struct buffer text = {0};
    if (q) {
        (rows->format == FORMAT_TABLE ? quantization_describe : put_json)(&text, q);
        row_json(rows, buffer_bytes(&text));
    } else {
        row_null(rows);
    }
    buffer_free(&text);
}
