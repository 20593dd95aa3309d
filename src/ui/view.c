#include "ui/view.h"

static void move_focus(struct view *v, int by)
{
    do
        v->focus = (v->focus + by + v->count) % v->count;
    while (v->panes[v->focus]->absent);
}

void view_draw(struct view *v, struct area a)
{
    for (int i = 0; i < v->count; i++) {
        struct pane *const p = v->panes[i];
        p->area = (struct area){.canvas = a.canvas};
        p->focused = i == v->focus;
        if (p->ops->sync)
            p->ops->sync(p);
    }
    if (v->panes[v->focus]->absent)
        move_focus(v, 1);
    if (v->full || !v->arrange)
        v->panes[v->focus]->area = a;
    else
        v->arrange(v, a);
    for (int i = 0; i < v->count; i++) {
        struct pane *const p = v->panes[i];
        p->focused = i == v->focus;
        if (p->area.width && p->area.height)
            p->ops->draw(p);
    }
}

static bool offer(struct pane *p, enum action action)
{
    return !p->absent && p->ops->act && p->ops->act(p, action);
}

static bool act_on_layout(struct view *v, enum action action)
{
    if (action == ACT_NEXT_PANE || action == ACT_PREVIOUS_PANE) {
        move_focus(v, action == ACT_NEXT_PANE ? 1 : -1);
        v->full = v->full && v->main < 0;
    } else if (action == ACT_FULL || (action == ACT_BACK && v->full)) {
        v->full = !v->full;
        v->focus = v->full && v->main >= 0 && !v->panes[v->focus]->fills_itself ? v->main : v->focus;
    } else {
        return false;
    }
    return true;
}

bool view_act(struct view *v, enum action action)
{
    if (offer(v->panes[v->focus], action) || act_on_layout(v, action) || (v->act && v->act(v, action)))
        return true;
    for (int i = v->count - 1; action != ACT_ENTER && i >= 0; i--)
        if (i != v->focus && offer(v->panes[i], action))
            return true;
    return false;
}

void view_point(struct view *v, struct pointer pointer)
{
    for (int i = 0; i < v->count; i++) {
        struct pane *const p = v->panes[i];
        if (!area_contains(p->area, pointer.x, pointer.y))
            continue;
        if (pointer.gesture == GESTURE_PRESS)
            v->focus = i;
        if (p->ops->point)
            p->ops->point(p, pointer);
    }
}

const struct pane *view_hinting_pane(const struct view *v)
{
    const struct pane *found = v->panes[v->focus];
    for (int i = v->count; !found->ops->hints && i-- > 0;)
        found = v->panes[i]->fills_itself ? found : v->panes[i];
    return found;
}

bool view_refuses(const struct view *v, enum action action)
{
    int present = 0;
    const struct pane *const hinted = view_hinting_pane(v);
    for (int i = 0; i < v->count; i++)
        present += !v->panes[i]->absent;
    if (hinted->ops->refuses && hinted->ops->refuses(hinted, action))
        return true;
    return ((action == ACT_NEXT_PANE || action == ACT_FULL) && present < 2) || (v->refuses && v->refuses(v, action));
}
