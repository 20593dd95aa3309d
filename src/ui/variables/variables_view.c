#include "ui/variables/variables_view.h"

#include "ui/variables/inventory.h"

enum { CHECKPOINTS, LIST, VALUE, PANES };
enum { SIDE_BY_SIDE = 120, BORDERS = 2 };

static void arrange(struct view *v, struct area a)
{
    const struct inventory *const inv = v->state;
    const bool wide = a.width >= SIDE_BY_SIDE;
    const int wanted = (int)MIN(inv->checkpoints.len, INT16_MAX) + BORDERS;
    if (!v->panes[VALUE]->absent)
        v->panes[VALUE]->area = wide ? area_take_right(&a, a.width / 2) : area_take_bottom(&a, a.height * 3 / 5);
    /* On a narrow screen the list of checkpoints comes out only when Tab goes to it. */
    if (!v->panes[CHECKPOINTS]->absent && wide)
        v->panes[CHECKPOINTS]->area = area_take_top(&a, MIN(wanted, a.height / 4));
    else if (v->focus == CHECKPOINTS)
        v->panes[CHECKPOINTS]->area = area_take_left(&a, a.width * 2 / 5);
    v->panes[LIST]->area = a;
}

static bool act(struct view *v, enum action action)
{
    struct inventory *const inv = v->state;
    if (action == ACT_ENTER && v->focus < VALUE && inv->bundle) {
        v->focus++;
    } else if (action == ACT_BACK && v->focus != LIST) {
        v->focus = LIST;
    } else if (action == ACT_COPY && inv->entry) {
        desk_copy(inv->desk, inv->entry->key);
    } else {
        v->focus = action == ACT_SEARCH ? LIST : v->focus;
        return desk_search(inv->desk, &inv->search.field, action);
    }
    return true;
}

void variables_view_build(struct view *v, struct desk *desk)
{
    struct inventory *const inv = xmalloc(sizeof *inv);
    inventory_init(inv, desk);
    *v = (struct view){.panes = {checkpoint_list_create(inv), variable_list_create(inv), variable_pane_create(inv)},
                       .count = PANES,
                       .focus = LIST,
                       .main = -1,
                       .arrange = arrange,
                       .act = act,
                       .state = inv};
}
