#include "format/onnx/torch_export.h"

#include "base/words.h"
#include "data/tensor_role.h"
#include "format/proto/message.h"

enum { LONGEST_SCOPES = 8192, LONGEST_MODULE = 512 };

/* The text is a Python list: ['', 'net', 'net.layers.0', 'net.layers.0.fc', 'linear']. Each module's name starts with
 * its parent's, and the last item is the op. */
static const struct name *scoped_name(struct bytes list, const struct name *own)
{
    struct buffer name = {0};
    struct bytes parent = bytes_of("");
    for (bytes_cut(&list, '\''); list.len && name.len < LONGEST_MODULE;) {
        const struct bytes module = bytes_cut(&list, '\'');
        bytes_cut(&list, '\'');
        const bool extends =
            parent.len && module.len > parent.len && bytes_equal(bytes_at(module.data, parent.len), parent);
        buffer_truncate(&name, extends || !list.len ? name.len : 0);
        if (list.len && module.len) {
            buffer_add(&name, bytes_from(module, extends ? parent.len + 1 : 0));
            buffer_putc(&name, '/');
        }
        parent = module;
    }
    buffer_printf(&name, "%.200s", own->text + (bytes_starts(name_bytes(own), "node_") ? strlen("node_") : 0));
    return name_of_buffer(&name);
}

const struct name *export_scoped_name(const Pb__OnnxNode *m, const struct name *own)
{
    for (size_t i = 0; i < m->n_notes; i++)
        if (bytes_is(message_bytes(m->notes[i]->key), "pkg.torch.onnx.name_scopes") &&
            m->notes[i]->value.len <= LONGEST_SCOPES)
            return scoped_name(message_bytes(m->notes[i]->value), own);
    return NULL;
}

const struct name *export_name_by_weight(const struct name *weight, const struct name *own)
{
    const struct bytes module = key_module(name_bytes(weight));
    return module.len && bytes_starts(name_bytes(own), "node_")
               ? name_format("%.*s/%.200s", (int)MIN(module.len, LONGEST_MODULE), module.data,
                             own->text + strlen("node_"))
               : NULL;
}

/* Such as val_12, onnx::Add_301, 57, or the op that it was the result of. A weight keeps the name that it has in the
 * model, unless it is transposed for a product. */
static bool is_made_up(struct bytes name)
{
    return !bytes_has(name, ".") && !bytes_has(name, "/") &&
           (bytes_unnumbered(name).len < name.len || (name.len && is_digit(name.data[0])) ||
            word_is_in(name, "expand embedding unsqueeze where triu tril cos sin add mul view slice masked_fill"));
}

bool export_is_folded(const struct node_def *initializer, const struct name *op)
{
    const struct shape shape = initializer->variable.shape;
    const struct bytes name = name_bytes(initializer->name);
    size_t long_axes = 0;
    for (uint32_t i = 0; i < shape.rank; i++)
        long_axes += shape.sizes[i] > 1;
    /* With one long axis it may be a bias or a scale. */
    return tensor_role_by_name(bytes_of(""), name, initializer->variable.dtype, shape) == AS_CONSTANT ||
           ((long_axes > 1 || name_is(op, "Expand")) && is_made_up(name) &&
            word_is_in(name_bytes(op), "add sub mul div where concat expand attention rotaryembedding"));
}
