/* The pane that lists what the search finds, flat or by name scope. Without a search, the overview comes first. */
#include "base/human.h"
#include "ui/graph/graph_state.h"
#include "ui/graph/node_rows.h"
#include "ui/widget/tree.h"

struct node_list {
    struct pane pane;
    struct graph_state *state;
    struct node_search search;
    bool complete, as_tree;
    bool wants_first_hit;
    struct scope_tree tree;
    struct list list;
    struct item listed; /* what the cursor was last put on */

    const struct body *scope;
    const struct layer *opened;
    uint64_t graph_version, subject_version, search_version;
    struct list before_rereading; /* to go back to when the search is complete; empty otherwise */
};

static size_t overview_rows(const struct node_list *l)
{
    return !l->as_tree && !l->state->query;
}

static struct item item_at(const struct node_list *l, size_t row)
{
    if (row < overview_rows(l) || row >= l->list.count)
        return (struct item){0};
    if (!l->as_tree)
        return l->search.hits.at[row - overview_rows(l)];
    const struct outline_row *const r = &l->tree.outline->rows.at[row];
    const struct node *const n = l->tree.nodes.at[r->first];
    return r->is_item ? (struct item){n, n->def ? NULL : n->outputs} : (struct item){0};
}

static bool same_item(struct item a, struct item b)
{
    return a.node == b.node && a.tensor == b.tensor;
}

static void fill_tree(struct node_list *l)
{
    const struct graph_state *const state = l->state;
    scope_tree_fill(&l->tree, &l->search, graph_state_body(state), state->query != NULL);
}

static void recount(struct node_list *l)
{
    list_resize(&l->list, l->as_tree ? l->tree.outline->rows.len : l->search.hits.len + overview_rows(l));
}

/* A search covers the whole graph, wherever it is started. */
static const struct layer *opened_layer(const struct graph_state *state)
{
    return state->query ? NULL : state->place.opened;
}

static void list_layer(struct node_list *l, const struct layer *layer)
{
    struct map seen = {0};
    for (size_t i = 0; i < (size_t)layer->weight_count + layer->op_count; i++) {
        const struct node *const n =
            (i < layer->weight_count ? layer->weights[i] : layer->ops[i - layer->weight_count])->origin;
        if (!n || map_get(&seen, map_key(n)))
            continue;
        map_put_const(&seen, map_key(n), n);
        if (n->def)
            VEC_PUSH(&l->search.hits, (struct item){n, NULL});
        for (size_t j = 0; j < n->output_count; j++)
            VEC_PUSH(&l->search.hits, (struct item){n, &n->outputs[j]});
    }
    map_free(&seen);
    l->complete = true;
}

static void restart(struct node_list *l)
{
    struct graph_state *const state = l->state;
    const struct body *const scope = state->place.scope;
    const bool retyped = l->search_version != state->search.version && l->scope == scope;
    const bool is_other = l->subject_version != state->subject_version;
    const bool is_reread =
        !is_other && l->graph_version != state->graph_version && l->search_version == state->search.version;
    l->wants_first_hit = state->query && (retyped || is_other);
    l->before_rereading = is_reread ? l->list : (struct list){0};
    l->subject_version = state->subject_version;
    l->search.body = graph_state_body(state);
    l->search.end = scope ? scope + 1 : state->graph->bodies + state->graph->body_count;
    l->search.next_node = l->search.hits.len = l->list.cursor = 0;
    l->search.near_miss = (struct item){0};
    l->complete = false;
    l->listed = (struct item){0};
    l->scope = scope;
    l->graph_version = state->graph_version;
    l->search_version = state->search.version;
    l->opened = opened_layer(state);
    if (l->opened)
        list_layer(l, l->opened);
    fill_tree(l);
}

/* Puts the cursor where the user has gone by other means, if that is listed. */
static void find_place(struct node_list *l)
{
    const struct item item = l->state->place.item;
    for (size_t i = 0; l->as_tree && i < l->tree.nodes.len; i++)
        if (l->tree.nodes.at[i] == item.node)
            l->list.cursor = outline_row_of(l->tree.outline, i);
    for (size_t i = 0; !l->as_tree && i < l->list.count; i++)
        if (same_item(item_at(l, i), item))
            l->list.cursor = i;
    l->listed = item;
}

static void follow_cursor(struct node_list *l)
{
    const struct outline_row *const row =
        l->as_tree && l->list.count ? &l->tree.outline->rows.at[l->list.cursor] : NULL;
    l->state->place.item = l->listed = item_at(l, l->list.cursor);
    l->state->place.layer = NULL;
    l->state->place.block = NULL;
    l->state->place.name_scope = row && !row->is_item ? row->path : NULL;
    l->wants_first_hit = false;
    l->before_rereading.count = 0;
}

static void switch_style(struct node_list *l)
{
    l->as_tree = !l->as_tree;
    l->list.cursor = 0;
    fill_tree(l);
    recount(l);
    find_place(l);
    if (l->complete && !l->state->place.item.node)
        follow_cursor(l);
}

static void sync(struct pane *p)
{
    struct node_list *const l = (struct node_list *)p;
    struct graph_state *const state = l->state;
    if (!state->graph) {
        list_resize(&l->list, 0);
        return;
    }
    if (l->graph_version != state->graph_version || l->search_version != state->search.version ||
        l->scope != state->place.scope || l->opened != opened_layer(state))
        restart(l);
    if (l->as_tree != (graph_state_listing(state) == LISTING_SCOPES))
        switch_style(l);
    if (!l->complete) {
        l->complete = node_search_continue(&l->search, state->query, p->ui->deadline);
        p->ui->unfinished = p->ui->unfinished || !l->complete;
        node_query_gave_up(state->query, &state->search.error);
        if (l->complete && l->as_tree)
            fill_tree(l);
    }
    if (l->complete && l->before_rereading.count) {
        l->list = l->before_rereading;
        l->before_rereading.count = 0;
    }
    recount(l);
    if (l->wants_first_hit && (l->list.count || l->complete))
        follow_cursor(l);
    else if (l->complete && !same_item(l->listed, state->place.item))
        find_place(l);
}

static void draw_title(const struct node_list *l, struct area title)
{
    const struct graph_state *const state = l->state;
    struct buffer source = {0};
    pen_puts(&title, STRONG, l->as_tree ? " Scopes " : state->graph ? " Nodes " : " Graph ");
    field_draw_in_title(&state->search, &title);
    if (!state->graph)
        return;
    if (state->query && !state->place.scope && !l->as_tree)
        pen_printf(&title, PLAIN, "%s%s of %s ", human_grouped(l->search.hits.len).text, l->complete ? "" : "…",
                   human_grouped(state->graph->node_count + state->graph->tensor_count).text);
    else if (state->query)
        pen_printf(&title, PLAIN, "%s found ", human_grouped(l->as_tree ? l->tree.nodes.len : l->search.hits.len).text);
    if (l->opened)
        buffer_printf(&source, "in layer %s", l->opened->name->text);
    else if (state->place.scope)
        buffer_printf(&source, "in %s", state->place.scope->name->text);
    else
        graph_state_describe(&source, state);
    pen_puts(&title, PLAIN, "· ");
    pen_name(&title, state->place.scope || l->opened ? WARNING : PLAIN, buffer_bytes(&source), NULL);
    pen_puts(&title, PLAIN, " ");
    buffer_free(&source);
}

static void draw_no_match(const struct node_list *l, struct area a)
{
    struct buffer text = {0};
    buffer_puts(&text, l->search.hits.len ? "Only functions match; w lists those" : "No op or tensor matches");
    if (!l->search.hits.len && l->search.near_miss.node) {
        buffer_puts(&text, "; ");
        near_miss_explain(&text, l->search.near_miss);
    }
    draw_message(a, PLAIN, "%s.", buffer_text(&text));
    buffer_free(&text);
}

static void draw(struct pane *p)
{
    struct node_list *const l = (struct node_list *)p;
    const struct graph_state *const state = l->state;
    struct area title;
    const struct area inside = draw_box(p->area, p->focused, &title);
    draw_title(l, title);
    if (graph_state_explain_absence(state, inside))
        return;
    if (!l->list.count && l->complete)
        draw_no_match(l, inside);
    list_place(&l->list, inside);
    for (size_t i = l->list.top; i < list_end(&l->list); i++) {
        struct area row = list_row(&l->list, i);
        if (l->as_tree)
            scope_row_draw(row, &l->tree, i, state->query);
        else if (i >= overview_rows(l))
            node_row_draw(row, item_at(l, i), state->query, !state->place.scope && !l->opened);
        else
            pen_puts(&row, STRONG, l->opened ? "The layer as a whole" : "Overview: inputs, outputs and size");
    }
    list_highlight(&l->list, p->focused);
}

static bool act(struct pane *p, enum action action)
{
    struct node_list *const l = (struct node_list *)p;
    if (!l->state->graph)
        return false;
    if (p->focused && l->as_tree && tree_act(l->tree.outline, &l->list, action))
        scope_tree_fold(&l->tree);
    else if (!p->focused || !list_act(&l->list, action))
        return false;
    recount(l);
    follow_cursor(l);
    return true;
}

static void point(struct pane *p, struct pointer pointer)
{
    struct node_list *const l = (struct node_list *)p;
    const enum list_touch touch = list_point(&l->list, pointer);
    if (touch == TOUCH_AGAIN)
        act(p, ACT_ENTER);
    if (touch != TOUCH_NONE)
        follow_cursor(l);
}

struct pane *node_list_create(struct graph_state *state)
{
    static const struct hint hints[] = {{ACT_SEARCH, "search"},
                                        {ACT_ENTER, "details"},
                                        {ACT_COPY, "copy"},
                                        {ACT_BACK, "back"},
                                        {ACT_STYLE, "layers/list/tree"},
                                        {ACT_OVERVIEW, "overview"},
                                        {ACT_PREVIOUS_RUN, "graph", ACT_NEXT_RUN},
                                        {ACT_NEXT_PANE, "pane"},
                                        {ACT_FULL, "full"},
                                        {ACT_NONE}};
    static const struct pane_ops ops = {sync, draw, act, point, hints};
    struct node_list *const l = pane_create(sizeof *l, &ops, state->ui);
    l->state = state;
    return &l->pane;
}
