/* The pane that lists a model's layers, below a row for the overview. */
#include "base/hash.h"
#include "base/human.h"
#include "ui/graph/graph_state.h"
#include "ui/graph/layer_columns.h"
#include "ui/widget/list.h"

enum order { AS_THEY_RUN, BY_MULTIPLY_ADDS, BY_PARAMETERS, ORDERS };
enum { OVERVIEW_ROWS = 1, MEASURED_ROWS = 1000, COLUMNS_FOR_A_LANE = 14 };

struct layer_list {
    struct pane pane;
    struct graph_state *state;
    enum order order;
    struct layer_rows in_order, by_cost; /* each is folded in its own way */
    struct gutter gutter;
    struct layer_table table;
    struct list list;
    struct map folds_by_name; /* what the user has changed, for when the graph is read again */

    /* What the above were made for. */
    uint64_t graph_version, subject_version, ranges_version;
    struct graph_place listed;
    int lanes;       /* 0 if the gutter and the widths are out of date */
    size_t measured; /* the first row that the widths are for */
};

static struct layer_rows *rows_of(struct layer_list *l)
{
    return l->order == AS_THEY_RUN ? &l->in_order : &l->by_cost;
}

static const struct layer_row *selected_row(struct layer_list *l)
{
    return l->list.cursor < OVERVIEW_ROWS ? NULL : &rows_of(l)->each.at[l->list.cursor - OVERVIEW_ROWS];
}

static void follow_cursor(struct layer_list *l)
{
    const struct layer_row *const row = selected_row(l);
    l->state->place = l->listed =
        row ? (struct graph_place){.layer = &l->in_order.layers->each.at[row->first], .block = row->block}
            : (struct graph_place){0};
}

/* Puts the cursor on the row that holds a layer, or on the overview for NULL. */
static void build(struct layer_list *l, const struct layer *selected)
{
    struct layer_rows *const rows = rows_of(l);
    layer_rows_build(rows);
    const bool by_parameters = l->order == BY_PARAMETERS || !rows->totals[MEASURE_MULTIPLY_ADDS].known;
    l->table = (struct layer_table){rows, &l->gutter, by_parameters ? MEASURE_PARAMETERS : MEASURE_MULTIPLY_ADDS,
                                    l->order != AS_THEY_RUN, graph_feeds_ranges(&l->state->feeds)};
    if (l->table.is_sorted)
        layer_rows_sort(rows, l->table.share_of);
    l->lanes = 0;
    l->list.cursor = selected ? OVERVIEW_ROWS + rows->row_of.at[selected - rows->layers->each.at] : 0;
    list_resize(&l->list, OVERVIEW_ROWS + rows->each.len);
    follow_cursor(l);
}

static uint64_t key_of(const struct layers *layers, const struct layer_block *b)
{
    return hash_mix(map_key(layers->each.at[b->first].name), b->prefix_len);
}

static void remember_folds(struct layer_list *l)
{
    const struct layer_rows *const r = &l->in_order;
    map_free(&l->folds_by_name);
    VEC_EACH (i, r->blocks)
        if (r->folded.at[i] != r->blocks->at[i].starts_folded)
            map_put(&l->folds_by_name, key_of(r->layers, &r->blocks->at[i]), l);
}

static void restart(struct layer_list *l)
{
    const struct graph_state *const state = l->state;
    struct layer_rows *const r = &l->in_order;
    if (l->subject_version != state->subject_version)
        map_free(&l->folds_by_name);
    l->graph_version = state->graph_version;
    l->subject_version = state->subject_version;
    r->layers = l->by_cost.layers = state->layered->layers;
    r->blocks = l->by_cost.blocks = &state->layered->blocks;
    layer_rows_reset(r, true);
    layer_rows_reset(&l->by_cost, false);
    VEC_EACH (i, r->blocks)
        if (map_get(&l->folds_by_name, key_of(r->layers, &r->blocks->at[i])))
            r->folded.at[i] = !r->folded.at[i];
}

/* Shows where the user has come to by a link, or from an op in another list. */
static void find_place(struct layer_list *l)
{
    const struct graph_state *const state = l->state;
    const struct graph_place place = state->place;
    const struct layer *const layer = place.item.node ? graph_state_layer_of(state, place.item.node) : place.layer;
    if (layer) {
        const uint32_t first = (uint32_t)(layer - state->layered->layers->each.at);
        layer_rows_reveal(rows_of(l), first, place.block ? place.block->end : first + 1);
        remember_folds(l);
    }
    build(l, layer);
}

static void sync(struct pane *p)
{
    struct layer_list *const l = (struct layer_list *)p;
    const bool is_new = l->graph_version != l->state->graph_version;
    if (is_new)
        restart(l);
    if (is_new || memcmp(&l->listed, &l->state->place, sizeof l->listed) != 0)
        find_place(l);
    if (l->ranges_version != l->state->feeds.ranges_version) {
        l->ranges_version = l->state->feeds.ranges_version;
        l->table.ranges = graph_feeds_ranges(&l->state->feeds);
        l->lanes = 0;
    }
}

/* The widths suit many screenfuls, so that columns stay put while scrolling. */
static void fit(struct layer_list *l)
{
    const int lanes = MAX(l->list.area.width / COLUMNS_FOR_A_LANE, 1);
    const size_t first = l->list.top / MEASURED_ROWS * MEASURED_ROWS;
    if (l->lanes != lanes || l->measured != first)
        layer_table_measure(&l->table, first - MIN(first, OVERVIEW_ROWS),
                            MIN(first + 2 * (size_t)MEASURED_ROWS, rows_of(l)->each.len));
    l->measured = first;
    if (l->lanes == lanes)
        return;
    l->lanes = lanes;
    struct arena arena = {0};
    if (l->order == AS_THEY_RUN)
        gutter_build(&l->gutter, layer_rows_inputs(&l->in_order, &arena), l->in_order.each.len, lanes);
    else
        gutter_free(&l->gutter);
    arena_free(&arena);
}

static struct label total_label(uint64_t count)
{
    return count < 100000 ? human_grouped(count) : human_count_among(count, count);
}

static void draw_title(struct layer_list *l, struct area title)
{
    static const char *const nouns[MEASURES][2] = {{"parameters", "params"}, {"multiply-adds", "MACs"}};
    struct buffer source = {0};
    struct buffer totals = {0};
    graph_state_describe(&source, l->state);
    pen_puts(&title, STRONG, " Layers ");
    if (graph_feeds_are_running(&l->state->feeds))
        pen_puts(&title, WARNING, "· computing, Esc cancels ");
    for (size_t brevity = 0; brevity < 2; brevity++) {
        buffer_truncate(&totals, 0);
        for (enum layer_measure m = 0; m < MEASURES; m++) {
            const struct layer_cost total = rows_of(l)->totals[m];
            if (total.known)
                buffer_printf(&totals, " · %s%s %s", total.is_partial ? ">" : "", total_label(total.known).text,
                              nouns[m][brevity]);
        }
        if (text_width(buffer_bytes(&source)) + text_width(buffer_bytes(&totals)) + 3 <= title.width)
            break;
    }
    pen_puts(&title, PLAIN, "· ");
    const int room = MAX(title.width - text_width(buffer_bytes(&totals)) - 1, title.width / 2);
    struct area name = area_take_left(&title, MIN(text_width(buffer_bytes(&source)), room));
    pen_name(&name, PLAIN, buffer_bytes(&source), NULL);
    pen_printf(&title, PLAIN, "%s ", buffer_text(&totals));
    buffer_free(&source);
    buffer_free(&totals);
}

static void draw(struct pane *p)
{
    struct layer_list *const l = (struct layer_list *)p;
    struct area title;
    struct area inside = draw_box(p->area, p->focused, &title);
    const struct area headings = area_take_top(&inside, inside.height > 2);
    draw_title(l, title);
    list_place(&l->list, inside);
    fit(l);
    layer_table_draw_headings(&l->table, area_part(headings, 1, 0, headings.width - 2, 1));
    for (size_t i = l->list.top; i < list_end(&l->list); i++) {
        struct area row = list_row(&l->list, i);
        if (i >= OVERVIEW_ROWS)
            layer_table_draw_row(&l->table, i - OVERVIEW_ROWS, row);
        else
            pen_puts(&row, STRONG, "Overview: inputs, outputs and size");
    }
    list_highlight(&l->list, p->focused);
}

/* Skips an order if no layer has that kind of cost. */
static void sort(struct layer_list *l)
{
    const struct layer_cost *const totals = rows_of(l)->totals;
    const enum order before = l->order;
    do
        l->order = (enum order)((l->order + 1) % ORDERS);
    while (l->order != AS_THEY_RUN &&
           !totals[l->order == BY_PARAMETERS ? MEASURE_PARAMETERS : MEASURE_MULTIPLY_ADDS].known);
    if (l->order == before) {
        ui_notify(l->pane.ui, WARNING, "No layer has a known cost to sort by");
    } else if (l->order == AS_THEY_RUN) {
        find_place(l);
    } else {
        build(l, NULL);
        l->list.cursor = OVERVIEW_ROWS;
        follow_cursor(l);
    }
}

static bool fold(struct layer_list *l, enum action action)
{
    struct layer_rows *const rows = rows_of(l);
    const struct layer_row *const row = selected_row(l);
    const bool unfolds = action == ACT_RIGHT || (row && row->block && (action == ACT_ENTER || action == ACT_SELECT));
    if (row && l->pane.focused && unfolds)
        layer_rows_unfold(rows, row);
    else if (row && l->pane.focused && (action == ACT_LEFT || action == ACT_SELECT))
        layer_rows_fold(rows, row);
    else if (action == ACT_ZOOM_OUT)
        layer_rows_fold_level(rows);
    else if (action == ACT_ZOOM_IN)
        layer_rows_unfold_level(rows);
    else if (action == ACT_RESET)
        layer_rows_reset(rows, l->order == AS_THEY_RUN);
    else
        return false;
    remember_folds(l);
    build(l, l->state->place.layer);
    return true;
}

static bool act(struct pane *p, enum action action)
{
    struct layer_list *const l = (struct layer_list *)p;
    const struct layer_row *const row = selected_row(l);
    if (fold(l, action))
        return true;
    if (action == ACT_SORT)
        sort(l);
    else if (action == ACT_COPY && row)
        ui_copy(p->ui, layer_row_name(l->in_order.layers, row));
    else if (p->focused && action == ACT_ENTER && row)
        graph_state_open_layer(l->state, l->state->place.layer);
    else if (p->focused && list_act(&l->list, action))
        follow_cursor(l);
    else
        return false;
    return true;
}

static void point(struct pane *p, struct pointer pointer)
{
    struct layer_list *const l = (struct layer_list *)p;
    const enum list_touch touch = list_point(&l->list, pointer);
    if (touch == TOUCH_AGAIN)
        act(p, ACT_ENTER);
    else if (touch == TOUCH_MOVED)
        follow_cursor(l);
}

struct pane *layer_list_create(struct graph_state *state)
{
    static const struct hint hints[] = {{ACT_SEARCH, "search"},
                                        {ACT_ENTER, "ops"},
                                        {ACT_LEFT, "fold", ACT_RIGHT},
                                        {ACT_SORT, "by cost"},
                                        {ACT_FEED, "feed"},
                                        {ACT_STYLE, "list"},
                                        {ACT_ZOOM_OUT, "fold all", ACT_ZOOM_IN},
                                        {ACT_FULL, "full"},
                                        {ACT_NEXT_PANE, "pane"},
                                        {ACT_COPY, "copy"},
                                        {ACT_OVERVIEW, "overview"},
                                        {ACT_PREVIOUS_RUN, "graph", ACT_NEXT_RUN},
                                        {ACT_NONE}};
    static const struct pane_ops ops = {sync, draw, act, point, hints};
    struct layer_list *const l = pane_create(sizeof *l, &ops, state->ui);
    l->state = state;
    return &l->pane;
}
