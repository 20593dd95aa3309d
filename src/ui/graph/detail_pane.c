/* The pane that shows the page about where the user is, and follows its links. */
#include "graph/layers/layer_rows.h"
#include "ui/graph/node_rows.h"
#include "ui/graph/page.h"
#include "ui/graph/page_value.h"

struct detail_pane {
    struct pane pane;
    struct graph_state *state;
    struct page page;
    struct page_value value;
    VEC(size_t) cursors; /* for each step of the history, the line that the cursor was on */

    /* What the page was written for. */
    struct graph_place place;
    uint64_t graph_version, subject_version;
    int width;
    bool stale;
    bool fresh; /* the user has yet to move the cursor */
};

static void rewrite_page(struct detail_pane *d)
{
    const struct graph_state *const state = d->state;
    page_value_restart(&d->value, state);
    d->graph_version = state->graph_version;
    d->subject_version = state->subject_version;
    d->place = state->place;
    d->stale = true;
    d->page.links.len = 0;
    doc_reset(&d->page.doc, 0);
}

static void turn_page(struct detail_pane *d)
{
    const struct graph_state *const state = d->state;
    rewrite_page(d);
    d->fresh = true;
    map_free(&d->page.open_branches);
    doc_rewind(&d->page.doc);
    if (d->cursors.len > state->history.len) {
        d->cursors.len = state->history.len;
        d->page.doc.list.cursor = d->cursors.at[d->cursors.len];
        d->fresh = false;
    }
}

static void follow_rereading(struct detail_pane *d)
{
    const size_t cursor = page_value_line_without(&d->value, d->page.doc.list.cursor);
    rewrite_page(d);
    d->page.doc.list.cursor = cursor;
}

static void sync(struct pane *p)
{
    struct detail_pane *const d = (struct detail_pane *)p;
    const struct graph_state *const state = d->state;
    p->absent = !state->graph;
    const bool is_other_graph = d->graph_version != state->graph_version;
    if (is_other_graph ? d->subject_version != state->subject_version
                       : memcmp(&d->place, &state->place, sizeof d->place) != 0)
        turn_page(d);
    else if (is_other_graph || d->value.line_version != state->feeds.line_version)
        follow_rereading(d);
    d->stale = page_value_sync(&d->value, state) || d->stale;
}

/* The cursor starts on the first link, unless that would scroll the top away. */
static size_t first_cursor(const struct detail_pane *d)
{
    enum { BORDERS_AND_MARGIN = 4 };
    const size_t height = (size_t)d->pane.area.height;
    const struct doc *const doc = &d->page.doc;
    for (size_t i = 0; i < doc->lines.len && i + BORDERS_AND_MARGIN < height; i++)
        if (doc->lines.at[i].link)
            return page_value_line_without(&d->value, i) < height / 2 ? i : 0;
    return 0;
}

static const struct layer *layer_at(struct graph_place place)
{
    return place.layer ? place.layer : place.opened;
}

static void write_page(struct detail_pane *d, int width)
{
    struct page *const page = &d->page;
    doc_reset(&page->doc, width);
    page->links.len = 0;
    if (d->place.item.node) {
        page_write_facts(page, d->state->graph, d->place.item);
        page_value_write(&d->value, d->state, &page->doc);
        page_write_edges(page, d->place.item);
        page_value_write_advice(&d->value, d->state, &page->doc);
    } else if (d->place.name_scope) {
        page_write_scope(page, graph_state_body(d->state), d->place.name_scope);
    } else if (layer_at(d->place)) {
        page_value_write(&d->value, d->state, &page->doc);
        page_value_write_advice(&d->value, d->state, &page->doc);
        if (page->doc.lines.len)
            doc_line(&page->doc, 0);
        page_write_layer(page, d->state->layered->layers, layer_at(d->place), d->place.block);
    } else {
        page_write_overview(page, d->state);
    }
    if (d->fresh)
        page->doc.list.cursor = first_cursor(d);
    d->width = width;
    d->stale = false;
}

static void draw(struct pane *p)
{
    struct detail_pane *const d = (struct detail_pane *)p;
    const struct item item = d->place.item;
    struct buffer name = {0};
    struct area title;
    const struct area inside = draw_box(p->area, p->focused, &title);
    if (item.node) {
        item_name(&name, item);
        pen_printf(&title, item_style(item), " %s", item_label(item));
    } else if (d->place.name_scope) {
        buffer_add(&name, name_bytes(d->place.name_scope));
        pen_puts(&title, FAINT, " scope");
    } else if (layer_at(d->place)) {
        const struct layers *const layers = d->state->layered->layers;
        const struct layer_block *const block = d->place.block;
        buffer_add(&name, name_without(block ? layer_block_name(layers, block) : name_bytes(layer_at(d->place)->name),
                                       layers_shared_prefix(layers)));
        pen_puts(&title, FAINT, block ? " block" : " layer");
    } else {
        buffer_puts(&name, d->place.scope ? d->place.scope->name->text : "Overview");
    }
    pen_puts(&title, PLAIN, " ");
    pen_name(&title, STRONG, buffer_bytes(&name), NULL);
    pen_puts(&title, PLAIN, " ");
    buffer_free(&name);
    if (d->stale || d->width != inside.width)
        write_page(d, inside.width);
    doc_draw(&d->page.doc, inside, p->focused);
}

static void follow(struct detail_pane *d, const struct page_link *link)
{
    struct graph_state *const state = d->state;
    if (link->search) {
        field_set(&state->search, link->search->text);
        return;
    }
    while (d->cursors.len <= state->history.len)
        VEC_PUSH(&d->cursors, page_value_line_without(&d->value, d->page.doc.list.cursor));
    graph_state_go(state, link->place);
}

static bool act(struct pane *p, enum action action)
{
    struct detail_pane *const d = (struct detail_pane *)p;
    const uint64_t number = doc_current_link(&d->page.doc);
    const struct page_link *const link = number ? &d->page.links.at[number - 1] : NULL;
    if (action == ACT_TENSOR_CHART) {
        graph_state_go_to_chart(d->state);
        return true;
    }
    if (!p->focused)
        return false;
    d->fresh = false;
    if (link && action == ACT_ENTER) {
        follow(d, link);
    } else if (link && link->branch && (action == ACT_SELECT || action == ACT_LEFT || action == ACT_RIGHT)) {
        const bool open = action == ACT_SELECT ? !map_get(&d->page.open_branches, link->branch) : action == ACT_RIGHT;
        map_put(&d->page.open_branches, link->branch, open ? d : NULL);
        d->stale = true;
    } else if (link && link->place.item.node && action == ACT_COPY) {
        graph_state_copy(d->state, link->place.item);
    } else {
        return doc_act(&d->page.doc, action);
    }
    return true;
}

static void point(struct pane *p, struct pointer pointer)
{
    struct detail_pane *const d = (struct detail_pane *)p;
    d->fresh = false;
    if (doc_point(&d->page.doc, pointer))
        follow(d, &d->page.links.at[doc_current_link(&d->page.doc) - 1]);
}

struct pane *detail_pane_create(struct graph_state *state)
{
    static const struct hint hints[] = {
        {ACT_ENTER, "follow"},   {ACT_BACK, "back"},         {ACT_LEFT, "fold", ACT_RIGHT},
        {ACT_COPY, "copy"},      {ACT_SEARCH, "search"},     {ACT_FULL, "full"},
        {ACT_NEXT_PANE, "pane"}, {ACT_OVERVIEW, "overview"}, {ACT_NONE}};
    static const struct pane_ops ops = {sync, draw, act, point, hints};
    struct detail_pane *const d = pane_create(sizeof *d, &ops, state->ui);
    d->state = state;
    d->value.panel = (struct value_panel){.ui = state->ui, .is_brief = true};
    return &d->pane;
}
