#include "support/keras_cases.h"

static size_t count_shapes(struct bytes shapes)
{
    size_t count = 0;
    while (bytes_cut(&shapes, ';').len)
        count++;
    return count;
}

static void put_input(struct buffer *out, size_t index, struct bytes shape)
{
    buffer_printf(
        out,
        "{\"class_name\":\"InputLayer\",\"name\":\"%zu\",\"inbound_nodes\":[],\"config\":{\"batch_shape\":", index);
    for (size_t i = 0; i < shape.len; i++)
        buffer_add(out, shape.data[i] == '?' ? bytes_of("null") : bytes_at(shape.data + i, 1));
    buffer_puts(out, "}},");
}

bool keras_case_next(struct bytes *text, struct keras_case *out)
{
    struct bytes rest = bytes_cut(text, '\n');
    while (bytes_starts(rest, "#"))
        rest = bytes_cut(text, '\n');
    if (!rest.len)
        return false;
    *out = (struct keras_case){rest};
    const struct bytes class = bytes_cut(&rest, ' ');
    struct bytes inputs = bytes_cut(&rest, ' ');
    const size_t input_count = count_shapes(inputs);
    out->shapes = bytes_cut(&rest, ' ');
    out->parameters = bytes_cut(&rest, ' ');
    out->trainable = bytes_cut(&rest, ' ');
    buffer_puts(&out->model, "{\"config\":{\"layers\":[");
    for (size_t i = 0; i < input_count; i++)
        put_input(&out->model, i, bytes_cut(&inputs, ';'));
    buffer_printf(&out->model, "{\"class_name\":\"%.*s\",\"name\":\"it\",\"config\":%.*s,\"inbound_nodes\":[[",
                  (int)class.len, class.data, (int)rest.len, rest.data);
    for (size_t i = 0; i < input_count; i++)
        buffer_printf(&out->model, "%s[\"%zu\",0,0]", i ? "," : "", i);
    buffer_puts(&out->model, "]]}],\"output_layers\":[");
    for (size_t i = 0; i < count_shapes(out->shapes); i++)
        buffer_printf(&out->model, "%s[\"it\",0,%zu]", i ? "," : "", i);
    buffer_puts(&out->model, "]}}");
    return true;
}
