/* An Example is one row in CSV and JSON, and a row for each feature in a table. */
#include "base/human.h"
#include "load/fetch/preview.h"
#include "report/decode/decode_rows.h"
#include "report/json.h"

enum { TABLE_ROOM = 40, SPILL_BYTES = 64 << 10 };

const char *example_fields(enum row_format format)
{
    return format == FORMAT_TABLE ? "record feature type length values" : "record features feature_lists";
}

static void put_list(struct decode_rows *d, struct value_list values)
{
    buffer_putc(&d->text, '[');
    while (values.left) {
        if (values.type == FEATURE_BYTES)
            json_bytes(&d->text, value_take_bytes(&values));
        else
            json_number(&d->text, value_take_number(&values));
        if (values.left)
            buffer_putc(&d->text, ',');
        if (d->text.len >= SPILL_BYTES)
            decode_spill_json(d);
    }
    buffer_putc(&d->text, ']');
}

static void write_object(struct decode_rows *d, const feature_set *features, size_t from, size_t to)
{
    row_json_begin(&d->rows);
    buffer_truncate(&d->text, 0);
    buffer_putc(&d->text, '{');
    for (size_t i = from; i < to; i++) {
        struct feature f = features->at[i];
        buffer_repeat(&d->text, ",", i > from);
        json_quote(&d->text, f.name);
        buffer_puts(&d->text, f.is_sequence ? ":[" : ":");
        for (struct value_list values; feature_take(&f, &values);) {
            put_list(d, values);
            buffer_repeat(&d->text, ",", f.lists_left > 0);
        }
        buffer_repeat(&d->text, "]", f.is_sequence);
    }
    buffer_putc(&d->text, '}');
    decode_spill_json(d);
    row_json_end(&d->rows);
}

static void write_whole(struct decode_rows *d, const feature_set *features)
{
    size_t plain = 0;
    while (plain < features->len && !features->at[plain].is_sequence)
        plain++;
    row_number(&d->rows, number_u64(d->record));
    write_object(d, features, 0, plain);
    if (plain < features->len)
        write_object(d, features, plain, features->len);
    else
        row_null(&d->rows);
    decode_end_row(d);
}

static void write_line(struct decode_rows *d, const struct feature *f)
{
    struct rows *const rows = &d->rows;
    row_number(rows, number_u64(d->record));
    row_text(rows, f->name);
    buffer_truncate(&d->text, 0);
    preview_type(&d->text, f->type, f->is_sequence);
    row_text(rows, buffer_bytes(&d->text));
    row_number(rows, number_u64(f->length));
    buffer_truncate(&d->text, 0);
    preview_feature(&d->text, *f, (struct preview){.room = TABLE_ROOM});
    row_text(rows, d->text.len ? buffer_bytes(&d->text) : bytes_of("-"));
    decode_end_row(d);
}

static void keep_matching(feature_set *features, struct regex *filter)
{
    size_t kept = 0;
    VEC_EACH (i, features)
        if (regex_matches(filter, features->at[i].name))
            features->at[kept++] = features->at[i];
    features->len = kept;
}

void example_write(struct decode_rows *d, feature_set *features)
{
    if (d->filter)
        keep_matching(features, d->filter);
    if (d->filter && !features->len)
        return;
    example_sort(features);
    if (d->rows.format != FORMAT_TABLE) {
        write_whole(d, features);
        return;
    }
    if (!features->len)
        write_line(d, &(struct feature){.name = bytes_of("-")});
    VEC_EACH (i, features)
        write_line(d, &features->at[i]);
}
