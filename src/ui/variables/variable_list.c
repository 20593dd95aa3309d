/* The pane that lists a checkpoint's tensors. */
#include "base/clock.h"
#include "base/human.h"
#include "ui/variables/variables_state.h"
#include "ui/widget/list.h"

enum { SEARCHED_AT_A_TIME = 1024, GAP = 2, BYTES_WIDTH = 10, ROOM_FOR_BYTES = 64, ROOM_FOR_NAMES = 20 };

struct variable_list {
    struct pane pane;
    struct variables_state *state;
    struct list list;
    VEC(const struct weights_entry *) hits;
    size_t searched;
    uint64_t bytes;            /* of the hits */
    const struct name *wanted; /* the key to be on whenever it is listed, in any checkpoint */
    int path_width, name_width, dtype_width, shape_width;
    uint64_t version, search_version;
};

static bool has_own_name(const struct weights_entry *e)
{
    return e->name.len && !bytes_equal(e->name, e->path);
}

static int width_of(struct bytes text)
{
    return text_width(text) + GAP;
}

static void add_hit(struct variable_list *l, const struct weights_entry *e, struct buffer *scratch)
{
    /* Metadata may sort first, but the cursor should start on a variable. */
    const bool is_first_variable = l->hits.len == 1 && l->hits.at[0]->is_metadata;
    const bool is_on_wanted = l->wanted && l->hits.len && bytes_equal(l->hits.at[0]->key, name_bytes(l->wanted));
    if ((l->wanted && bytes_equal(e->key, name_bytes(l->wanted))) || (is_first_variable && !is_on_wanted))
        l->list.cursor = l->hits.len;
    VEC_PUSH(&l->hits, e);
    l->bytes += MIN(e->bytes, UINT64_MAX - l->bytes);
    buffer_truncate(scratch, 0);
    shape_format(scratch, e->shape, "?");
    l->path_width = MAX(l->path_width, width_of(e->path));
    l->name_width = MAX(l->name_width, has_own_name(e) ? width_of(e->name) : 0);
    l->dtype_width = MAX(l->dtype_width, width_of(bytes_of(e->dtype ? dtype_name(e->dtype) : "?")));
    l->shape_width = MAX(l->shape_width, (int)scratch->len);
}

static void search_on(struct variable_list *l)
{
    struct variables_state *const state = l->state;
    struct buffer scratch = {0};
    while (l->searched < state->weights->entries.len) {
        const struct weights_entry *const e = &state->weights->entries.at[l->searched++];
        if (regex_matches(state->search.regex, e->path) || regex_matches(state->search.regex, e->name))
            add_hit(l, e, &scratch);
        if (l->searched % SEARCHED_AT_A_TIME == 0 && clock_steady() > state->ui->deadline) {
            state->ui->unfinished = true;
            break;
        }
    }
    buffer_free(&scratch);
    regex_field_check(&state->search);
}

static void sync(struct pane *p)
{
    struct variable_list *const l = (struct variable_list *)p;
    struct variables_state *const state = l->state;
    if (l->version != state->version || l->search_version != state->search.field.version) {
        l->version = state->version;
        l->search_version = state->search.field.version;
        l->bytes = l->hits.len = l->searched = l->list.cursor = 0;
        l->path_width = l->name_width = l->dtype_width = l->shape_width = 0;
    }
    if (state->weights)
        search_on(l);
    list_resize(&l->list, l->hits.len);
    state->entry = l->hits.len ? l->hits.at[l->list.cursor] : NULL;
}

static void draw_title(const struct variable_list *l, struct area title)
{
    const struct variables_state *const state = l->state;
    pen_puts(&title, STRONG, " Variables ");
    field_draw_in_title(&state->search.field, &title);
    if (!state->weights)
        return;
    struct buffer label = {0};
    checkpoint_label(&label, variables_state_opening(state)->asset.run, bytes_of(state->weights->prefix));
    if (state->search.regex)
        pen_printf(&title, PLAIN, "%s of ", human_grouped(l->hits.len).text);
    pen_printf(&title, PLAIN, "%s, %s · ", human_grouped(state->weights->entries.len).text, human_bytes(l->bytes).text);
    pen_name(&title, PLAIN, buffer_bytes(&label), NULL);
    pen_puts(&title, PLAIN, " ");
    buffer_free(&label);
}

static void draw_row(const struct variable_list *l, struct area row, const struct weights_entry *e)
{
    struct regex *const search = l->state->search.regex;
    const int shape_width = MIN(l->shape_width, row.width / 3);
    const int spare = row.width - shape_width - l->dtype_width - l->path_width - l->name_width;
    if (row.width >= ROOM_FOR_BYTES || spare >= BYTES_WIDTH)
        pen_right(&row, BYTES_WIDTH, FAINT, human_bytes(e->bytes).text);
    const int room = row.width - shape_width - l->dtype_width;
    const bool has_names = room >= MIN(l->path_width + l->name_width, 2 * ROOM_FOR_NAMES);
    const int name_width = has_names ? MIN(l->name_width, MAX(room - l->path_width, room / 2)) : 0;
    struct area path = area_take_left(&row, MIN(l->path_width, room - name_width));
    struct area name = area_take_left(&row, name_width);
    struct area dtype = area_take_left(&row, l->dtype_width);
    area_take_right(&path, GAP);
    area_take_right(&name, GAP);
    pen_matched(&path, e->fault ? WARNING : PLAIN, e->path, search);
    if (has_own_name(e))
        pen_matched(&name, FAINT, e->name, search);
    struct buffer shape = {0};
    shape_format(&shape, e->shape, "?");
    pen_puts(&dtype, GOOD, e->dtype ? dtype_name(e->dtype) : "?");
    pen_name(&row, GOOD, buffer_bytes(&shape), NULL);
    buffer_free(&shape);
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
    if (!l->hits.len && l->searched == state->weights->entries.len)
        draw_message(inside, PLAIN, l->searched ? "No variable matches." : "The checkpoint holds no tensors.");
    list_place(&l->list, inside);
    for (size_t i = l->list.top; i < list_end(&l->list); i++)
        draw_row(l, list_row(&l->list, i), l->hits.at[i]);
    list_highlight(&l->list, p->focused);
}

static void remember(struct variable_list *l)
{
    if (l->hits.len)
        l->wanted = name_intern(l->hits.at[l->list.cursor]->key);
}

static bool act(struct pane *p, enum action action)
{
    struct variable_list *const l = (struct variable_list *)p;
    const bool moved = p->focused && list_act(&l->list, action);
    if (moved || l->state->search.regex)
        remember(l);
    return moved;
}

static void point(struct pane *p, struct pointer pointer)
{
    struct variable_list *const l = (struct variable_list *)p;
    if (list_point(&l->list, pointer) != TOUCH_NONE)
        remember(l);
}

struct pane *variable_list_create(struct variables_state *state)
{
    static const struct hint hints[] = {{ACT_SEARCH, "search"},
                                        {ACT_ENTER, "value"},
                                        {ACT_COPY, "copy"},
                                        {ACT_PREVIOUS_RUN, "checkpoint", ACT_NEXT_RUN},
                                        {ACT_NEXT_PANE, "pane"},
                                        {ACT_FULL, "full"},
                                        {ACT_NONE}};
    static const struct pane_ops ops = {sync, draw, act, point, hints};
    struct variable_list *const l = pane_create(sizeof *l, &ops, state->ui);
    l->state = state;
    return &l->pane;
}
