#include "ui/variables/variables_view.h"

#include "load/fetch/checkpoint.h"
#include "ui/panes/differences.h"
#include "ui/variables/variables_state.h"

enum { CHECKPOINTS, LIST, VALUE, PANES };
enum { SIDE_BY_SIDE = 120, BORDERS = 2 };

static void arrange(struct view *v, struct area a)
{
    const bool wide = a.width >= SIDE_BY_SIDE;
    const int wanted = (int)MIN(checkpoint_list_rows(v->panes[CHECKPOINTS]), INT16_MAX) + BORDERS;
    if (!v->panes[VALUE]->absent)
        v->panes[VALUE]->area = wide ? area_take_right(&a, a.width * 2 / 5) : area_take_bottom(&a, a.height / 2);
    /* On a narrow screen the list of checkpoints comes out only when Tab goes to it. */
    if (!v->panes[CHECKPOINTS]->absent && wide)
        v->panes[CHECKPOINTS]->area = area_take_top(&a, MIN(wanted, a.height / 4));
    else if (v->focus == CHECKPOINTS)
        v->panes[CHECKPOINTS]->area = area_take_left(&a, a.width * 2 / 5);
    v->panes[LIST]->area = a;
}

static void compare(const struct variables_state *state)
{
    struct comparable *const all = xcalloc(state->checkpoints.len + 1, sizeof *all);
    struct buffer label = {0};
    VEC_EACH (i, &state->checkpoints) {
        const struct asset *const a = &state->checkpoints.at[i].asset;
        buffer_truncate(&label, 0);
        checkpoint_label(&label, a->run, checkpoint_prefix(a->path->text));
        all[i] = (struct comparable){name_intern(buffer_bytes(&label)), .checkpoint = a->path};
    }
    differences_open(state->ui, all, state->checkpoints.len, state->current);
    buffer_free(&label);
    free(all);
}

static bool act(struct view *v, enum action action)
{
    struct variables_state *const state = v->state;
    if (action == ACT_ENTER && v->focus < VALUE && state->weights) {
        v->focus++;
    } else if (action == ACT_BACK && v->focus != LIST) {
        v->focus = LIST;
    } else if (action == ACT_DIFF) {
        compare(state);
    } else if (action == ACT_COPY && state->selected.len) {
        ui_copy(state->ui, state->entry ? state->entry->key : state->selected);
    } else {
        v->focus = action == ACT_SEARCH ? LIST : v->focus;
        return ui_search(state->ui, &state->search.field, action);
    }
    return true;
}

static bool refuses(const struct view *v, enum action action)
{
    const struct variables_state *const state = v->state;
    return (action == ACT_PREVIOUS_RUN || action == ACT_DIFF) && state->checkpoints.len < 2;
}

void variables_view_build(struct view *v, struct ui_state *ui)
{
    struct variables_state *const state = xmalloc(sizeof *state);
    variables_state_init(state, ui);
    *v = (struct view){
        .panes = {checkpoint_list_create(state), variable_list_create(state), variable_pane_create(state)},
        .count = PANES,
        .focus = LIST,
        .main = -1,
        .arrange = arrange,
        .act = act,
        .refuses = refuses,
        .state = state};
}
