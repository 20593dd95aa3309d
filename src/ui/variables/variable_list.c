/* The pane that lists a checkpoint's tensors: as a tree of modules, or flat when searched or sorted. */
#include "base/clock.h"
#include "base/human.h"
#include "base/path.h"
#include "ui/variables/variable_columns.h"
#include "ui/variables/variables_state.h"
#include "ui/widget/tree.h"

#include <math.h>

enum { SEARCHED_AT_A_TIME = 1024, MOST_UNFOLDED = 60, FEWEST_ROWS = 12, BRANCH_WIDTH = 2, LEAST_LAYER_WIDTH = 6 };

/* A place is an index into the checkpoint's order by module. */
struct hit {
    size_t place;
    double sort_key;
};

struct variable_list {
    struct pane pane;
    struct variables_state *state;
    struct list list;
    struct variable_columns columns;
    bool prefers_flat;
    bool has_folds; /* they are chosen for the first checkpoint, and kept for the others */
    struct outline outline;
    VEC(struct hit) hits;
    size_t searched;
    struct weight_figures total; /* of the hits, as listed */
    /* The tensor or module to be on whenever it is listed, in any checkpoint. Its name in the order; may be NULL. */
    const struct name *wanted;
    bool wants_module;
    bool is_stale; /* the rows must be laid out again */
    uint64_t version, search_version, survey_version;
};

static const struct module_order *order_of(const struct variable_list *l)
{
    return &variables_state_opening(l->state)->order;
}

static const struct weights_entry *entry_at(const struct variable_list *l, size_t place)
{
    return &l->state->weights->entries.at[order_of(l)->entries.at[place]];
}

static const struct weight_figures *figures_at(const struct variable_list *l, size_t place)
{
    return variables_state_figures(l->state, entry_at(l, place));
}

static bool is_tree(const struct variable_list *l)
{
    return !l->prefers_flat && !l->state->search.regex && l->columns.sort == VARIABLE_PATH;
}

/* A row of the flat list is a leaf at the top of a tree. */
static struct outline_row row_at(const struct variable_list *l, size_t index)
{
    if (is_tree(l))
        return l->outline.rows.at[index];
    const size_t place = l->hits.at[index].place;
    return (struct outline_row){order_of(l)->names.at[place], .first = place, .end = place + 1, .is_item = true};
}

/* With the dots that the order's names have lost. */
static struct bytes path_of(const struct variable_list *l, const struct outline_row *r)
{
    return bytes_at(entry_at(l, r->first)->path.data, r->path->len);
}

static void search_on(struct variable_list *l)
{
    struct variables_state *const state = l->state;
    while (l->searched < state->weights->entries.len) {
        const struct weights_entry *const e = entry_at(l, l->searched++);
        l->is_stale = true;
        if (regex_matches(state->search.regex, e->path) || regex_matches(state->search.regex, e->name)) {
            const struct weight_figures listed = figures_listed(e);
            VEC_PUSH(&l->hits, (struct hit){l->searched - 1});
            figures_add(&l->total, &listed, e->dtype);
        }
        if (state->search.regex && l->searched % SEARCHED_AT_A_TIME == 0 && clock_steady() > state->ui->deadline) {
            state->ui->unfinished = true;
            break;
        }
    }
    regex_field_check(&state->search);
}

static int compare_hits(const void *a, const void *b)
{
    const struct hit *const x = a;
    const struct hit *const y = b;
    if (!isnan(x->sort_key) != !isnan(y->sort_key))
        return isnan(x->sort_key) ? 1 : -1;
    const int order = ORDER(x->sort_key, y->sort_key);
    return order ? order : ORDER(x->place, y->place);
}

static void sort_hits(struct variable_list *l)
{
    const bool is_sorted = l->columns.sort != VARIABLE_PATH;
    VEC_EACH (i, &l->hits)
        l->hits.at[i].sort_key = is_sorted ? variable_sort_key(&l->columns, figures_at(l, l->hits.at[i].place)) : 0;
    VEC_SORT(&l->hits, compare_hits);
}

/* A flat list has no row for a module, so any of the module's tensors matches. */
static bool is_wanted(const struct variable_list *l, const struct name *tensor)
{
    return tensor == l->wanted ||
           (l->wants_module && !is_tree(l) && path_is_within(name_bytes(tensor), name_bytes(l->wanted)));
}

/* An optimizer's state outnumbers the model's own weights, but is seldom what someone came to see. */
static bool is_optimizer(const struct outline_row *r)
{
    struct bytes path = name_bytes(r->path);
    const struct bytes top = bytes_cut(&path, '/');
    return bytes_starts(top, "optim") || bytes_is(top, "opt");
}

static bool is_of_the_model(const struct variable_list *l, const struct outline_row *r)
{
    bool has_parameters = false;
    for (size_t place = r->first; !has_parameters && place < r->end; place++)
        has_parameters = figures_at(l, place)->parameters > 0;
    return has_parameters && !is_optimizer(r);
}

/* The wanted row, or the folded module that holds it, or else the first variable. */
static size_t row_to_be_on(const struct variable_list *l)
{
    size_t fallback = SIZE_MAX;
    for (size_t i = 0; i < l->list.count; i++) {
        const struct outline_row r = row_at(l, i);
        if (r.path == l->wanted && (r.is_item || l->wants_module))
            return i;
        for (size_t place = r.first; l->wanted && !r.is_open && place < r.end; place++)
            if (is_wanted(l, order_of(l)->names.at[place]))
                return i;
        if (fallback == SIZE_MAX && (r.is_item || !r.is_open) && is_of_the_model(l, &r))
            fallback = i;
    }
    return fallback == SIZE_MAX ? 0 : fallback;
}

/* A large checkpoint starts folded, but with its largest modules open until there is something to see. */
static void choose_folds(struct variable_list *l)
{
    l->has_folds = true;
    l->outline.open_by_default = order_of(l)->names.len <= MOST_UNFOLDED;
    for (;;) {
        const struct outline_row *largest = NULL;
        outline_build(&l->outline, order_of(l)->names.at, order_of(l)->names.len);
        VEC_EACH (i, &l->outline.rows) {
            const struct outline_row *const r = &l->outline.rows.at[i];
            if (r->is_folder && !r->is_open && (!largest || r->end - r->first > largest->end - largest->first) &&
                is_of_the_model(l, r))
                largest = r;
        }
        if (!largest || l->outline.rows.len >= FEWEST_ROWS)
            return;
        outline_set_open(&l->outline, largest->path, true);
    }
}

static void lay_out(struct variable_list *l)
{
    if (!l->has_folds)
        choose_folds(l);
    if (is_tree(l))
        outline_build(&l->outline, order_of(l)->names.at, order_of(l)->names.len);
    else
        sort_hits(l);
    list_resize(&l->list, is_tree(l) ? l->outline.rows.len : l->hits.len);
    l->list.cursor = row_to_be_on(l);
    l->is_stale = false;
}

static void sync(struct pane *p)
{
    struct variable_list *const l = (struct variable_list *)p;
    struct variables_state *const state = l->state;
    if (l->version != state->version || l->search_version != state->search.field.version) {
        l->version = state->version;
        l->search_version = state->search.field.version;
        l->hits.len = l->searched = 0;
        l->total = (struct weight_figures){0};
        l->is_stale = true;
        memset(l->columns.needed, 0, sizeof l->columns.needed);
    }
    state->entry = NULL;
    state->selected = bytes_of("");
    if (!state->weights) {
        l->list.count = 0;
        return;
    }
    search_on(l);
    if (l->is_stale || (l->survey_version != state->survey.version && l->columns.sort != VARIABLE_PATH))
        lay_out(l);
    l->survey_version = state->survey.version;
    if (!l->list.count)
        return;
    const struct outline_row r = row_at(l, l->list.cursor);
    state->entry = r.is_item ? entry_at(l, r.first) : NULL;
    state->selected = path_of(l, &r);
    state->module_first = r.first;
    state->module_end = r.end;
}

static void draw_title(const struct variable_list *l, struct area title)
{
    const struct variables_state *const state = l->state;
    const struct weight_survey *const survey = &state->survey;
    pen_puts(&title, STRONG, " Variables ");
    field_draw_in_title(&state->search.field, &title);
    if (!state->weights)
        return;
    struct buffer text = {0};
    if (!survey_is_done(survey)) {
        buffer_printf(&text, " %s %.0f%% ", state->ui->paused ? "paused at" : "reading",
                      floor(100 * (double)survey->total.bytes / ((double)survey->bytes + 1)));
        pen_right(&title, 0, WARNING, buffer_text(&text));
    }
    const uint32_t counts[] = {survey->total.failed, survey->total.nonfinite};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        buffer_truncate(&text, 0);
        buffer_printf(&text, " %s %s ", human_grouped(counts[i]).text, i ? "not finite" : "unreadable");
        if (counts[i])
            pen_right(&title, 0, BAD, buffer_text(&text));
    }
    buffer_truncate(&text, 0);
    checkpoint_label(&text, variables_state_opening(state)->asset.run, bytes_of(state->weights->prefix));
    if (state->search.regex)
        pen_printf(&title, PLAIN, "%s of ", human_grouped(l->hits.len).text);
    pen_printf(&title, PLAIN, "%s, %s · ", human_grouped(state->weights->entries.len).text,
               human_bytes(l->total.bytes).text);
    char *const parameters = xformat(" · %s params ", human_count((int64_t)l->total.parameters).text);
    const bool fits = text_width(buffer_bytes(&text)) + text_width(bytes_of(parameters)) <= title.width;
    pen_name(&title, PLAIN, fits ? buffer_bytes(&text) : checkpoint_short_label(&state->checkpoints.at[state->current]),
             NULL);
    pen_puts(&title, PLAIN, parameters);
    free(parameters);
    buffer_free(&text);
}

/* A folded tensor's row includes the figures of those under it, such as its optimizer's slots. */
static struct variable_row describe(const struct variable_list *l, const struct outline_row *r)
{
    const bool is_alone = r->is_item && (r->is_open || !r->is_folder);
    return (struct variable_row){r->is_item ? entry_at(l, r->first) : NULL,
                                 is_alone ? *figures_at(l, r->first) : variables_state_sum(l->state, r->first, r->end)};
}

/* Keras numbers its layers in the keys, and gives their names only in those of the variables. May be empty. */
static struct bytes layer_name(const struct variable_list *l, const struct outline_row *r)
{
    const struct weights_entry *const first = entry_at(l, r->first);
    const struct bytes scope = path_folder(first->name);
    if (r->is_item || !scope.len || bytes_equal(first->name, first->path) || bytes_equal(first->name, first->key) ||
        !bytes_equal(scope, path_folder(entry_at(l, r->end - 1)->name)))
        return bytes_of("");
    return path_leaf(path_parent(first->name));
}

static void draw_rows(struct variable_list *l, struct area inside)
{
    struct area heading = area_take_top(&inside, inside.height > 1);
    VEC(struct variable_row) rows = {0};
    list_place(&l->list, inside);
    for (size_t i = l->list.top; i < list_end(&l->list); i++) {
        const struct outline_row r = row_at(l, i);
        const int indent = is_tree(l) ? BRANCH_WIDTH * ((int)r.depth + 1) : 0;
        VEC_PUSH(&rows, describe(l, &r));
        variable_columns_admit(&l->columns, &VEC_LAST(&rows),
                               indent + text_width(bytes_from(path_of(l, &r), r.label_at)));
    }
    area_take_left(&heading, 1);
    area_take_right(&heading, 1);
    variable_columns_head(&l->columns, heading);
    VEC_EACH (i, &rows) {
        const struct outline_row r = row_at(l, l->list.top + i);
        const struct variable_row *const row = &rows.at[i];
        struct regex *const search = l->state->search.regex;
        struct area path = variable_columns_draw(&l->columns, list_row(&l->list, l->list.top + i), row, search);
        const bool is_refused = row->entry && row->entry->fault;
        tree_draw_branch(&path, &r);
        area_take_left(&path, is_tree(l) && !r.is_folder ? BRANCH_WIDTH : 0);
        pen_matched(&path,
                    row->entry && variable_mark(&row->figures)[0] ? BAD
                    : is_refused                                  ? WARNING
                                                                  : PLAIN,
                    bytes_from(path_of(l, &r), r.label_at), search);
        if (layer_name(l, &r).len && path.width > LEAST_LAYER_WIDTH) {
            pen_puts(&path, PLAIN, " ");
            pen_name(&path, FAINT, layer_name(l, &r), NULL);
        }
    }
    list_highlight(&l->list, l->pane.focused);
    VEC_FREE(&rows);
}

static void draw(struct pane *p)
{
    struct variable_list *const l = (struct variable_list *)p;
    const struct variables_state *const state = l->state;
    struct area title;
    struct area inside = draw_box(p->area, p->focused, &title);
    draw_title(l, title);
    l->list.area = (struct area){0};
    if (variables_state_explain_absence(state, inside))
        return;
    const char *const warning = variables_state_opening(state)->error.text;
    if (warning[0])
        draw_message(area_take_bottom(&inside, MIN(3, inside.height / 2)), WARNING, "%s", warning);
    if (l->list.count)
        draw_rows(l, inside);
    else if (l->searched == state->weights->entries.len)
        draw_message(inside, PLAIN, l->searched ? "No variable matches." : "The checkpoint holds no tensors.");
}

static void remember(struct variable_list *l)
{
    if (!l->list.count)
        return;
    const struct outline_row r = row_at(l, l->list.cursor);
    l->wanted = r.path;
    l->wants_module = !r.is_item;
}

/* Unfolds the modules around a tensor. */
static void reveal(struct variable_list *l, size_t place)
{
    for (;;) {
        const struct outline_row r = row_at(l, outline_row_of(&l->outline, place));
        if (r.is_item && r.first == place)
            return;
        outline_set_open(&l->outline, r.path, true);
        outline_build(&l->outline, order_of(l)->names.at, order_of(l)->names.len);
    }
}

static void go_to_next_mark(struct variable_list *l)
{
    const struct outline_row r = row_at(l, l->list.cursor);
    const size_t from = is_tree(l) ? r.first + r.is_item : l->list.cursor + 1;
    for (size_t n = 0; n < l->hits.len; n++) {
        const size_t index = (from + n) % l->hits.len;
        const size_t place = is_tree(l) ? index : l->hits.at[index].place;
        if (!variable_mark(figures_at(l, place))[0])
            continue;
        if (is_tree(l))
            reveal(l, place);
        l->wanted = order_of(l)->names.at[place];
        l->wants_module = false;
        return;
    }
    ui_notify(l->pane.ui, PLAIN, "No NaN, Inf or damage in the listed tensors%s",
              survey_is_done(&l->state->survey) ? "" : " so far");
}

static void fold_all(struct variable_list *l, enum action action)
{
    map_free(&l->outline.toggled);
    l->outline.open_by_default = action == ACT_ZOOM_IN;
    l->has_folds = action != ACT_RESET;
}

/* After sorting, the cursor goes to the top row, and stays there while the figures arrive. */
static void show_top(struct variable_list *l)
{
    l->wanted = l->columns.sort == VARIABLE_PATH ? l->wanted : NULL;
}

static bool rearrange(struct variable_list *l, enum action action)
{
    if (action == ACT_SORT) {
        variable_columns_sort_next(&l->columns);
        show_top(l);
    } else if (action == ACT_FLIP && l->columns.sort != VARIABLE_PATH) {
        l->columns.reversed = !l->columns.reversed;
        show_top(l);
    } else if (action == ACT_STYLE) {
        l->prefers_flat = is_tree(l);
        l->columns.sort = VARIABLE_PATH;
    } else if (action == ACT_ZOOM_IN || action == ACT_ZOOM_OUT || action == ACT_RESET) {
        fold_all(l, action);
    } else if (action == ACT_NEXT_FINDING) {
        go_to_next_mark(l);
    } else {
        /* On a tensor that has others under it, Enter still goes to its value. */
        const bool opens_value = action == ACT_ENTER && l->state->entry;
        if (!l->pane.focused || !is_tree(l) || opens_value || !tree_act(&l->outline, &l->list, action))
            return false;
        remember(l);
    }
    l->columns.needed[VARIABLE_PATH] = 0;
    lay_out(l);
    return true;
}

static bool act(struct pane *p, enum action action)
{
    struct variable_list *const l = (struct variable_list *)p;
    const bool moved = p->focused && list_act(&l->list, action);
    const bool leaves_checkpoint = action == ACT_NEXT_RUN || action == ACT_PREVIOUS_RUN;
    if (moved || l->state->search.regex || (!l->wanted && (leaves_checkpoint || action == ACT_STYLE)))
        remember(l);
    return moved || (l->list.count && rearrange(l, action));
}

static void point(struct pane *p, struct pointer pointer)
{
    struct variable_list *const l = (struct variable_list *)p;
    if (!l->list.count)
        return;
    if (pointer.gesture == GESTURE_PRESS && pointer.y == l->list.area.y - 1) {
        variable_columns_sort_at(&l->columns, pointer.x);
        show_top(l);
        lay_out(l);
        return;
    }
    const enum list_touch touch = list_point(&l->list, pointer);
    if (touch != TOUCH_NONE)
        remember(l);
    if (touch == TOUCH_AGAIN && is_tree(l) && tree_act(&l->outline, &l->list, ACT_ENTER))
        lay_out(l);
}

struct pane *variable_list_create(struct variables_state *state)
{
    static const struct hint hints[] = {{ACT_SEARCH, "search"},
                                        {ACT_SORT, "sort"},
                                        {ACT_NEXT_FINDING, "NaN"},
                                        {ACT_PREVIOUS_RUN, "checkpoint", ACT_NEXT_RUN},
                                        {ACT_ENTER, "open"},
                                        {ACT_STYLE, "tree"},
                                        {ACT_ZOOM_OUT, "fold", ACT_ZOOM_IN},
                                        {ACT_COPY, "copy"},
                                        {ACT_NEXT_PANE, "pane"},
                                        {ACT_FULL, "full"},
                                        {ACT_NONE}};
    static const struct pane_ops ops = {sync, draw, act, point, hints};
    struct variable_list *const l = pane_create(sizeof *l, &ops, state->ui);
    l->state = state;
    return &l->pane;
}
