#include "report/graph/attr_writer.h"

#include "base/text.h"
#include "graph/attr_text.h"
#include "report/json.h"

enum { VALUE_COLUMNS = 60, ATTR_COLUMNS = 32, ALL_ATTRS_COLUMNS = 160 };

static void cut_short(struct buffer *text, size_t start, int columns)
{
    const size_t end = start + text_fit(bytes_from(buffer_bytes(text), start), columns);
    if (end == text->len)
        return;
    buffer_truncate(text, end);
    buffer_puts(text, "…");
}

void row_brief(struct rows *r, struct bytes text, int columns)
{
    struct buffer brief = {0};
    buffer_add(&brief, text);
    cut_short(&brief, 0, columns);
    if (brief.len)
        row_text(r, buffer_bytes(&brief));
    else
        row_null(r);
    buffer_free(&brief);
}

static void json_type(struct buffer *out, enum dtype type)
{
    if (dtype_name(type))
        json_quote(out, bytes_of(dtype_name(type)));
    else
        buffer_puts(out, "null");
}

static void json_item(struct buffer *out, enum attr_kind kind, const union attr_item *item)
{
    switch (kind) {
    case ATTR_INT:
    case ATTR_FLOAT:
        json_number(out, kind == ATTR_INT ? number_i64(item->integer) : number_f32(item->real));
        break;
    case ATTR_BOOL:
        buffer_puts(out, item->integer ? "true" : "false");
        break;
    case ATTR_TYPE:
        json_type(out, item->type);
        break;
    case ATTR_SHAPE:
        shape_format(out, item->shape, "null");
        break;
    case ATTR_TENSOR:
        buffer_puts(out, "{\"dtype\":");
        json_type(out, item->tensor->dtype);
        buffer_puts(out, ",\"shape\":");
        shape_format(out, item->tensor->shape, "null");
        buffer_putc(out, '}');
        break;
    case ATTR_FUNCTION:
        json_quote(out, name_bytes(item->function));
        break;
    case ATTR_VERBATIM:
        json_quote(out, item->text);
        break;
    default:
        json_bytes(out, item->text);
    }
}

static void json_attr(struct buffer *out, const struct attr *attr)
{
    buffer_repeat(out, "[", attr->is_list);
    for (size_t i = 0; i < attr->count; i++) {
        buffer_repeat(out, ",", i > 0);
        json_item(out, (enum attr_kind)attr->kind, &attr->items[i]);
    }
    buffer_puts(out, attr->is_list ? "]" : attr->count ? "" : "null");
}

void row_attr(struct rows *r, const struct attr *attr)
{
    struct buffer text = {0};
    const enum attr_kind kind = attr && attr->count && !attr->is_list ? (enum attr_kind)attr->kind : ATTR_NONE;
    if (!attr) {
        row_null(r);
    } else if (kind == ATTR_VERBATIM) {
        row_text(r, attr->items->text);
    } else if (kind == ATTR_TYPE) {
        row_word(r, dtype_name(attr->items->type));
    } else if (r->format == FORMAT_TABLE) {
        attr_describe(&text, attr);
        row_brief(r, buffer_bytes(&text), VALUE_COLUMNS);
    } else if (kind == ATTR_STRING) {
        row_content(r, attr->items->text);
    } else if (kind == ATTR_INT || kind == ATTR_FLOAT) {
        row_number(r, kind == ATTR_INT ? number_i64(attr->items->integer) : number_f32(attr->items->real));
    } else {
        json_attr(&text, attr);
        row_json(r, buffer_bytes(&text));
    }
    buffer_free(&text);
}

static void describe_attrs(struct buffer *out, struct attrs attrs)
{
    for (size_t i = 0; i < attrs.len && out->len < (size_t)ALL_ATTRS_COLUMNS * 4; i++) {
        const struct attr *const attr = &attrs.at[i];
        if (attr->key->text[0] == '_' || attr->kind == ATTR_TYPE || attr->kind == ATTR_TENSOR || !attr->count ||
            (attr->kind == ATTR_STRING && !attr->is_list && !attr->items->text.len))
            continue;
        buffer_printf(out, "%s%s=", out->len ? " " : "", attr->key->text);
        const size_t start = out->len;
        attr_describe(out, attr);
        cut_short(out, start, ATTR_COLUMNS);
    }
}

void row_attrs(struct rows *r, struct attrs attrs)
{
    struct buffer text = {0};
    if (r->format == FORMAT_TABLE) {
        describe_attrs(&text, attrs);
        row_brief(r, buffer_bytes(&text), ALL_ATTRS_COLUMNS);
    } else {
        buffer_putc(&text, '{');
        for (size_t i = 0; i < attrs.len; i++) {
            buffer_repeat(&text, ",", i > 0);
            json_quote(&text, name_bytes(attrs.at[i].key));
            buffer_putc(&text, ':');
            json_attr(&text, &attrs.at[i]);
        }
        buffer_putc(&text, '}');
        row_json(r, buffer_bytes(&text));
    }
    buffer_free(&text);
}
