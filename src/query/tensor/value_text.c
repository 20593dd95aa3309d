#include "query/tensor/value_text.h"

#include "base/human.h"
#include "query/chart/sparkline.h"

#include <inttypes.h>

void history_describe(struct buffer *out, const struct series *s)
{
    const char *const noun = s->kind == KIND_SCALAR ? "point" : s->kind == KIND_HISTOGRAM ? "histogram" : "value";
    buffer_printf(out, "%s, the last at step %" PRId64, human_plural(series_count(s), noun).text, series_last(s).step);
}

void history_draw(struct buffer *out, const struct series *s, int width)
{
    int8_t levels[SPARKLINE_MAX];
    const int count = s->kind == KIND_SCALAR ? sparkline_levels(s, width, levels) : 0;
    for (int i = 0; count > 1 && i < count; i++)
        buffer_puts(out, sparkline_glyph(levels[i]));
}

void summary_explain(struct buffer *out, const struct summary *summary, const struct series *s)
{
    const char *const tag = summary->tag->text;
    if (summary->kind == KIND_IMAGE || summary->kind == KIND_AUDIO)
        buffer_printf(out, "It feeds the %s summary %s.", summary->kind == KIND_IMAGE ? "image" : "audio", tag);
    else if (!s)
        buffer_printf(out, "It feeds the summary %s, but no log here has that tag.", tag);
    else if (s->kind == KIND_HISTOGRAM)
        buffer_printf(out, "Only its histogram is logged, as %s.", tag);
    else
        buffer_printf(out, "%s is logged as %s.", summary->is_whole ? "It" : "One of its elements", tag);
}
