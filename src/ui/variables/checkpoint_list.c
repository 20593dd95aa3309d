/* The pane that lists every checkpoint, when there are several. */
#include "base/human.h"
#include "ui/variables/variables_state.h"
#include "ui/widget/list.h"

enum { AGE_WIDTH = 5 };

struct checkpoint_list {
    struct pane pane;
    struct variables_state *state;
    struct list list;
};

static void sync(struct pane *p)
{
    struct checkpoint_list *const c = (struct checkpoint_list *)p;
    variables_state_sync(c->state);
    c->list.cursor = c->state->current;
    list_resize(&c->list, c->state->checkpoints.len);
    p->absent = c->list.count < 2;
}

static void draw(struct pane *p)
{
    struct checkpoint_list *const c = (struct checkpoint_list *)p;
    struct buffer label = {0};
    struct area title;
    list_place(&c->list, draw_box(p->area, p->focused, &title));
    pen_puts(&title, STRONG, " Checkpoints ");
    pen_printf(&title, PLAIN, "%zu ", c->list.count);
    for (size_t i = c->list.top; i < list_end(&c->list); i++) {
        const struct asset *const a = &c->state->checkpoints.at[i];
        struct area row = list_row(&c->list, i);
        buffer_truncate(&label, 0);
        checkpoint_label(&label, a->run, checkpoint_prefix(a->path->text));
        pen_right(&row, AGE_WIDTH, FAINT, human_age(p->ui->now - a->modified).text);
        pen_name(&row, PLAIN, buffer_bytes(&label), NULL);
    }
    list_highlight(&c->list, p->focused);
    buffer_free(&label);
}

static bool act(struct pane *p, enum action action)
{
    struct checkpoint_list *const c = (struct checkpoint_list *)p;
    if (action == ACT_NEXT_RUN || action == ACT_PREVIOUS_RUN)
        c->list.cursor = (c->list.cursor + (action == ACT_NEXT_RUN ? 1 : c->list.count - 1)) % c->list.count;
    else if (!p->focused || !list_act(&c->list, action))
        return false;
    variables_state_choose(c->state, c->list.cursor);
    return true;
}

static void point(struct pane *p, struct pointer pointer)
{
    struct checkpoint_list *const c = (struct checkpoint_list *)p;
    if (list_point(&c->list, pointer) != TOUCH_NONE)
        variables_state_choose(c->state, c->list.cursor);
}

struct pane *checkpoint_list_create(struct variables_state *state)
{
    static const struct hint hints[] = {{ACT_ENTER, "open"}, {ACT_NEXT_PANE, "pane"}, {ACT_DIFF, "diff"}, {ACT_NONE}};
    static const struct pane_ops ops = {sync, draw, act, point, hints};
    struct checkpoint_list *const c = pane_create(sizeof *c, &ops, state->ui);
    c->state = state;
    return &c->pane;
}
