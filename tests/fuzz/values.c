/* A Summary, with each of its values taken for every kind of thing that one can be. */
#include "data/histogram.h"
#include "data/image.h"
#include "data/pr_curve.h"
#include "format/tfevents/hparams.h"
#include "format/tfevents/text_hparams.h"
#include "fuzz/fuzz.h"
#include "query/histogram/histogram_history.h"
#include "text/diff.h"
#include "ui/media/text_layout.h"

/* A few bytes can declare millions of elements or pixels. The limits on those have tests of their own, and here they
 * would only slow the search. */
enum { MOST_ELEMENTS = 4096, MOST_PIXELS = 1 << 16, MOST_HISTOGRAMS = 8 };

static void take_as_histogram(const struct logged_value *v, struct arena *arena, struct histogram_history *history)
{
    struct histogram h;
    struct error err;
    if (!histogram_from_value(v, arena, &h, &err) || history->count == MOST_HISTOGRAMS)
        return;
    const struct percentiles percentiles = percentiles_of(&h);
    double counts[16] = {0};
    const struct bins bins = {percentiles.at[0], percentiles.at[HIGHEST], counts, COUNT_OF(counts)};
    histogram_history_add(history, 0, &h);
    if (!(bins.lo < bins.hi))
        return;
    for (size_t i = 0; i < h.len; i++)
        bins_add(&bins, h.buckets[i]);
    slice_rebin(&VEC_LAST(&history->slices), &bins);
}

static void take_as_media(const struct logged_value *v, struct arena *arena)
{
    struct media_items items;
    struct picture picture;
    struct error err;
    if (!media_from_value(v, arena, &items, &err))
        return;
    for (size_t i = 0; i < MIN(items.len, 4); i++) {
        const size_t most = i % 2 ? MOST_PIXELS : 50;
        if ((uint64_t)items.at[i].width * items.at[i].height <= MOST_PIXELS &&
            image_decode(&items.at[i], most, arena, &picture, &err))
            INSIST(picture.width && picture.height && (uint64_t)picture.width * picture.height <= most);
    }
}

static void lay_out(struct bytes text)
{
    struct doc doc = {0};
    struct error err;
    diff_lines lines = {0};
    doc_reset(&doc, 1 + (int)(text.len % 50));
    text_layout_markdown(&doc, text_layout_start(text));
    text_layout_search(&doc, bytes_of("e|$"), &err);
    diff_texts(bytes_at(text.data, text.len / 2), bytes_from(text, text.len / 2), &lines);
    VEC_FREE(&lines);
    doc_free(&doc);
}

static void take_as_text(const struct logged_value *v)
{
    struct logged_text text;
    struct doc doc = {0};
    struct buffer flat = {0};
    struct error err;
    if (!logged_text_from_value(v, &text, &err))
        return;
    logged_text_flatten(&text, &flat);
    doc_reset(&doc, 40);
    text_layout_tensor(&doc, &text);
    doc_free(&doc);
    buffer_free(&flat);
}

static void take_value(const struct logged_value *v, struct arena *arena, struct histogram_history *history)
{
    struct pr_curve curve;
    struct error err;
    hparam_list hparams = {0};
    hparams_decode(v->plugin_content, &hparams);
    VEC_FREE(&hparams);
    if (v->form == FORM_TENSOR)
        question_tensor(&v->tensor);
    if (v->form == FORM_TENSOR && v->tensor.count > MOST_ELEMENTS && v->tensor.count < UINT32_MAX)
        return;
    take_as_histogram(v, arena, history);
    take_as_media(v, arena);
    if (v->form != FORM_TENSOR || v->tensor.count <= v->tensor.stored + 16)
        take_as_text(v);
    if (pr_curve_from_value(v, arena, &curve, &err))
        INSIST(pr_curve_find(&curve, 0.5) < curve.len && curve.drawn <= curve.len);
}

static void run(struct bytes input)
{
    struct arena arena = {0};
    struct histogram_history history = {0};
    struct logged_values values;
    struct error err;
    hparam_list settings = {0};
    text_hparams_parse(input, &settings);
    text_hparams_decode(input, &settings);
    VEC_FREE(&settings);
    if (bytes_starts(input, "#"))
        lay_out(bytes_from(input, 1));
    else if (summary_decode(input, &arena, &values, &err))
        for (size_t i = 0; i < values.len; i++)
            take_value(&values.at[i], &arena, &history);
    histogram_history_free(&history);
    arena_free(&arena);
}

static void sow_event(seed_list *out, struct bytes record, const struct event *e)
{
    (void)record;
    if (e->kind == EVENT_SUMMARY)
        seed_add(out, e->body);
}

static void sow(seed_list *out, const char *path, struct bytes content)
{
    seed_add(
        out,
        bytes_of(
            "## Title\n- **a** `b`<br>\n  1. c\t\xe6\x90\x8d\n\n| a | b\\| |\n|:-|-:|\n| 1 | 2 |\n```c\nx\n```\n"));
    seed_add(out, bytes_of("|param|value|\n|-|-|\n|lr|1e-05|\n|cuda|True|\n|env|a|b|"));
    seed_add(out, bytes_of("{\"lr\": 0.1, \"a\": {\"b\": [1, null], \"c\": NaN}}"));
    if (bytes_ends(bytes_of(path), ".bin"))
        seed_add(out, content);
    sow_events(out, content, sow_event);
}

const struct target values_target = {"values", run, sow};
