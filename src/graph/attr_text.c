#include "graph/attr_text.h"

#include "base/human.h"
#include "base/text.h"

enum { MOST_ITEMS = 200, LONGEST_TEXT = 2000 };

void type_describe(struct buffer *out, struct handle type, const char *unknown)
{
    if (!type.dtype && !type.shape.has_rank) {
        buffer_puts(out, unknown);
        return;
    }
    buffer_printf(out, "%s ", type.dtype ? dtype_name(type.dtype) : "?");
    shape_format(out, type.shape, "?");
}

static void describe_text(struct buffer *out, struct bytes text, const char *quote)
{
    if (!text_is_utf8(text)) {
        buffer_printf(out, "(%s, not text)", human_plural(text.len, "byte").text);
        return;
    }
    const size_t shown = text_fit(text, LONGEST_TEXT);
    buffer_puts(out, quote);
    buffer_add(out, bytes_at(text.data, shown));
    buffer_puts(out, quote);
    if (shown < text.len)
        buffer_printf(out, "… (%s)", human_plural(text.len, "byte").text);
}

static void describe_item(struct buffer *out, enum attr_kind kind, const union attr_item *item)
{
    switch (kind) {
    case ATTR_INT:
    case ATTR_FLOAT:
        buffer_puts(out, human_exact(kind == ATTR_INT ? number_i64(item->integer) : number_f32(item->real)).text);
        break;
    case ATTR_BOOL:
        buffer_puts(out, item->integer ? "true" : "false");
        break;
    case ATTR_TYPE:
        buffer_puts(out, item->type ? dtype_name(item->type) : "?");
        break;
    case ATTR_SHAPE:
        shape_format(out, item->shape, "?");
        break;
    case ATTR_TENSOR:
        type_describe(out, (struct handle){item->tensor->dtype, item->tensor->shape}, "?");
        break;
    case ATTR_FUNCTION:
        buffer_add(out, name_bytes(item->function));
        break;
    default:
        describe_text(out, item->text, kind == ATTR_STRING ? "\"" : "");
    }
}

void attr_describe(struct buffer *out, const struct attr *attr)
{
    buffer_repeat(out, "[", attr->is_list);
    for (size_t i = 0; i < MIN(attr->count, MOST_ITEMS); i++) {
        buffer_repeat(out, ", ", i > 0);
        describe_item(out, (enum attr_kind)attr->kind, &attr->items[i]);
    }
    if (attr->count > MOST_ITEMS)
        buffer_printf(out, ", … (%s)", human_plural(attr->count, "item").text);
    buffer_repeat(out, "]", attr->is_list);
}
