#include "ui/graph/page_value.h"

enum { LABEL_COLUMN = 11 };

/* In the flat graph: a layer's or a block's output, or the selected tensor as the opened layer has it. May be NULL. */
static const struct output *flat_target(const struct graph_state *state)
{
    const struct graph_place *const place = &state->place;
    const struct output *const tensor = place->item.node ? item_tensor(place->item) : NULL;
    for (size_t i = 0; tensor && place->opened && i < place->opened->op_count; i++)
        if (place->opened->ops[i]->origin == tensor->node && tensor->index < place->opened->ops[i]->output_count)
            return &place->opened->ops[i]->outputs[tensor->index];
    if (place->item.node || place->name_scope)
        return NULL;
    const struct layer *const layer = place->block   ? &state->layered->layers->each.at[place->block->end - 1]
                                      : place->layer ? place->layer
                                                     : place->opened;
    return layer ? layer->output : NULL;
}

static struct value_subject subject_of(const struct graph_state *state)
{
    struct value_subject s = {&graph_state_opening(state)->shared->refcount, .question = graph_state_query(state)};
    if (!state->feeds.line)
        return s;
    s.feeds = state->feeds.line;
    s.flat = state->layered->layers->flat;
    s.target = flat_target(state);
    s.is_summed_up = s.target && !s.question.item.node;
    if (s.is_summed_up)
        s.question.item = layer_item(s.target->node, s.target);
    return s;
}

/* Changes when any checkpoint comes, goes or is written again. */
static uint64_t checkpoints_version(const struct model *m)
{
    uint64_t version = 0;
    VEC_EACH (i, &m->assets)
        version += m->assets.at[i].kind == ASSET_CHECKPOINT ? m->assets.at[i].revision + 1 : 0;
    return version;
}

void page_value_restart(struct page_value *v, const struct graph_state *state)
{
    const struct value_subject subject = state->graph ? subject_of(state) : (struct value_subject){0};
    const struct node *const n = subject.question.item.node;
    v->line_count = 0;
    v->checkpoints_version = checkpoints_version(state->ui->model);
    v->line_version = state->feeds.line_version;
    value_panel_show(&v->panel, n && (n->output_count || node_logged(n)) ? &subject : NULL);
}

static void follow_checkpoints(struct page_value *v, const struct graph_state *state)
{
    const struct output *const tensor = state->place.item.node ? item_tensor(state->place.item) : NULL;
    const struct node *const origin = tensor ? tensor_origin(tensor)->node : NULL;
    const uint64_t version = checkpoints_version(state->ui->model);
    if (version != v->checkpoints_version && origin && (origin->is_variable || node_first_partition(origin))) {
        const struct value_subject subject = subject_of(state);
        value_panel_refresh(&v->panel, &subject);
    }
    v->checkpoints_version = version;
}

bool page_value_sync(struct page_value *v, const struct graph_state *state)
{
    const struct model *const model = state->ui->model;
    const bool arrived = value_panel_sync(&v->panel);
    const struct value *const value = value_panel_value(&v->panel);
    if (!value)
        return arrived;
    const bool logs_changed = value->summaries.len && v->model_version != model->version;
    if (arrived || v->catalogue_version != model->catalogue_version)
        follow_checkpoints(v, state);
    v->model_version = model->version;
    v->catalogue_version = model->catalogue_version;
    return arrived || logs_changed;
}

void page_value_write(struct page_value *v, const struct graph_state *state, struct doc *doc)
{
    v->first_line = doc->lines.len;
    value_panel_write(&v->panel, doc, LABEL_COLUMN, graph_state_run(state));
    const size_t count = doc->lines.len - v->first_line;
    if (doc->list.cursor >= v->first_line + v->line_count)
        doc->list.cursor = doc->list.cursor - v->line_count + count;
    v->line_count = count;
}

void page_value_write_advice(const struct page_value *v, const struct graph_state *state, struct doc *doc)
{
    value_panel_write_advice(&v->panel, doc, LABEL_COLUMN, graph_state_run(state));
}

size_t page_value_line_without(const struct page_value *v, size_t line)
{
    return line <= v->first_line ? line : line - MIN(v->line_count, line - v->first_line);
}
