/* The pane that shows the chosen tensor of a checkpoint. */
#include "base/human.h"
#include "graph/attr_text.h"
#include "ui/panes/value_panel.h"
#include "ui/variables/variables_state.h"

enum { FACT_COLUMN = 11 };

struct variable_pane {
    struct pane pane;
    struct variables_state *state;
    struct value_panel panel;
    struct doc doc;

    /* What the page was written for. */
    const struct weights_entry *entry;
    uint64_t version;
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
    if (value_panel_sync(&v->panel))
        v->width = 0;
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
    buffer_free(&type);
}

static void draw(struct pane *p)
{
    struct variable_pane *const v = (struct variable_pane *)p;
    struct area title;
    const struct area inside = draw_box(p->area, p->focused, &title);
    if (v->width != inside.width || !v->entry)
        doc_reset(&v->doc, inside.width);
    if (!v->entry)
        return;
    pen_puts(&title, PLAIN, " ");
    pen_name(&title, STRONG, v->entry->path, NULL);
    pen_puts(&title, PLAIN, " ");
    if (v->width != inside.width) {
        write_facts(&v->doc, v->entry);
        value_panel_write(&v->panel, &v->doc, FACT_COLUMN, NULL);
    }
    v->width = inside.width;
    doc_draw(&v->doc, inside, p->focused, NULL);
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
