#include "ui/graph/page_value.h"

#include "load/fetch/checkpoint.h"

enum { LABEL_COLUMN = 11 };

static struct value_subject subject_of(const struct graph_state *state)
{
    const struct opening *const o = graph_state_opening(state);
    return (struct value_subject){
        &o->shared->refcount, .question = {state->graph, o->source.ref.path,
                                           checkpoint_elsewhere(state->ui->model, &state->sources), state->place.item}};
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
    const struct node *const n = state->graph ? state->place.item.node : NULL;
    v->line_count = 0;
    v->checkpoints_version = checkpoints_version(state->ui->model);
    if (n && (n->output_count || node_logged(n))) {
        const struct value_subject subject = subject_of(state);
        value_panel_show(&v->panel, &subject);
    } else {
        value_panel_show(&v->panel, NULL);
    }
}

static void follow_checkpoints(struct page_value *v, const struct graph_state *state)
{
    const struct output *const tensor = item_tensor(state->place.item);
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

size_t page_value_discount(const struct page_value *v, size_t line)
{
    return line <= v->first_line ? line : line - MIN(v->line_count, line - v->first_line);
}
