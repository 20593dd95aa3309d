/* The pane that shows the chosen tensor of a checkpoint, or the chosen module. */
#include "base/human.h"
#include "base/path.h"
#include "data/quantization.h"
#include "graph/attr_text.h"
#include "ui/panes/value_panel.h"
#include "ui/variables/variable_columns.h"
#include "ui/variables/variables_state.h"

enum { FACT_COLUMN = 11, DIGITS = 6, MOST_MARKED = 100 };

struct variable_pane {
    struct pane pane;
    struct variables_state *state;
    struct value_panel panel;
    struct doc doc;

    /* What the page was written for. */
    const struct weights_entry *entry;
    const uint8_t *selected;
    size_t selected_len;
    uint64_t version, survey_version;
    int width; /* 0 if it is out of date */
};

static void sync(struct pane *p)
{
    struct variable_pane *const v = (struct variable_pane *)p;
    const struct variables_state *const state = v->state;
    /* It keeps its place while another checkpoint is read, so that stepping through them does not move the panes. */
    p->absent = !state->opening || (state->opening->done && !state->weights);
    if (v->entry != state->entry || v->version != state->version) {
        v->entry = state->entry;
        v->version = state->version;
        v->width = 0;
        doc_rewind(&v->doc);
        value_panel_show(&v->panel, v->entry
                                        ? &(struct value_subject){&variables_state_opening(state)->shared->refcount,
                                                                  state->weights, v->entry}
                                        : NULL);
    }
    const bool moved = v->selected != state->selected.data || v->selected_len != state->selected.len;
    if (value_panel_sync(&v->panel) || moved || v->survey_version != state->survey.version)
        v->width = 0;
    v->selected = state->selected.data;
    v->selected_len = state->selected.len;
    v->survey_version = state->survey.version;
}

static void write_facts(struct doc *doc, const struct weights_entry *e)
{
    struct buffer type = {0};
    uint64_t count;
    type_describe(&type, (struct handle){e->dtype, e->shape}, "?");
    doc_label(doc, FACT_COLUMN, "tensor");
    doc_text(doc, GOOD, buffer_bytes(&type));
    if (shape_count(e->shape, &count))
        doc_printf(doc, FAINT, "  %s, %s", human_plural(count, "element").text, human_bytes(e->bytes).text);
    if (e->piece_count > 1)
        doc_printf(doc, FAINT, ", in %zu partitions", e->piece_count);
    if (e->name.len && !bytes_equal(e->name, e->key)) {
        doc_label(doc, FACT_COLUMN, "variable");
        doc_text(doc, PLAIN, e->name);
    }
    if (e->quantization) {
        buffer_truncate(&type, 0);
        quantization_describe(&type, e->quantization);
        doc_label(doc, FACT_COLUMN, "quantized");
        doc_text(doc, PLAIN, buffer_bytes(&type));
    }
    buffer_free(&type);
}

static void write_figures(struct doc *doc, const struct weight_survey *survey, const struct weight_figures *f)
{
    if (!f->has_range || f->measured < f->tensors)
        return;
    doc_label(doc, FACT_COLUMN, "norm");
    doc_puts(doc, PLAIN, human_real(f->norm, DIGITS).text);
    if (f->movement == MOVEMENT_UNKNOWN)
        return;
    static const char *const words[] = {[MOVEMENT_NEW] = "not in",
                                        [MOVEMENT_RESHAPED] = "of another shape or type in",
                                        [MOVEMENT_UNREADABLE] = "cannot be read in"};
    if (f->movement == MOVEMENT_MEASURED && f->distance > 0)
        doc_printf(doc, PLAIN, "  moved %s (%s) since ", human_real(f->distance, DIGITS).text,
                   variable_movement(f).text);
    else if (f->movement == MOVEMENT_MEASURED)
        doc_puts(doc, PLAIN, f->nonfinite ? "  otherwise as in " : "  unchanged since ");
    else
        doc_printf(doc, PLAIN, "  %s ", words[f->movement]);
    const struct bytes earlier = checkpoint_prefix(survey->earlier.path->text);
    if (!bytes_equal(path_folder(earlier), path_folder(bytes_of(survey->now->weights.prefix)))) {
        doc_text(doc, PLAIN, name_bytes(survey->earlier.run));
        doc_puts(doc, PLAIN, "/");
    }
    doc_text(doc, PLAIN, path_leaf(earlier));
}

static void write_module(struct doc *doc, const struct variables_state *state)
{
    const struct weight_figures sum = variables_state_sum(state, state->module_first, state->module_end);
    doc_label(doc, FACT_COLUMN, "module");
    doc_printf(doc, PLAIN, "%s, %s, %s", human_plural(sum.tensors, "tensor").text,
               human_plural(sum.parameters, "parameter").text, human_bytes(sum.bytes).text);
    if (sum.has_range && sum.measured == sum.tensors) {
        doc_label(doc, FACT_COLUMN, "range");
        doc_printf(doc, PLAIN, "%s to %s", human_real(sum.min, DIGITS).text, human_real(sum.max, DIGITS).text);
    }
    write_figures(doc, &state->survey, &sum);
    size_t marked = 0;
    for (size_t i = state->module_first; i < state->module_end; i++) {
        const struct weights_entry *const e =
            &state->weights->entries.at[variables_state_opening(state)->order.entries.at[i]];
        const char *const mark = variable_mark(variables_state_figures(state, e));
        if (!mark[0] || marked++ >= MOST_MARKED)
            continue;
        doc_label(doc, FACT_COLUMN, mark);
        doc_text(doc, BAD, e->path);
    }
    if (marked > MOST_MARKED) {
        doc_label(doc, FACT_COLUMN, "");
        doc_printf(doc, FAINT, "and %s more", human_grouped(marked - MOST_MARKED).text);
    }
}

static void draw(struct pane *p)
{
    struct variable_pane *const v = (struct variable_pane *)p;
    struct area title;
    const struct area inside = draw_box(p->area, p->focused, &title);
    if (v->width != inside.width || !v->selected_len)
        doc_reset(&v->doc, inside.width);
    if (!v->selected_len)
        return;
    pen_puts(&title, PLAIN, " ");
    pen_name(&title, STRONG, v->state->selected, NULL);
    pen_puts(&title, PLAIN, " ");
    if (v->width != inside.width && !v->entry) {
        write_module(&v->doc, v->state);
    } else if (v->width != inside.width) {
        write_facts(&v->doc, v->entry);
        write_figures(&v->doc, &v->state->survey, variables_state_figures(v->state, v->entry));
        value_panel_write(&v->panel, &v->doc, FACT_COLUMN, NULL);
    }
    v->width = inside.width;
    doc_draw(&v->doc, inside, p->focused);
}

static bool act(struct pane *p, enum action action)
{
    return p->focused && doc_act(&((struct variable_pane *)p)->doc, action);
}

static void point(struct pane *p, struct pointer pointer)
{
    doc_point(&((struct variable_pane *)p)->doc, pointer);
}

struct pane *variable_pane_create(struct variables_state *state)
{
    static const struct hint hints[] = {{ACT_UP, "scroll", ACT_DOWN}, {ACT_BACK, "back"},
                                        {ACT_FULL, "full"},           {ACT_PREVIOUS_RUN, "checkpoint", ACT_NEXT_RUN},
                                        {ACT_NEXT_PANE, "pane"},      {ACT_NONE}};
    static const struct pane_ops ops = {sync, draw, act, point, hints};
    struct variable_pane *const v = pane_create(sizeof *v, &ops, state->ui);
    v->state = state;
    v->panel.ui = state->ui;
    return &v->pane;
}
