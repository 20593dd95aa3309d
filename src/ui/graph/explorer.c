#include "ui/graph/explorer.h"

#include "model/graph_values.h"

static bool parse_search(struct field *f, struct error *err)
{
    struct explorer *const e = f->owner;
    struct node_query *const query = f->text.len ? node_query_parse(buffer_bytes(&f->text), err) : NULL;
    if (f->text.len && !query)
        return false;
    node_query_free(e->query);
    e->query = query;
    return true;
}

void explorer_init(struct explorer *e, struct desk *desk)
{
    *e = (struct explorer){.desk = desk,
                           .search = {.label = "Nodes",
                                      .example = "kernel !Adam  op=MatMul  dtype=int  is=variable",
                                      .apply = parse_search,
                                      .owner = e}};
    desk->node_search = &e->search;
}

static void read_graphs(struct task *t)
{
    struct opening *const o = (struct opening *)t;
    graph_set_read(&o->lent->set, &o->source, &o->error);
    o->set = o->lent->set;
}

static void release_opening(struct task *t)
{
    loan_return(&((struct opening *)t)->lent->loan);
}

static void release_graphs(struct loan *l)
{
    graph_set_free(&((struct lent_graphs *)l)->set);
}

static void show(struct explorer *e, const struct graph *graph)
{
    if (graph == e->graph)
        return;
    e->graph = graph;
    e->graph_version++;
    e->place = (struct place){0};
    e->history.len = 0;
}

void explorer_open(struct explorer *e, const struct graph_source *source, size_t member)
{
    e->member = member;
    if (e->opening && source && entry_ref_equal(&explorer_opening(e)->source.ref, &source->ref))
        return;
    show(e, NULL);
    task_drop(&e->opening);
    if (!source)
        return;
    struct opening *const o = xcalloc(1, sizeof *o);
    *o = (struct opening){
        {.work = read_graphs, .release = release_opening}, *source, loan_create(sizeof *o->lent, release_graphs)};
    task_start(&e->opening, &o->task, e->desk->pool);
}

/* The open source if it is still there, and else the best of what resembles it. */
static const struct graph_source *source_to_show(const struct explorer *e)
{
    const struct graph_source *const open = e->opening ? &explorer_opening(e)->source : NULL;
    const struct graph_source *best = NULL;
    int best_score = -1;
    VEC_EACH (i, &e->sources) {
        const struct graph_source *const s = &e->sources.at[i];
        const bool is_open = open && entry_ref_equal(&s->ref, &open->ref);
        const int score = e->chosen && open ? 4 * is_open + 2 * (s->ref.path == open->ref.path) + (s->run == open->run)
                                            : 2 * (s->run == e->followed_run) + (open && s->run == open->run);
        if (score > best_score) {
            best = s;
            best_score = score;
        }
    }
    return best;
}

static void go_to_logged_tensor(struct explorer *e, const struct name *tag)
{
    summary_list all = {0};
    const struct output *tensor = NULL;
    if (e->graph)
        graph_summaries(e->graph, NULL, &all);
    VEC_EACH (i, &all)
        tensor = !tensor && all.at[i].tag == tag ? all.at[i].tensor : tensor;
    VEC_FREE(&all);
    if (!tensor) {
        desk_notify(e->desk, WARNING, e->graph ? "No summary op in this graph writes %s" : "No graph to find %s in",
                    tag->text);
        return;
    }
    explorer_go(e, (struct place){.item = {tensor->node, tensor}});
    field_clear(&e->search);
}

void explorer_sync(struct explorer *e)
{
    struct desk *const desk = e->desk;
    const struct name *const run = desk->runs.selected ? desk->runs.selected->name : NULL;
    if (e->catalogue_version != desk->model->catalogue_version || e->followed_run != run) {
        e->chosen = e->chosen && e->followed_run == run;
        e->catalogue_version = desk->model->catalogue_version;
        e->followed_run = run;
        graph_sources_list(desk->model, &e->sources);
        explorer_open(e, source_to_show(e), e->chosen ? e->member : 0);
    }
    e->chosen = e->chosen || (desk->loaded && e->opening);
    const struct opening *const o = explorer_opening(e);
    show(e, o && o->task.done && o->set.len ? o->set.at[MIN(e->member, o->set.len - 1)] : NULL);
    if (desk->tensor_wanted && (o ? o->task.done : desk->loaded)) {
        go_to_logged_tensor(e, desk->tensor_wanted);
        desk->tensor_wanted = NULL;
    }
}

void explorer_go(struct explorer *e, struct place place)
{
    const struct body *const scope = e->place.scope;
    const struct body *const from = e->place.item.node ? e->place.item.node->body : NULL;
    const struct body *const to = place.item.node ? place.item.node->body : NULL;
    VEC_PUSH(&e->history, (struct visit){e->place, name_intern(buffer_bytes(&e->search.text))});
    e->place = place;
    /* A function's body, found by a search of the whole graph, is walked without leaving that search. */
    if (to)
        e->place.scope = to == from ? scope : to->name ? to : NULL;
    if (e->place.scope != scope)
        field_clear(&e->search);
}

bool explorer_back(struct explorer *e)
{
    if (!e->history.len)
        return false;
    const struct visit visit = e->history.at[--e->history.len];
    if (visit.place.scope != e->place.scope)
        field_set(&e->search, visit.search->text);
    e->place = visit.place;
    return true;
}

bool explorer_explain_absence(const struct explorer *e, struct area a)
{
    const struct opening *const o = explorer_opening(e);
    if (!o)
        desk_draw_absence(e->desk, a, "graphs");
    else if (!o->task.done)
        draw_message(a, FAINT, "Reading %s…", o->source.ref.path->text);
    else if (!e->graph)
        draw_message(a, BAD, "%s", o->error.text);
    return !e->graph;
}

void explorer_copy(const struct explorer *e, struct item item)
{
    struct buffer name = {0};
    item_name(&name, item);
    desk_copy(e->desk, buffer_bytes(&name));
    buffer_free(&name);
}

const struct run *explorer_run(const struct explorer *e)
{
    return graph_logging_run(e->desk->model, &e->sources, explorer_opening(e)->source.run);
}

/* Whatever would hide the curve gives way. */
static void show_chart(struct desk *desk, const struct series *s)
{
    const size_t position = runset_position(&desk->runs, s->run->name);
    if (position == desk->runs.listed.len || desk->runs.listed.at[position] != s->run)
        field_clear(&desk->runs.search);
    if (!regex_matches(desk->tag_filter.regex, name_bytes(s->tag)))
        field_clear(&desk->tag_filter.field);
    runset_sync(&desk->runs, desk->model, desk->now);
    runset_select(&desk->runs, s->run);
    runset_show(&desk->runs, s->run, true);
    desk->tags[s->kind] = s->tag;
    desk->requested = s->kind == KIND_SCALAR ? ACT_VIEW_SCALARS : ACT_VIEW_HISTOGRAMS;
}

void explorer_go_to_chart(const struct explorer *e)
{
    const struct item item = e->place.item;
    const struct output *const tensor =
        item.tensor || !item.node || !item.node->output_count ? item.tensor : item.node->outputs;
    const struct series *best = NULL;
    summary_list summaries = {0};
    if (tensor)
        graph_summaries(e->graph, tensor, &summaries);
    VEC_EACH (i, &summaries) {
        const struct series *const s = summary_series(&summaries.at[i], explorer_run(e));
        best = s && s->kind <= KIND_HISTOGRAM && (!best || s->kind < best->kind) ? s : best;
    }
    VEC_FREE(&summaries);
    if (best)
        show_chart(e->desk, best);
    else
        desk_notify(e->desk, WARNING, "No chart: this is not logged as a scalar or a histogram");
}
