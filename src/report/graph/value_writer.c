#include "report/graph/value_writer.h"

#include "base/human.h"
#include "base/text.h"
#include "graph/attr_text.h"
#include "query/tensor/tensor_stats.h"
#include "query/tensor/tensor_text.h"
#include "query/tensor/value_text.h"
#include "report/graph/quantization_field.h"
#include "report/json.h"
#include "report/output.h"

#include <inttypes.h>

enum { NUMPY_WIDTH = 75, LABEL_WIDTH = 12, CHUNK = 4096 };
#define STARTLING_REPEATS UINT64_C(1000000000)

void value_writer_start(struct value_writer *w, enum row_format format, int width, const struct model *m)
{
    *w = (struct value_writer){.width = width ? width : NUMPY_WIDTH};
    rows_start(&w->rows, format, "name source dtype shape values run function file key tag step");
    rows_add_quantization(&w->rows, m);
}

void value_writer_finish(struct value_writer *w)
{
    rows_finish(&w->rows);
}

static bool stream_elements(struct rows *rows, const struct tensor *t, struct error *err)
{
    const size_t size = dtype_info(t->dtype)->size;
    const size_t chunk = size ? CHUNK : 1;
    uint8_t *const raw = xcalloc(CHUNK, LARGEST_ELEMENT);
    struct buffer json = {0};
    bool read = true;
    for (uint64_t first = 0; read && first < t->count; first += chunk) {
        const size_t len = MIN(t->count - first, chunk);
        read = !size || tensor_read(t, first, len, raw, err);
        for (size_t i = 0; read && i < len; i++) {
            buffer_repeat(&json, ",", first + i > 0);
            if (size)
                json_element(&json, t->dtype, raw + i * size);
            else
                json_bytes(&json, tensor_string(t, first + i));
        }
        row_json_add(rows, buffer_bytes(&json));
        buffer_truncate(&json, 0);
    }
    buffer_free(&json);
    free(raw);
    return read;
}

static void write_elements(struct rows *rows, struct value *v)
{
    struct error err;
    if (v->tensor.count - v->tensor.stored > STARTLING_REPEATS)
        complain("writing %s elements, of which the file stores %s", human_grouped(v->tensor.count).text,
                 human_grouped(v->tensor.stored).text);
    row_json_begin(rows);
    row_json_add(rows, bytes_of("["));
    if (!stream_elements(rows, &v->tensor, &err))
        value_give_up(v, &err);
    row_json_add(rows, bytes_of("]"));
    row_json_end(rows);
}

static void write_row(struct rows *rows, const struct value_heading *h, struct value *v)
{
    const bool is_logged = v->source == VALUE_LOGGED;
    char *const name = xformat("%.*s%s", (int)h->name.len, h->name.data, h->slice);
    row_text(rows, *h->slice ? bytes_of(name) : h->name);
    free(name);
    row_word(rows, value_source_name(v->source));
    row_word(rows, dtype_name(v->tensor.dtype));
    row_shape(rows, v->tensor.shape);
    if (v->source == VALUE_NONE)
        row_null(rows);
    else
        write_elements(rows, v);
    row_name(rows, h->run);
    row_name(rows, h->function);
    row_name(rows, v->file ? name_of(v->file) : NULL);
    row_name(rows, v->entry ? name_intern(v->entry->key) : NULL);
    row_name(rows, h->series ? h->series->tag : NULL);
    if (is_logged && h->series)
        row_int(rows, series_last(h->series).step);
    else
        row_null(rows);
    row_quantization(rows, v->tensor.quantization);
    rows_flush(rows);
}

/* Each fact is escaped as it is added, so that no name can start a line of its own. */
PRINTF_LIKE(3, 4) static void put_fact(struct buffer *page, const char *label, const char *format, ...)
{
    struct buffer text = {0};
    va_list args;
    va_start(args, format);
    buffer_vprintf(&text, format, args);
    va_end(args);
    buffer_printf(page, "%-*s", LABEL_WIDTH, label);
    text_escape(page, buffer_bytes(&text));
    buffer_putc(page, '\n');
    buffer_free(&text);
}

static void put_history(struct buffer *page, const struct series *s)
{
    struct buffer text = {0};
    history_describe(&text, s);
    put_fact(page, "logged as", "%s: %s", s->tag->text, buffer_text(&text));
    buffer_truncate(&text, 0);
    history_draw(&text, s, STATS_BINS);
    if (text.len)
        put_fact(page, "", "%s", buffer_text(&text));
    buffer_free(&text);
}

static void put_origin(struct buffer *page, const struct value_heading *h, const struct value *v)
{
    struct buffer type = {0};
    type_describe(&type, (struct handle){v->tensor.dtype, v->tensor.shape}, "");
    text_escape(page, h->name);
    buffer_printf(page, "%s%s%s\n", h->slice, type.len ? "  " : "", buffer_text(&type));
    buffer_truncate(&type, 0);
    if (!name_is(h->run, "."))
        put_fact(page, "run", "%s", h->run->text);
    if (h->function)
        put_fact(page, "function", "%s", h->function->text);
    if (v->source == VALUE_CONST || v->source == VALUE_CHECKPOINT)
        put_fact(page, v->source == VALUE_CONST ? "constant in" : "checkpoint", "%s", v->file);
    if (v->source == VALUE_COMPUTED)
        put_fact(page, "computed", "from %s", v->file);
    struct bytes name = h->name;
    if (v->source == VALUE_CHECKPOINT && !bytes_equal(v->entry->key, bytes_cut(&name, ':')))
        put_fact(page, "key", "%s%s", v->entry->key.data, v->slice.len ? " (one partition of it)" : "");
    if (v->tensor.quantization) {
        quantization_describe(&type, v->tensor.quantization);
        put_fact(page, "quantized", "%s", buffer_text(&type));
    }
    if (h->series)
        put_history(page, h->series);
    buffer_free(&type);
}

static void put_stats(struct buffer *page, const struct tensor_stats *stats, int width)
{
    struct stat_text figures[MOST_STAT_TEXTS];
    struct buffer text = {0};
    const size_t count = tensor_stats_describe(stats, figures);
    for (size_t i = 0; i < count; i++)
        buffer_printf(&text, "%s%s %s", i ? "  " : "", figures[i].label, figures[i].text);
    buffer_printf(page, "\n%s%s%s\n", stats->measure ? stats->measure : "", stats->measure ? ": " : "",
                  buffer_text(&text));
    buffer_truncate(&text, 0);
    tensor_stats_draw(&text, stats, width);
    for (struct bytes rest = buffer_bytes(&text); rest.len; buffer_putc(page, '\n'))
        text_escape(page, bytes_cut(&rest, '\n'));
    buffer_free(&text);
}

static void write_page(const struct value_writer *w, const struct value_heading *h, struct value *v)
{
    struct buffer page = {0};
    struct excerpt excerpt = {0};
    struct tensor_stats stats = {0};
    struct error err;
    if (v->source != VALUE_NONE && !(excerpt_read(&excerpt, &v->tensor, EXCERPT_USUAL, &err) &&
                                     tensor_stats_compute(&stats, &v->tensor, NULL, &err)))
        value_give_up(v, &err);
    buffer_repeat(&page, "\n", w->written > 0);
    put_origin(&page, h, v);
    if (v->source != VALUE_NONE) {
        buffer_putc(&page, '\n');
        excerpt_print(&page, &excerpt, w->width);
        buffer_putc(&page, '\n');
        if (v->tensor.count > 1)
            put_stats(&page, &stats, w->width);
    }
    output_flush(&page);
    buffer_free(&page);
    excerpt_free(&excerpt);
}

void value_write(struct value_writer *w, const struct value_heading *heading, struct value *v)
{
    if (w->rows.format == FORMAT_TABLE && !rows_are_styled())
        write_page(w, heading, v);
    else
        write_row(&w->rows, heading, v);
    w->written++;
}
