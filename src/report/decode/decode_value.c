#include "report/decode/decode_value.h"

#include "base/human.h"
#include "base/limits.h"
#include "data/histogram.h"
#include "load/fetch/preview.h"
#include "report/json.h"

#include <math.h>

enum { TABLE_ROOM = 60, TABLE_DIGITS = 4, MOST_MEDIA_IN_TABLE = 3 };

static bool in_table(const struct decode_rows *d)
{
    return d->rows.format == FORMAT_TABLE;
}

/* Cells are put together in the scratch text. */
static void begin_value(struct decode_rows *d, struct bytes type)
{
    row_text(&d->rows, type);
    buffer_truncate(&d->text, 0);
    if (!in_table(d))
        row_json_begin(&d->rows);
}

static void end_value(struct decode_rows *d)
{
    if (in_table(d)) {
        row_text(&d->rows, buffer_bytes(&d->text));
        return;
    }
    decode_spill_json(d);
    row_json_end(&d->rows);
}

void decode_number(struct decode_rows *d, struct number n)
{
    /* As a number it would have the table align the whole column to the right. */
    if (in_table(d))
        row_word(&d->rows, human_exact(n).text);
    else
        row_number(&d->rows, n);
}

static void put_member(struct buffer *out, const char *name, double value)
{
    buffer_printf(out, ",\"%s\":", name);
    if (isnan(value))
        buffer_puts(out, "null");
    else
        json_number(out, number_f64(value));
}

static void put_fault(struct decode_rows *d, const char *cause)
{
    buffer_puts(&d->text, in_table(d) ? "unreadable: " : "{\"error\":");
    (in_table(d) ? buffer_add : json_quote)(&d->text, bytes_of(cause));
    buffer_repeat(&d->text, "}", !in_table(d));
}

static void put_histogram(struct decode_rows *d, const struct histogram *h)
{
    struct buffer *const out = &d->text;
    if (in_table(d)) {
        buffer_printf(out, "%s value%s", human_real(h->count, 15).text, h->count == 1 ? "" : "s");
        if (h->len)
            buffer_printf(out, " from %s to %s, in %s", human_real(h->min, TABLE_DIGITS).text,
                          human_real(h->max, TABLE_DIGITS).text, human_plural(h->len, "bucket").text);
        return;
    }
    buffer_puts(out, "{\"count\":");
    json_number(out, number_f64(h->count));
    put_member(out, "min", h->min);
    put_member(out, "max", h->max);
    buffer_puts(out, ",\"buckets\":[");
    for (size_t i = 0; i < h->len; i++) {
        const double parts[] = {h->buckets[i].left, h->buckets[i].right, h->buckets[i].count};
        for (size_t j = 0; j < COUNT_OF(parts); j++) {
            buffer_puts(out, j ? "," : i ? ",[" : "[");
            json_number(out, number_f64(parts[j]));
        }
        buffer_putc(out, ']');
    }
    buffer_puts(out, "]}");
}

static void put_media_item(struct buffer *out, const struct media_item *item, bool is_audio)
{
    const double unknown = (double)NAN;
    buffer_printf(out, "{\"format\":\"%s\"", media_format_name(item->format));
    if (is_audio) {
        put_member(out, "seconds", item->sample_rate ? item->seconds : unknown);
        put_member(out, "sample_rate", item->sample_rate ? item->sample_rate : unknown);
        put_member(out, "channels", item->channels ? item->channels : unknown);
    } else {
        put_member(out, "width", item->width ? item->width : unknown);
        put_member(out, "height", item->height ? item->height : unknown);
    }
    buffer_printf(out, ",\"bytes\":%zu}", item->encoded.len);
}

static void put_media(struct decode_rows *d, struct media_items items, bool is_audio)
{
    struct buffer *const out = &d->text;
    const size_t shown = in_table(d) ? MIN(items.len, MOST_MEDIA_IN_TABLE) : items.len;
    buffer_puts(out, !in_table(d) ? "[" : items.len ? "" : "none");
    for (size_t i = 0; i < shown; i++) {
        buffer_repeat(out, in_table(d) ? "; " : ",", i > 0);
        in_table(d) ? preview_media(out, &items.at[i]) : put_media_item(out, &items.at[i], is_audio);
    }
    if (shown < items.len)
        buffer_printf(out, "; and %zu more", items.len - shown);
    buffer_repeat(out, "]", !in_table(d));
}

static void put_element(struct decode_rows *d, const struct tensor *t, uint64_t index)
{
    uint8_t element[LARGEST_ELEMENT] = {0};
    if (t->dtype == DTYPE_STRING && in_table(d))
        preview_bytes(&d->text, tensor_string(t, index), TABLE_ROOM);
    else if (t->dtype == DTYPE_STRING)
        json_bytes(&d->text, tensor_string(t, index));
    else if (in_table(d) && dtype_info(t->dtype)->class != CLASS_BOOL && dtype_info(t->dtype)->class != CLASS_COMPLEX)
        preview_number(&d->text, tensor_number(t, index), false);
    else if (tensor_read(t, index, 1, element, &(struct error){0}))
        json_element(&d->text, t->dtype, element);
}

static void put_elements(struct decode_rows *d, const struct tensor *t)
{
    const uint64_t count = MIN(t->count, MAX(t->stored, LIMIT_DECODED_REPEATS));
    uint64_t i = 0;
    buffer_repeat(&d->text, "[", !in_table(d));
    for (; i < count && (!in_table(d) || d->text.len < TABLE_ROOM); i++) {
        buffer_repeat(&d->text, in_table(d) ? ", " : ",", i > 0);
        put_element(d, t, i);
        if (!in_table(d))
            decode_spill_json(d);
    }
    buffer_puts(&d->text, !in_table(d) ? "]" : i < t->count ? ", …" : "");
}

static void put_tensor(struct decode_rows *d, const struct tensor *t)
{
    buffer_printf(&d->text, in_table(d) ? "%s" : "{\"dtype\":\"%s\",\"shape\":", dtype_name(t->dtype));
    shape_format(&d->text, t->shape, in_table(d) ? "?" : "null");
    buffer_puts(&d->text, !in_table(d) ? ",\"values\":" : t->count ? " " : "");
    put_elements(d, t);
    buffer_repeat(&d->text, "}", !in_table(d));
}

static void write_histogram(struct decode_rows *d, const struct logged_value *v)
{
    struct histogram histogram;
    struct error err;
    begin_value(d, bytes_of("histogram"));
    histogram_from_value(v, &d->arena, &histogram, &err) ? put_histogram(d, &histogram) : put_fault(d, err.text);
    end_value(d);
}

static void write_media(struct decode_rows *d, const struct logged_value *v, bool is_audio)
{
    struct media_items items;
    struct error err;
    begin_value(d, bytes_of(is_audio ? "audio" : "image"));
    media_from_value(v, &d->arena, &items, &err) ? put_media(d, items, is_audio) : put_fault(d, err.text);
    end_value(d);
}

static void write_tensor(struct decode_rows *d, const struct tensor *t, struct bytes plugin)
{
    const bool is_text = bytes_is(plugin, "text") && t->dtype == DTYPE_STRING && !t->fault;
    if (is_text && t->count == 1 && !in_table(d)) {
        row_word(&d->rows, "text");
        row_content(&d->rows, tensor_string(t, 0));
        return;
    }
    begin_value(d, plugin.len && !bytes_is(plugin, "scalars") ? plugin : bytes_of("tensor"));
    if (t->fault)
        put_fault(d, t->fault);
    else if (is_text && t->count == 1)
        put_element(d, t, 0);
    else
        put_tensor(d, t);
    end_value(d);
}

void decode_value(struct decode_rows *d, const struct logged_value *v, struct bytes plugin)
{
    const bool is_tensor = v->form == FORM_TENSOR;
    const bool is_audio = v->form == FORM_AUDIO || (is_tensor && bytes_is(plugin, "audio"));
    if (v->form == FORM_HISTOGRAM || (is_tensor && bytes_is(plugin, "histograms"))) {
        write_histogram(d, v);
    } else if (is_audio || v->form == FORM_IMAGE || (is_tensor && bytes_is(plugin, "images"))) {
        write_media(d, v, is_audio);
    } else if (is_tensor && !bytes_is(plugin, "hparams")) { /* whose tensor is a dummy */
        write_tensor(d, &v->tensor, plugin);
    } else {
        row_text(&d->rows, plugin.len ? plugin : bytes_of(v->form == FORM_OBSOLETE ? "histogram" : "empty"));
        row_null(&d->rows);
    }
}
