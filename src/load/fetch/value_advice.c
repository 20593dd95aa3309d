#include "load/fetch/value_advice.h"

#include "base/human.h"

enum { MOST_FEEDS_NAMED = 12 };

static void explain_needs(struct buffer *out, const struct value *v)
{
    const size_t count = v->needs.feeds.len;
    if (count == 1 && v->needs.feeds.at[0]->node == v->node) {
        buffer_puts(out, "It is an input, which is fed when the graph runs.");
        return;
    }
    buffer_puts(out, "It is computed only when the graph runs");
    for (size_t i = 0; i < MIN(count, MOST_FEEDS_NAMED); i++) {
        buffer_puts(out, i == 0 ? ", and needs " : i + 1 == count ? " and " : ", ");
        item_name(out, (struct item){v->needs.feeds.at[i]->node, v->needs.feeds.at[i]});
    }
    if (count > MOST_FEEDS_NAMED)
        buffer_printf(out, " and %s more", human_grouped(count - MOST_FEEDS_NAMED).text);
    buffer_puts(out, count ? " to be fed." : ".");
    if (count && node_has(v->needs.feeds.at[0]->node, OP_PARSES_EXAMPLE))
        buffer_puts(out, " Or feed the input that it parses: a record file, pasted bytes, or features as JSON.");
    if (v->needs.pipeline)
        buffer_printf(out, " It takes data from the input pipeline at %s.", v->needs.pipeline->name->text);
}

/* TensorFlow has the channels last, and PyTorch after the batch. */
static bool may_be_images(struct shape shape, bool is_torch)
{
    const int64_t channels = shape.rank == 4 ? shape.sizes[is_torch ? 1 : 3] : 0;
    return channels == 1 || channels == 3;
}

static void explain_logging(struct buffer *out, const struct value *v)
{
    const struct tensor *const t = &v->tensor;
    const bool is_torch = node_has(v->node, OP_TORCH);
    const bool is_text = t->dtype == DTYPE_STRING;
    if ((t->dtype && !is_text && !dtype_is_real(t->dtype)) || v->summaries.len || v->node->plumbing == PLUMBING_SUMMARY)
        return;
    /* A scalar summary refuses any other shape, and a histogram takes them all. */
    const char *const kind = is_text ? "text" : t->shape.has_rank && !t->shape.rank ? "scalar" : "histogram";
    const char *const writer = is_torch ? "writer.add_" : "tf.summary.";
    buffer_printf(out, " To log it, pass it to %s%s(\"TAG\", tensor)", writer, kind);
    if (!is_text && !t->shape.has_rank)
        buffer_printf(out, ", or to %sscalar if it is one number", writer);
    else if (!is_text && may_be_images(t->shape, is_torch))
        buffer_printf(out, ", or to %s%s if it holds pictures", writer, is_torch ? "images" : "image");
    buffer_putc(out, '.');
}

void value_explain(struct buffer *out, const struct value *v)
{
    if (v->obstacle.text[0]) {
        buffer_puts(out, v->obstacle.text);
        return;
    }
    const struct output *const logged = node_logged(v->node);
    if (logged) {
        buffer_puts(out, "It is a summary op; the tensor that it logs is ");
        item_name(out, (struct item){logged->node, logged});
        buffer_putc(out, '.');
        return;
    }
    explain_needs(out, v);
    if (v->refusal.text[0])
        buffer_printf(out, " tftop cannot compute it: %s%s", v->refusal.text,
                      bytes_ends(bytes_of(v->refusal.text), ".") ? "" : ".");
    explain_logging(out, v);
}
