#include "ui/panes/value_panel.h"

#include "base/human.h"
#include "base/path.h"
#include "load/fetch/computation.h"
#include "load/fetch/value_advice.h"
#include "load/fetch/value_lookup.h"
#include "query/tensor/tensor_stats.h"
#include "query/tensor/tensor_text.h"
#include "query/tensor/value_text.h"

/* A tensor with more than this is first shown by its ends, while all of it is read. */
enum { QUICK_BYTES = 4 << 20 };
enum { FEW_ELEMENTS = 12 };
#define EXCERPT_BRIEF ((struct excerpt_size){48, 48})

struct value_task {
    struct task task;
    struct value_subject subject;
    struct excerpt_size size;
    bool is_thorough; /* requested, or the tensor is small enough to read at once */

    struct value value;
    struct excerpt excerpt;
    struct tensor_stats stats;
};

static void compute(const struct value_subject *s, const atomic_bool *cancelled, struct value *v)
{
    const struct output *const target = s->target ? s->target : flat_tensor_for(s->flat, item_tensor(s->question.item));
    struct computation c = {s->question, cancelled, s->flat};
    if (!target)
        error_set(&v->refusal, "It is in a branch or a loop, or is not part of what the layers run.");
    else if (!node_logged(v->node) && computation_feed_line(&c, s->feeds->text, &v->refusal))
        computation_find_value(&c, target, v);
    computation_free(&c);
}

static void appraise(struct task *t)
{
    struct value_task *const a = (struct value_task *)t;
    struct value *const v = &a->value;
    if (a->subject.entry)
        value_find_in_checkpoint(v, a->subject.weights, a->subject.entry);
    else
        value_find(v, &a->subject.question);
    if (a->subject.feeds)
        compute(&a->subject, &t->job.cancelled, v);
    const uint64_t bytes = v->entry ? v->entry->bytes : v->tensor.stored * dtype_info(v->tensor.dtype)->size;
    a->is_thorough = a->is_thorough || v->source == VALUE_NONE || v->source == VALUE_COMPUTED || bytes <= QUICK_BYTES;
    if (a->is_thorough)
        value_verify(v, &t->job.cancelled);
    struct error err;
    if (v->source != VALUE_NONE &&
        (!excerpt_read(&a->excerpt, &v->tensor, a->size, &err) ||
         (a->is_thorough && !tensor_stats_compute(&a->stats, &v->tensor, &t->job.cancelled, &err))))
        value_give_up(v, &err);
}

static void release(struct task *t)
{
    struct value_task *const a = (struct value_task *)t;
    excerpt_free(&a->excerpt);
    value_free(&a->value);
    refcount_release(a->subject.refcount);
}

static void start(struct value_panel *p, const struct value_subject *subject, bool thorough)
{
    struct value_task *const a = xcalloc(1, sizeof *a);
    *a = (struct value_task){
        {.work = appraise, .release = release}, *subject, p->is_brief ? EXCERPT_BRIEF : EXCERPT_USUAL, thorough};
    refcount_retain(subject->refcount);
    task_start(&p->coming, &a->task, p->ui->pool);
}

void value_panel_refresh(struct value_panel *p, const struct value_subject *subject)
{
    start(p, subject, false);
}

void value_panel_show(struct value_panel *p, const struct value_subject *subject)
{
    task_drop(&p->shown);
    task_drop(&p->coming);
    if (subject)
        start(p, subject, false);
}

bool value_panel_sync(struct value_panel *p)
{
    if (!p->coming || !p->coming->done)
        return false;
    task_drop(&p->shown);
    p->shown = p->coming;
    p->coming = NULL;
    const struct value_task *const a = (const struct value_task *)p->shown;
    if (!a->is_thorough)
        start(p, &a->subject, true);
    return true;
}

const struct value *value_panel_value(const struct value_panel *p)
{
    return p->shown ? &((const struct value_task *)p->shown)->value : NULL;
}

/* Beside its label if no row has to wrap for that, and otherwise below it. */
static void write_excerpt(struct doc *doc, const struct value_task *a, int column)
{
    struct buffer beside = {0};
    struct buffer below = {0};
    excerpt_print(&beside, &a->excerpt, doc->width - column);
    excerpt_print(&below, &a->excerpt, doc->width);
    doc_label(doc, column, "value");
    if (a->value.tensor.count <= 1) {
        doc_text(doc, STRONG, buffer_bytes(&beside));
    } else if (bytes_equal(buffer_bytes(&beside), buffer_bytes(&below))) {
        struct bytes rest = buffer_bytes(&beside);
        doc_text(doc, PLAIN, bytes_cut(&rest, '\n'));
        doc_block(doc, column, PLAIN, rest);
    } else {
        doc_block(doc, 0, PLAIN, buffer_bytes(&below));
    }
    buffer_free(&beside);
    buffer_free(&below);
}

static void write_figures(struct doc *doc, const struct tensor_stats *stats, int column)
{
    struct stat_text figures[MOST_STAT_TEXTS];
    const size_t count = tensor_stats_describe(stats, figures);
    doc_label(doc, column, stats->measure ? stats->measure : "elements");
    for (size_t i = 0; i < count; i++) {
        const int width = (int)(strlen(figures[i].label) + 1 + strlen(figures[i].text));
        if (i > 0 && doc->column + 2 + width > doc->width)
            doc_line(doc, column);
        else if (i > 0)
            doc_puts(doc, PLAIN, "  ");
        doc_printf(doc, figures[i].alarming ? BAD : FAINT, "%s ", figures[i].label);
        doc_puts(doc, figures[i].alarming ? BAD : PLAIN, figures[i].text);
    }
}

static void write_stats(struct doc *doc, const struct value_task *a, int column)
{
    if (!a->is_thorough) {
        doc_label(doc, column, "elements");
        doc_printf(doc, FAINT, "reading%s all %s…", a->value.entry ? " and checking" : "",
                   human_grouped(a->value.tensor.count).text);
        return;
    }
    if (a->value.tensor.count <= 1)
        return;
    write_figures(doc, &a->stats, column);
    struct buffer text = {0};
    tensor_stats_draw(&text, &a->stats, doc->width - column);
    struct bytes rest = buffer_bytes(&text);
    for (int row = 0; rest.len; row++)
        doc_block(doc, column, row < HISTOGRAM_ROWS ? (struct style){.fg = COLOUR_ACCENT} : FAINT,
                  bytes_cut(&rest, '\n'));
    buffer_free(&text);
}

static void write_contents(struct doc *doc, const struct value_task *a, int column, bool elements_first)
{
    if (elements_first)
        write_excerpt(doc, a, column);
    write_stats(doc, a, column);
    if (!elements_first && !a->subject.is_summed_up)
        write_excerpt(doc, a, column);
}

static void write_history(struct doc *doc, const struct series *s, int column)
{
    struct buffer text = {0};
    history_describe(&text, s);
    doc_label(doc, column, "logged as");
    doc_text(doc, PLAIN, name_bytes(s->tag));
    doc_printf(doc, FAINT, "  %s", buffer_text(&text));
    buffer_truncate(&text, 0);
    if (s->kind == KIND_SCALAR) {
        doc_label(doc, column, "latest");
        doc_puts(doc, STRONG, human_exact(series_last(s).value).text);
        doc_puts(doc, FAINT, "  t opens its chart");
    }
    history_draw(&text, s, MIN(doc->width - column, STATS_BINS));
    doc_block(doc, column, (struct style){.fg = COLOUR_ACCENT}, buffer_bytes(&text));
    buffer_free(&text);
}

static void write_summaries(struct doc *doc, const struct value *v, int column, const struct run *run)
{
    VEC_EACH (i, &v->summaries) {
        const struct summary *const summary = &v->summaries.at[i];
        const struct series *const s = summary_series(summary, run);
        if (s) {
            write_history(doc, s, column);
            continue;
        }
        struct buffer text = {0};
        summary_explain(&text, summary, s);
        doc_label(doc, column, "summary");
        doc_text(doc, FAINT, buffer_bytes(&text));
        buffer_free(&text);
    }
}

static void write_absence(struct doc *doc, const struct value *v, int column)
{
    struct buffer text = {0};
    value_explain(&text, v);
    doc_label(doc, column, "no value");
    doc_text(doc, v->obstacle.text[0] ? WARNING : FAINT, buffer_bytes(&text));
    buffer_free(&text);
}

/* By its path from the graph's directory, if it is within that. */
static void write_checkpoint(struct doc *doc, const struct value *v, const char *graph_path, int column)
{
    const size_t shared = path_folder(bytes_of(graph_path)).len;
    doc_label(doc, column, "read from");
    doc_printf(doc, PLAIN, "checkpoint %s", v->file + (strncmp(v->file, graph_path, shared) == 0 ? shared : 0));
    if (v->slice.len)
        doc_printf(doc, FAINT, ", one partition of %s", v->entry->key.data);
}

void value_panel_write(const struct value_panel *p, struct doc *doc, int column, const struct run *run)
{
    const struct value_task *const a = (const struct value_task *)p->shown;
    if (!a) {
        if (p->coming) {
            doc_label(doc, column, "value");
            doc_puts(doc, FAINT, ((const struct value_task *)p->coming)->subject.feeds ? "computing…" : "reading…");
        }
        return;
    }
    const struct value *const v = &a->value;
    if (v->source == VALUE_CHECKPOINT && !a->subject.entry)
        write_checkpoint(doc, v, a->subject.question.file->text, column);
    if (v->source == VALUE_COMPUTED && a->subject.feeds->len) {
        doc_label(doc, column, "fed");
        doc_text(doc, FAINT, name_bytes(a->subject.feeds));
    }
    if (v->nonfinite.len) {
        doc_label(doc, column, "not finite");
        doc_text(doc, BAD, buffer_bytes(&v->nonfinite));
    }
    if (v->warning.text[0]) {
        doc_label(doc, column, "warning");
        doc_puts(doc, WARNING, v->warning.text);
    }
    if (v->source != VALUE_NONE)
        write_contents(doc, a, column, (p->is_brief && v->source != VALUE_COMPUTED) || v->tensor.count <= FEW_ELEMENTS);
    write_summaries(doc, v, column, run);
    if (v->source == VALUE_NONE && v->obstacle.text[0])
        write_absence(doc, v, column);
}

void value_panel_write_advice(const struct value_panel *p, struct doc *doc, int column, const struct run *run)
{
    const struct value *const v = value_panel_value(p);
    if (!v || v->source != VALUE_NONE || v->obstacle.text[0] || value_logged_series(v, run))
        return;
    if (doc->lines.len)
        doc_line(doc, 0);
    write_absence(doc, v, column);
    if (!v->refusal.text[0] && !node_logged(v->node))
        doc_puts(doc, PLAIN, " F feeds the model.");
}
