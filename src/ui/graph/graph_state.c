#include "ui/graph/graph_state.h"

#include "graph/inline.h"
#include "graph/values.h"
#include "load/fetch/checkpoint.h"

static bool parse_search(struct field *f, struct error *err)
{
    struct graph_state *const state = f->owner;
    struct node_query *const query = f->text.len ? node_query_parse(buffer_bytes(&f->text), err) : NULL;
    if (f->text.len && !query)
        return false;
    node_query_free(state->query);
    state->query = query;
    return true;
}

void graph_state_init(struct graph_state *state, struct ui_state *ui)
{
    *state = (struct graph_state){.ui = ui,
                                  .search = {.label = "Nodes",
                                             .example = "kernel !Adam  op=MatMul  dtype=int  is=variable",
                                             .apply = parse_search,
                                             .owner = state}};
    ui->node_search = &state->search;
}

static void read_graphs(struct task *t)
{
    struct opening *const o = (struct opening *)t;
    graph_set_read(&o->shared->set, &o->source, &o->error);
    o->set = o->shared->set;
    VEC_EACH (i, &o->set) {
        struct layers *const layers = layers_find(o->set.at[i], graph_main_signature(o->set.at[i]));
        VEC_PUSH(&o->shared->layered, (struct layered){layers, layer_blocks_find(layers)});
    }
}

static void release_opening(struct task *t)
{
    refcount_release(&((struct opening *)t)->shared->refcount);
}

static void release_graphs(struct refcount *count)
{
    struct shared_graphs *const shared = (struct shared_graphs *)count;
    VEC_EACH (i, &shared->layered) {
        layers_free(shared->layered.at[i].layers);
        VEC_FREE(&shared->layered.at[i].blocks);
    }
    VEC_FREE(&shared->layered);
    graph_set_free(&shared->set);
}

/* NULL if the graph has no layers. */
static const struct layered *layers_of(const struct opening *o, const struct graph *graph)
{
    for (size_t i = 0; graph && i < o->set.len; i++)
        if (o->set.at[i] == graph && o->shared->layered.at[i].layers->each.len)
            return &o->shared->layered.at[i];
    return NULL;
}

static void show(struct graph_state *state, const struct graph *graph)
{
    if (graph == state->graph)
        return;
    state->graph = graph;
    state->layered = layers_of(graph_state_opening(state), graph);
    state->graph_version++;
    state->subject_version++;
    state->place = (struct graph_place){0};
    state->history.len = 0;
}

static void start_reading(struct graph_state *state, struct task **slot, const struct graph_source *source)
{
    struct opening *const o = xcalloc(1, sizeof *o);
    *o = (struct opening){
        {.work = read_graphs, .release = release_opening}, *source, refcount_create(sizeof *o->shared, release_graphs)};
    task_start(slot, &o->task, state->ui->pool);
}

void graph_state_open(struct graph_state *state, const struct graph_source *source, size_t member)
{
    struct opening *const open = (struct opening *)state->opening;
    state->member = member;
    if (open && source && entry_ref_equal(&open->source.ref, &source->ref))
        return;
    if (state->graph && source && !source->tag && source->ref.path == open->source.ref.path) {
        open->source = *source;
        start_reading(state, &state->rereading, source);
        return;
    }
    show(state, NULL);
    task_drop(&state->opening);
    task_drop(&state->rereading);
    if (source)
        start_reading(state, &state->opening, source);
}

static const struct graph *chosen_member(const struct graph_state *state, const struct opening *o)
{
    return o && o->task.done && o->set.len ? o->set.at[MIN(state->member, o->set.len - 1)] : NULL;
}

static const struct body *same_body_in(const struct graph *g, const struct body *body)
{
    return !body ? NULL : body->name ? map_get(&g->bodies_by_name, map_key(body->name)) : g->bodies;
}

static const struct layer *same_layer_in(const struct layered *l, const struct layer *old)
{
    for (size_t i = 0; l && old && i < l->layers->each.len; i++)
        if (l->layers->each.at[i].name == old->name)
            return &l->layers->each.at[i];
    return NULL;
}

static const struct layer_block *same_block_in(const struct layered *l, const struct layer *first,
                                               const struct layer_block *old)
{
    for (size_t i = 0; first && old && i < l->blocks.len; i++)
        if (&l->layers->each.at[l->blocks.at[i].first] == first && l->blocks.at[i].prefix_len == old->prefix_len)
            return &l->blocks.at[i];
    return NULL;
}

/* Matches by name. If the new graph lacks the place, the result is the overview. */
static struct graph_place same_place_in(const struct graph *g, const struct layered *l, struct graph_place old)
{
    const struct body *const body = same_body_in(g, old.item.node ? old.item.node->body : NULL);
    const struct node *const n = body ? map_get(&body->nodes_by_name, map_key(old.item.node->name)) : NULL;
    const bool has_tensor = n && old.item.tensor && old.item.tensor->index < n->output_count;
    const struct layer *const layer = same_layer_in(l, old.layer);
    return (struct graph_place){.scope = same_body_in(g, old.scope),
                                .item = {n, has_tensor ? &n->outputs[old.item.tensor->index] : NULL},
                                .name_scope = old.name_scope,
                                .layer = layer,
                                .block = same_block_in(l, layer, old.block),
                                .opened = same_layer_in(l, old.opened)};
}

static void take_rereading(struct graph_state *state)
{
    const struct graph *const g = chosen_member(state, (const struct opening *)state->rereading);
    if (g) {
        state->layered = layers_of((const struct opening *)state->rereading, g);
        state->place = same_place_in(g, state->layered, state->place);
        VEC_EACH (i, &state->history)
            state->history.at[i].place = same_place_in(g, state->layered, state->history.at[i].place);
        state->graph = g;
        state->graph_version++;
    } else {
        show(state, NULL);
    }
    task_drop(&state->opening);
    state->opening = state->rereading;
    state->rereading = NULL;
}

/* The open source if it is still there, and else the best of what resembles it. */
static const struct graph_source *source_to_show(const struct graph_state *state)
{
    const struct graph_source *const open = state->opening ? &graph_state_opening(state)->source : NULL;
    const struct graph_source *best = NULL;
    int best_score = -1;
    VEC_EACH (i, &state->sources) {
        const struct graph_source *const s = &state->sources.at[i];
        const bool is_open = open && entry_ref_equal(&s->ref, &open->ref);
        const int score =
            4 * (is_open && state->choice.settled) +
            source_choice_claim(&state->choice, (struct source_id){s->run, s->ref.path},
                                open ? (struct source_id){open->run, open->ref.path} : (struct source_id){0});
        if (score > best_score) {
            best = s;
            best_score = score;
        }
    }
    return best;
}

static void go_to_logged_tensor(struct graph_state *state, const struct name *tag)
{
    summary_list all = {0};
    const struct output *tensor = NULL;
    if (state->graph)
        graph_summaries(state->graph, NULL, &all);
    VEC_EACH (i, &all)
        tensor = !tensor && all.at[i].tag == tag ? all.at[i].tensor : tensor;
    VEC_FREE(&all);
    if (!tensor) {
        ui_notify(state->ui, WARNING, state->graph ? "No summary op in this graph writes %s" : "No graph to find %s in",
                  tag->text);
        return;
    }
    field_clear(&state->search);
    graph_state_go(state, (struct graph_place){.item = {tensor->node, tensor}});
}

void graph_state_sync(struct graph_state *state)
{
    struct ui_state *const ui = state->ui;
    if (source_choice_is_stale(&state->choice, ui, state->opening != NULL)) {
        graph_sources_list(ui->model, &state->sources);
        graph_state_open(state, source_to_show(state), state->choice.settled ? state->member : 0);
    }

    if (state->rereading && state->rereading->done)
        take_rereading(state);
    const struct opening *const o = graph_state_opening(state);
    show(state, chosen_member(state, o));
    if (ui->tensor_wanted && (o ? o->task.done : ui->loaded)) {
        go_to_logged_tensor(state, ui->tensor_wanted);
        ui->tensor_wanted = NULL;
    }
}

void graph_state_go(struct graph_state *state, struct graph_place place)
{
    const struct body *const scope = state->place.scope;
    const struct body *const from = state->place.item.node ? state->place.item.node->body : NULL;
    const struct body *const to = place.item.node ? place.item.node->body : NULL;
    const bool in_layers = graph_state_listing(state) == LISTING_LAYERS || (state->place.opened && !state->query);
    VEC_PUSH(&state->history, (struct visit){state->place, name_intern(buffer_bytes(&state->search.text)), in_layers});
    /* From the list of layers, an op is shown within its layer, or in the list of nodes if it has no layer. */
    if (in_layers && to && !place.opened)
        place.opened = graph_state_layer_of(state, place.item.node);
    if (in_layers && to && !place.opened)
        state->listing = LISTING_NODES;
    state->place = place;
    /* Moving within one function keeps the scope, so a search of the whole graph stays open. */
    if (to && !place.opened)
        state->place.scope = to == from ? scope : to->name ? to : NULL;
    if (state->place.scope != scope)
        field_clear(&state->search);
}

bool graph_state_back(struct graph_state *state)
{
    if (!state->history.len)
        return false;
    const struct visit visit = state->history.at[--state->history.len];
    if (visit.place.scope != state->place.scope)
        field_set(&state->search, visit.search->text);
    if (visit.was_in_layers) {
        state->listing = LISTING_LAYERS;
        field_clear(&state->search);
    }
    state->place = visit.place;
    return true;
}

bool graph_state_explain_absence(const struct graph_state *state, struct area a)
{
    const struct opening *const o = graph_state_opening(state);
    if (!o)
        ui_draw_absence(state->ui, a, "graphs");
    else if (!o->task.done)
        draw_message(a, FAINT, "Reading %s…", o->source.ref.path->text);
    else if (!state->graph && (o->source.tag || !ui_draw_elsewhere(a, model_host(state->ui->model, o->source.ref.host),
                                                                   o->source.ref.path)))
        draw_message(a, BAD, "%s", o->error.text);
    return !state->graph;
}

void graph_state_describe(struct buffer *out, const struct graph_state *state)
{
    const struct opening *const o = graph_state_opening(state);
    if (!name_is(o->source.run, "."))
        buffer_printf(out, "%s: ", o->source.run->text);
    graph_describe(out, &o->source, &o->set, MIN(state->member, o->set.len - 1));
}

void graph_state_copy(const struct graph_state *state, struct item item)
{
    struct buffer name = {0};
    item_name(&name, item);
    ui_copy(state->ui, buffer_bytes(&name));
    buffer_free(&name);
}

const struct run *graph_state_run(const struct graph_state *state)
{
    return graph_logging_run(state->ui->model, &state->sources, graph_state_opening(state)->source.run);
}

/* Clears any filter that would hide the curve. */
static void show_chart(struct ui_state *ui, const struct series *s)
{
    const size_t position = run_selection_position(&ui->runs, s->run->name);
    if (position == ui->runs.listed.len || ui->runs.listed.at[position] != s->run)
        field_clear(&ui->runs.search);
    if (!regex_matches(ui->tag_filter.regex, name_bytes(s->tag)))
        field_clear(&ui->tag_filter.field);
    run_selection_sync(&ui->runs, ui->model, ui->now);
    run_selection_select(&ui->runs, s->run);
    run_selection_show(&ui->runs, s->run, true);
    ui->settings.tags[s->kind] = s->tag;
    ui->requested = s->kind == KIND_SCALAR ? ACT_VIEW_SCALARS : ACT_VIEW_HISTOGRAMS;
}

void graph_state_go_to_chart(const struct graph_state *state)
{
    const struct output *const output = state->place.layer && !state->place.block ? state->place.layer->output : NULL;
    const struct item item = output ? layer_item(output->node, output) : state->place.item;
    const struct series *best = NULL;
    summary_list summaries = {0};
    if (item.node)
        item_summaries(state->graph, item, &summaries);
    VEC_EACH (i, &summaries) {
        const struct series *const s = summary_series(&summaries.at[i], graph_state_run(state));
        best = s && s->kind <= KIND_HISTOGRAM && (!best || s->kind < best->kind) ? s : best;
    }
    VEC_FREE(&summaries);
    if (best)
        show_chart(state->ui, best);
    else
        ui_notify(state->ui, WARNING, "No chart: this is not logged as a scalar or a histogram");
}

struct value_query graph_state_query(const struct graph_state *state)
{
    return (struct value_query){state->graph, graph_state_opening(state)->source.ref.path,
                                checkpoint_elsewhere(state->ui->model, &state->sources), state->place.item,
                                graph_state_opening(state)->source.ref.host};
}
