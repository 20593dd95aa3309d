#include "report/rows.h"

#include "base/human.h"
#include "base/text.h"
#include "report/json.h"
#include "report/output.h"

#include <ctype.h>
#include <math.h>
#include <unistd.h>

enum { FLUSH_BYTES = 128 << 10, HELD_BYTES = 4 << 20, TABLE_DIGITS = 6 };

/* A longer cell sticks out, rather than push every row apart. Names are as long as paths, and still line up. */
enum { WIDEST_PADDING = 80, WIDEST_NAME_PADDING = 512 };

static struct row_style style;

void rows_set_style(struct row_style wanted)
{
    style = wanted;
}

bool rows_are_styled(void)
{
    return style.markdown || style.columns;
}

/* A spreadsheet runs a cell that starts like a formula, so such text gets a leading quote mark. */
static void put_csv_text(const struct rows *r, struct buffer *out, struct bytes text)
{
    bool quoted = false;
    for (size_t i = 0; i < text.len; i++)
        quoted = quoted || (text.data[i] && strchr(",\"\r\n", text.data[i]));
    buffer_repeat(out, "\"", quoted);
    if (text.len && text.data[0] && strchr("=+-@\t\r", text.data[0]))
        buffer_putc(out, '\'');
    while (text.len) {
        const uint8_t *const start = text.data;
        const uint32_t c = text_next(&text);
        const bool is_control = c < 0x20 || (c >= 0x7F && c < 0xA0);
        const bool is_layout = c == '\t' || c == '\n' || c == '\r';
        if (r->to_terminal ? !text_is_visible(c) : is_control && !is_layout) {
            text_escape(out, bytes_at(start, (size_t)(text.data - start)));
        } else {
            buffer_repeat(out, "\"", c == '"');
            text_put(out, c);
        }
    }
    buffer_repeat(out, "\"", quoted);
}

static void put_text(const struct rows *r, struct buffer *out, struct bytes text)
{
    if (r->format == FORMAT_JSONL)
        json_quote(out, text);
    else if (r->format == FORMAT_CSV)
        put_csv_text(r, out, text);
    else
        text_escape(out, text);
}

/* Where finished cells go. */
static struct buffer *sink(struct rows *r)
{
    return r->format == FORMAT_TABLE ? &r->held : &r->out;
}

static struct buffer *destination(struct rows *r)
{
    return rows_are_styled() ? &r->row : sink(r);
}

/* Text from a file must not become emphasis, a link, HTML or another cell. */
static void put_markdown(struct buffer *out, struct bytes text)
{
    for (size_t i = 0; i < text.len; i++) {
        const uint8_t c = text.data[i];
        const uint8_t next = i + 1 < text.len ? text.data[i + 1] : ' ';
        const bool within_word = i > 0 && isalnum(text.data[i - 1]) && isalnum(next);
        buffer_repeat(out, "\\",
                      strchr("\\|*`<&~$", c) || (c == '_' && !within_word) ||
                          (c == ']' && (next == '(' || next == '[')));
        buffer_putc(out, (char)c);
    }
}

static void put_cell(struct rows *r, const struct row_column *column, struct bytes text)
{
    buffer_add(&r->out, buffer_bytes(&column->key));
    (style.markdown ? put_markdown : buffer_add)(sink(r), text);
    if (r->format == FORMAT_TABLE)
        buffer_putc(&r->held, '\0');
}

void rows_add_field(struct rows *r, struct bytes field)
{
    VEC_PUSH(&r->columns, (struct row_column){.field = name_intern(field)});
}

void rows_start(struct rows *r, enum row_format format, const char *fields)
{
    *r =
        (struct rows){.format = format == FORMAT_DEFAULT ? FORMAT_TABLE : format, .to_terminal = isatty(STDOUT_FILENO)};
    for (struct bytes rest = bytes_of(fields); rest.len;)
        rows_add_field(r, bytes_cut(&rest, ' '));
}

static _Noreturn void refuse_column(const struct rows *r, struct bytes wanted)
{
    struct buffer fields = {0};
    VEC_EACH (i, &r->columns)
        buffer_printf(&fields, "%s%s", i ? "," : "", r->columns.at[i].field->text);
    complain("--columns: no field is named '%.*s'; there are %s", (int)wanted.len, wanted.data, buffer_text(&fields));
    buffer_free(&fields);
    quick_exit(EXIT_TROUBLE);
}

static void choose_columns(struct rows *r)
{
    for (size_t i = 0; !style.columns && i < r->columns.len; i++)
        VEC_PUSH(&r->order, i);
    for (struct bytes rest = bytes_of(style.columns ? style.columns : ""); rest.len;) {
        const struct bytes wanted = bytes_cut(&rest, ',');
        size_t at = 0;
        while (at < r->columns.len && !bytes_equal(name_bytes(r->columns.at[at].field), wanted))
            at++;
        if (at == r->columns.len)
            refuse_column(r, wanted);
        bool repeated = false;
        VEC_EACH (i, &r->order)
            repeated = repeated || r->order.at[i] == at;
        if (!repeated)
            VEC_PUSH(&r->order, at);
    }
}

static struct row_column *written_column(const struct rows *r, size_t position)
{
    return &r->columns.at[r->order.at[position % r->order.len]];
}

static void put_header(struct rows *r)
{
    struct buffer heading = {0};
    choose_columns(r);
    r->last_shown = r->order.len - 1;
    VEC_EACH (i, &r->order) {
        struct row_column *const column = written_column(r, i);
        buffer_truncate(&heading, 0);
        put_text(r, &heading, name_bytes(column->field));
        if (r->format == FORMAT_JSONL) {
            buffer_printf(&column->key, "%c%s:", i ? ',' : '{', buffer_text(&heading));
        } else {
            buffer_repeat(&column->key, ",", r->format == FORMAT_CSV && i > 0);
            put_cell(r, column, buffer_bytes(&heading));
        }
    }
    buffer_repeat(&r->out, "\n", r->format == FORMAT_CSV);
    buffer_free(&heading);
    r->begun = true;
}

static void put_rule(struct rows *r)
{
    VEC_EACH (i, &r->order) {
        buffer_putc(&r->out, '|');
        buffer_repeat(&r->out, "-", written_column(r, i)->width + 1);
        buffer_putc(&r->out, written_column(r, i)->numeric ? ':' : '-');
    }
    buffer_puts(&r->out, "|\n");
    r->ruled = true;
}

static bool comes_before(const struct row_column *a, const struct row_column *b)
{
    return a->has_values != b->has_values ? a->has_values : a->importance > b->importance;
}

/* The first column always stays. One with no values goes, unless there is room for all. */
static void leave_out_columns(struct rows *r)
{
    enum { GAP = 2 };
    int room = r->most_width + GAP;
    VEC_EACH (i, &r->columns)
        room -= r->columns.at[i].width + GAP;
    if (room >= 0)
        return;
    room = r->most_width - r->columns.at[0].width;
    struct row_column **const ranked = xcalloc(r->columns.len, sizeof *ranked);
    for (size_t i = 1; i < r->columns.len; i++) {
        size_t at = i;
        for (; at > 1 && comes_before(&r->columns.at[i], ranked[at - 1]); at--)
            ranked[at] = ranked[at - 1];
        ranked[at] = &r->columns.at[i];
    }
    for (size_t i = 1; i < r->columns.len; i++) {
        ranked[i]->is_left_out = !ranked[i]->has_values || ranked[i]->width + GAP > room;
        room -= ranked[i]->is_left_out ? 0 : ranked[i]->width + GAP;
    }
    while (r->columns.at[r->last_shown].is_left_out)
        r->last_shown--;
    for (size_t i = 1; i < r->columns.len; i++)
        if (ranked[i]->is_left_out)
            VEC_PUSH(&r->left_out, ranked[i]->field);
    free((void *)ranked);
}

static void name_left_out(const struct rows *r)
{
    enum { MOST_NAMED = 6 };
    struct buffer names = {0};
    for (size_t i = 0; i < MIN(r->left_out.len, MOST_NAMED); i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", r->left_out.at[i]->text);
    if (r->left_out.len > MOST_NAMED)
        buffer_printf(&names, " and %zu more", r->left_out.len - MOST_NAMED);
    if (r->left_out.len)
        complain("no room for %s; --columns picks fields, and a pipe gets them all", buffer_text(&names));
    buffer_free(&names);
}

void rows_fit(struct rows *r)
{
    r->most_width = r->format == FORMAT_TABLE && !rows_are_styled() ? output_width() : 0;
}

/* Columns only ever widen, so a long table stays nearly aligned without being held whole. */
static void lay_out_table(struct rows *r)
{
    for (size_t at = 0, i = 0; at < r->held.len; at += strlen(r->held.at + at) + 1, i++) {
        struct row_column *const column = written_column(r, i);
        const int width = text_width(bytes_of(r->held.at + at));
        column->width =
            MAX(column->width, MIN(width, column->name || r->most_width ? WIDEST_NAME_PADDING : WIDEST_PADDING));
    }
    if (r->most_width && r->held.len)
        leave_out_columns(r);
    r->most_width = 0;
    for (size_t at = 0, i = 0; at < r->held.len; at += strlen(r->held.at + at) + 1, i++) {
        const struct row_column *const column = written_column(r, i);
        const bool is_last = i % r->order.len == r->last_shown;
        if (column->is_left_out)
            continue;
        const int padding = column->width - text_width(bytes_of(r->held.at + at));
        buffer_repeat(&r->out, "| ", style.markdown);
        buffer_repeat(&r->out, " ", column->numeric ? padding : 0);
        buffer_puts(&r->out, r->held.at + at);
        buffer_repeat(&r->out, " ", column->numeric || (is_last && !style.markdown) ? 0 : padding);
        buffer_puts(&r->out, style.markdown ? is_last ? " |\n" : " " : is_last ? "\n" : "  ");
        if (style.markdown && is_last && !r->ruled)
            put_rule(r);
    }
    buffer_truncate(&r->held, 0);
}

void rows_flush(struct rows *r)
{
    if (r->format == FORMAT_CSV && !r->begun)
        put_header(r);
    lay_out_table(r);
    output_flush(&r->out);
}

uint64_t rows_finish(struct rows *r)
{
    if (r->count)
        rows_flush(r);
    name_left_out(r);
    VEC_FREE(&r->left_out);
    VEC_EACH (i, &r->columns) {
        buffer_free(&r->columns.at[i].key);
        buffer_free(&r->columns.at[i].written_name);
    }
    VEC_FREE(&r->columns);
    VEC_FREE(&r->order);
    buffer_free(&r->row);
    buffer_free(&r->out);
    buffer_free(&r->held);
    return r->count;
}

static struct buffer *begin_cell(struct rows *r)
{
    if (!r->begun)
        put_header(r);
    r->columns.at[r->column].has_values = true;
    if (rows_are_styled())
        r->columns.at[r->column].start = r->row.len;
    else
        buffer_add(&r->out, buffer_bytes(&r->columns.at[r->column].key));
    return destination(r);
}

static void put_styled_row(struct rows *r)
{
    VEC_EACH (i, &r->order) {
        const struct row_column *const column = written_column(r, i);
        put_cell(r, column, bytes_at(buffer_text(&r->row) + column->start, column->end - column->start));
    }
    buffer_truncate(&r->row, 0);
}

static void end_cell(struct rows *r)
{
    if (rows_are_styled())
        r->columns.at[r->column].end = r->row.len;
    else if (r->format == FORMAT_TABLE)
        buffer_putc(&r->held, '\0');
    if (++r->column < r->columns.len)
        return;
    if (rows_are_styled())
        put_styled_row(r);
    r->column = 0;
    r->count++;
    if (r->format == FORMAT_JSONL)
        buffer_putc(&r->out, '}');
    if (r->format != FORMAT_TABLE)
        buffer_putc(&r->out, '\n');
    if (r->out.len >= FLUSH_BYTES || r->held.len >= HELD_BYTES)
        rows_flush(r);
}

static void row_literal(struct rows *r, const char *text)
{
    buffer_puts(begin_cell(r), text);
    end_cell(r);
}

void row_null(struct rows *r)
{
    struct row_column *const column = &r->columns.at[r->column];
    const bool had_values = column->has_values;
    buffer_puts(begin_cell(r), r->format == FORMAT_JSONL ? "null" : r->format == FORMAT_TABLE ? "-" : "");
    column->has_values = had_values;
    end_cell(r);
}

void row_bool(struct rows *r, bool value)
{
    row_literal(r, value ? "true" : "false");
}

void row_number(struct rows *r, struct number n)
{
    struct buffer *const out = begin_cell(r);
    r->columns.at[r->column].numeric = true;
    if (r->format == FORMAT_JSONL) {
        json_number(out, n);
    } else if (r->format == FORMAT_TABLE && !r->exact && (n.type == NUMBER_F32 || n.type == NUMBER_F64)) {
        buffer_puts(out, human_real(n.real, TABLE_DIGITS).text);
    } else {
        const size_t start = out->len;
        buffer_truncate(out, start + number_format(n, buffer_extend(out, NUMBER_TEXT_MAX)));
    }
    end_cell(r);
}

void row_int(struct rows *r, int64_t value)
{
    row_number(r, number_i64(value));
}

void row_real(struct rows *r, double value)
{
    if (isnan(value))
        row_null(r);
    else
        row_number(r, number_f64(value));
}

void row_time(struct rows *r, double unix_time)
{
    if (isnan(unix_time))
        row_null(r);
    else if (r->format == FORMAT_TABLE && !r->exact)
        row_literal(r, human_time(unix_time, "%Y-%m-%d %H:%M:%S").text);
    else
        row_number(r, number_f64(unix_time));
}

void row_name(struct rows *r, const struct name *name)
{
    struct row_column *const column = &r->columns.at[r->column];
    if (!name) {
        row_null(r);
        return;
    }
    if (column->name != name) {
        column->name = name;
        buffer_truncate(&column->written_name, 0);
        put_text(r, &column->written_name, name_bytes(name));
    }
    buffer_add(begin_cell(r), buffer_bytes(&column->written_name));
    end_cell(r);
}

void row_word(struct rows *r, const char *word)
{
    if (word)
        row_content(r, bytes_of(word));
    else
        row_null(r);
}

void row_text(struct rows *r, struct bytes text)
{
    put_text(r, begin_cell(r), text);
    end_cell(r);
}

void row_content(struct rows *r, struct bytes content)
{
    if (r->format == FORMAT_JSONL)
        json_bytes(begin_cell(r), content);
    else
        put_text(r, begin_cell(r), content);
    end_cell(r);
}

void row_json_begin(struct rows *r)
{
    buffer_repeat(begin_cell(r), "\"", r->format == FORMAT_CSV);
}

void row_json_add(struct rows *r, struct bytes json)
{
    if (r->format == FORMAT_TABLE)
        text_escape(destination(r), json);
    else if (r->format == FORMAT_JSONL)
        buffer_add(destination(r), json);
    for (size_t i = 0; r->format == FORMAT_CSV && i < json.len; i++)
        memset(buffer_extend(destination(r), json.data[i] == '"' ? 2 : 1), json.data[i], json.data[i] == '"' ? 2 : 1);
    if (r->out.len >= FLUSH_BYTES)
        output_flush(&r->out);
}

void row_json_end(struct rows *r)
{
    buffer_repeat(destination(r), "\"", r->format == FORMAT_CSV);
    end_cell(r);
}

void row_json(struct rows *r, struct bytes json)
{
    row_json_begin(r);
    row_json_add(r, json);
    row_json_end(r);
}

void row_datum(struct rows *r, struct datum d)
{
    if (d.kind == DATUM_NUMBER)
        row_number(r, d.number);
    else if (d.kind == DATUM_BOOL)
        row_bool(r, d.number.integer != 0);
    else if (d.kind == DATUM_TEXT)
        row_content(r, name_bytes(d.text));
    else
        row_null(r);
}

void row_shape(struct rows *r, struct shape shape)
{
    struct buffer text = {0};
    shape_format(&text, shape, r->format == FORMAT_TABLE ? "?" : "null");
    if (shape.has_rank)
        row_json(r, buffer_bytes(&text));
    else
        row_null(r);
    buffer_free(&text);
}
