/* The pane that lists every graph under its run. */
#include "ui/graph/graph_state.h"
#include "ui/widget/tree.h"

struct source_list {
    struct pane pane;
    struct graph_state *state;
    graph_choices choices;
    size_t current; /* the choice that is open */
    struct outline outline;
    struct list list;
    uint64_t catalogue_version, graph_version;
};

static const struct name *graph_label(const struct graph_source *source, const graph_set *members, size_t member)
{
    struct buffer path = {0};
    if (!name_is(source->run, "."))
        buffer_printf(&path, "%s: ", source->run->text);
    graph_describe(&path, source, members, member);
    return name_of_buffer(&path);
}

size_t graph_choices_list(const struct graph_state *state, graph_choices *out)
{
    const struct opening *const o = graph_state_opening(state);
    size_t open = SIZE_MAX;
    out->len = 0;
    VEC_EACH (i, &state->sources) {
        const bool is_open = o && entry_ref_equal(&state->sources.at[i].ref, &o->source.ref);
        const graph_set *const members = is_open && state->graph ? &o->set : NULL;
        for (size_t member = 0; member < (members ? members->len : 1); member++) {
            open = is_open && member <= state->member ? out->len : open;
            VEC_PUSH(out, (struct listed_graph){i, member, graph_label(&state->sources.at[i], members, member)});
        }
    }
    return open;
}

static void build(struct source_list *s)
{
    const size_t open = graph_choices_list(s->state, &s->choices);
    s->current = open == SIZE_MAX ? s->current : open;
    VEC(const struct name *) names = {0};
    VEC_EACH (i, &s->choices)
        VEC_PUSH(&names, s->choices.at[i].label);
    outline_build(&s->outline, names.at, names.len);
    list_resize(&s->list, s->outline.rows.len);
    VEC_FREE(&names);
    const struct outline_row *const under = s->list.count ? &s->outline.rows.at[s->list.cursor] : NULL;
    if (under && (!s->pane.focused || s->current < under->first || s->current >= under->end))
        s->list.cursor = outline_row_of(&s->outline, s->current);
}

static void sync(struct pane *p)
{
    struct source_list *const s = (struct source_list *)p;
    struct graph_state *const state = s->state;
    graph_state_sync(state);
    graph_feeds_sync(state);
    if (s->catalogue_version != state->choice.catalogue_version || s->graph_version != state->graph_version)
        build(s);
    s->catalogue_version = state->choice.catalogue_version;
    s->graph_version = state->graph_version;
    p->absent = s->choices.len < 2;
}

static void draw(struct pane *p)
{
    struct source_list *const s = (struct source_list *)p;
    struct area title;
    list_place(&s->list, draw_box(p->area, p->focused, &title));
    pen_puts(&title, STRONG, " Graphs ");
    pen_printf(&title, PLAIN, "%zu ", s->choices.len);
    for (size_t i = s->list.top; i < list_end(&s->list); i++) {
        struct area row = list_row(&s->list, i);
        tree_draw_branch(&row, &s->outline.rows.at[i]);
        pen_name(&row, PLAIN, outline_label(&s->outline.rows.at[i]), NULL);
    }
    list_highlight(&s->list, p->focused);
}

static void choose(struct source_list *s, size_t index)
{
    struct graph_state *const state = s->state;
    graph_state_open(state, &state->sources.at[s->choices.at[index].source], s->choices.at[index].member);
    state->choice.settled = true;
    build(s);
}

static void follow_cursor(struct source_list *s)
{
    const struct outline_row *const row = &s->outline.rows.at[s->list.cursor];
    choose(s, s->current >= row->first && s->current < row->end ? s->current : row->first);
}

static bool act(struct pane *p, enum action action)
{
    struct source_list *const s = (struct source_list *)p;
    if (p->focused && (list_act(&s->list, action) || tree_act(&s->outline, &s->list, action)))
        follow_cursor(s);
    else if (action == ACT_NEXT_RUN || action == ACT_PREVIOUS_RUN)
        choose(s, (s->current + (action == ACT_NEXT_RUN ? 1 : s->choices.len - 1)) % s->choices.len);
    else
        return false;
    return true;
}

static void point(struct pane *p, struct pointer pointer)
{
    struct source_list *const s = (struct source_list *)p;
    p->focused = true;
    if (list_point(&s->list, pointer) != TOUCH_NONE)
        follow_cursor(s);
}

struct pane *source_list_create(struct graph_state *state)
{
    static const struct hint hints[] = {
        {ACT_ENTER, "open"}, {ACT_NEXT_PANE, "pane"}, {ACT_DIFF, "diff"}, {ACT_LEFT, "fold", ACT_RIGHT}, {ACT_NONE}};
    static const struct pane_ops ops = {sync, draw, act, point, hints};
    struct source_list *const s = pane_create(sizeof *s, &ops, state->ui);
    s->state = state;
    s->outline.open_by_default = true;
    return &s->pane;
}
