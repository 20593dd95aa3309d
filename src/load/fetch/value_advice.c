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
    buffer_puts(out, count ? " to be fed." : ", and needs nothing to be fed.");
    if (v->needs.pipeline)
        buffer_printf(out, " It takes data from the input pipeline at %s.", v->needs.pipeline->name->text);
}

static void explain_logging(struct buffer *out, const struct value *v)
{
    const struct node *const n = v->node;
    const bool is_torch = n->op && (strstr(n->op->text, "::") || node_is(n, "IO Node"));
    const char *const kind = v->tensor.dtype == DTYPE_STRING ? "text" : v->tensor.shape.rank ? "histogram" : "scalar";
    const bool can_be_logged = !v->tensor.dtype || v->tensor.dtype == DTYPE_STRING || dtype_is_real(v->tensor.dtype);
    if (can_be_logged && !v->summaries.len && n->plumbing != PLUMBING_SUMMARY)
        buffer_printf(out, " To log it, pass it to %s%s(\"TAG\", tensor).", is_torch ? "writer.add_" : "tf.summary.",
                      kind);
}

void value_explain(struct buffer *out, const struct value *v)
{
    if (v->obstacle.text[0]) {
        buffer_puts(out, v->obstacle.text);
        return;
    }
    explain_needs(out, v);
    explain_logging(out, v);
}
