/* The pane that lists every checkpoint under its run, when there are several. */
#include "base/human.h"
#include "base/path.h"
#include "ui/variables/variables_state.h"
#include "ui/widget/list.h"

enum { AGE_WIDTH = 5, STEP_WIDTH = 16, SCORE_WIDTH = 9, BEST_WIDTH = 5, ROOM_FOR_STEPS = 56 };

struct checkpoint_row {
    size_t checkpoint;
    bool is_heading; /* of the group that the checkpoint starts */
};

struct checkpoint_list {
    struct pane pane;
    struct variables_state *state;
    struct list list;
    VEC(struct checkpoint_row) rows;
    bool has_scores;
};

static void sync(struct pane *p)
{
    struct checkpoint_list *const c = (struct checkpoint_list *)p;
    variables_state_sync(c->state);
    const listed_checkpoints *const all = &c->state->checkpoints;
    c->rows.len = 0;
    c->has_scores = false;
    VEC_EACH (i, all) {
        c->has_scores = c->has_scores || all->at[i].metric || all->at[i].is_best;
        if (i ? all->at[i].group != all->at[i - 1].group
              : all->at[0].group != VEC_LAST(all).group || !name_is(all->at[0].group, "."))
            VEC_PUSH(&c->rows, (struct checkpoint_row){i, true});
        c->list.cursor = i == c->state->current ? c->rows.len : c->list.cursor;
        VEC_PUSH(&c->rows, (struct checkpoint_row){i, false});
    }
    list_resize(&c->list, c->rows.len);
    /* The first of a group brings its heading into view. */
    if (c->list.cursor && c->list.top == c->list.cursor && c->rows.at[c->list.cursor - 1].is_heading)
        c->list.top--;
    p->absent = all->len < 2 && c->state->current == 0;
}

size_t checkpoint_list_rows(const struct pane *list)
{
    return ((const struct checkpoint_list *)list)->rows.len;
}

static void draw_checkpoint(const struct checkpoint_list *c, struct area row, const struct listed_checkpoint *listed)
{
    const struct asset *const a = &listed->asset;
    const size_t shared = name_is(listed->group, ".") ? 0 : listed->group->len + 1;
    struct buffer label = {0};
    if (a->run != listed->group && a->run->len > shared)
        buffer_printf(&label, "%s/", a->run->text + shared);
    buffer_add(&label, path_leaf(checkpoint_prefix(a->path->text)));
    const bool has_room = row.width >= ROOM_FOR_STEPS;
    if (has_room || !c->has_scores)
        pen_right(&row, AGE_WIDTH, FAINT, human_age(c->pane.ui->now + a->host->link.clock_lead - a->modified).text);
    if (c->has_scores) {
        pen_right(&row, BEST_WIDTH, GOOD, listed->is_best ? "best" : "");
        pen_right(&row, SCORE_WIDTH, listed->is_best ? GOOD : PLAIN,
                  listed->metric ? human_real(listed->score, 4).text : "");
    }
    if (has_room && listed->has_step) {
        char *const step = xformat("%s %s", listed->counts_epochs ? "epoch" : "step", human_count(listed->step).text);
        pen_right(&row, STEP_WIDTH, FAINT, step);
        free(step);
    }
    area_take_left(&row, c->rows.at[0].is_heading ? 2 : 0);
    const bool is_faulty = map_get(&c->state->faulty, a->revision);
    const bool fits = text_width(buffer_bytes(&label)) <= row.width;
    pen_name(&row, is_faulty ? BAD : PLAIN, fits ? buffer_bytes(&label) : checkpoint_short_label(listed), NULL);
    pen_puts(&row, BAD, is_faulty ? " ✗" : "");
    buffer_free(&label);
}

/* What the open checkpoint's run is judged by; NULL if it has no scores. */
static const struct name *metric_of_group(const struct variables_state *state)
{
    VEC_EACH (i, &state->checkpoints)
        if (state->checkpoints.at[i].metric &&
            state->checkpoints.at[i].asset.owner == state->checkpoints.at[state->current].asset.owner)
            return state->checkpoints.at[i].metric;
    return NULL;
}

static void draw(struct pane *p)
{
    struct checkpoint_list *const c = (struct checkpoint_list *)p;
    struct area title;
    list_place(&c->list, draw_box(p->area, p->focused, &title));
    pen_puts(&title, STRONG, " Checkpoints ");
    pen_printf(&title, PLAIN, "%zu ", c->state->checkpoints.len);
    const struct name *const metric = c->state->current < c->state->checkpoints.len ? metric_of_group(c->state) : NULL;
    if (metric)
        pen_printf(&title, PLAIN, "· %s ", metric->text);
    for (size_t i = c->list.top; i < list_end(&c->list); i++) {
        const struct listed_checkpoint *const listed = &c->state->checkpoints.at[c->rows.at[i].checkpoint];
        struct area row = list_row(&c->list, i);
        if (c->rows.at[i].is_heading)
            pen_name(&row, STRONG, name_bytes(listed->group), NULL);
        else
            draw_checkpoint(c, row, listed);
    }
    list_highlight(&c->list, p->focused);
}

/* A heading cannot be selected, so the cursor goes on past it. */
static void choose_row(struct checkpoint_list *c, bool upwards)
{
    const struct checkpoint_row row = c->rows.at[c->list.cursor];
    variables_state_choose(c->state, row.checkpoint - (row.is_heading && upwards && row.checkpoint));
}

static bool act(struct pane *p, enum action action)
{
    struct checkpoint_list *const c = (struct checkpoint_list *)p;
    const size_t count = c->state->checkpoints.len;
    if (action == ACT_NEXT_RUN || action == ACT_PREVIOUS_RUN)
        variables_state_choose(c->state, c->state->current == count && action == ACT_NEXT_RUN
                                             ? 0
                                             : (c->state->current + (action == ACT_NEXT_RUN ? 1 : count - 1)) % count);
    else if (p->focused && list_act(&c->list, action))
        choose_row(c, action == ACT_UP);
    else
        return false;
    return true;
}

static void point(struct pane *p, struct pointer pointer)
{
    struct checkpoint_list *const c = (struct checkpoint_list *)p;
    if (list_point(&c->list, pointer) != TOUCH_NONE)
        choose_row(c, pointer.gesture == GESTURE_WHEEL_UP);
}

struct pane *checkpoint_list_create(struct variables_state *state)
{
    static const struct hint hints[] = {{ACT_ENTER, "open"}, {ACT_NEXT_PANE, "pane"}, {ACT_DIFF, "diff"}, {ACT_NONE}};
    static const struct pane_ops ops = {sync, draw, act, point, hints};
    struct checkpoint_list *const c = pane_create(sizeof *c, &ops, state->ui);
    c->state = state;
    return &c->pane;
}
