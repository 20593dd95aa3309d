#include "ui/panes/browser.h"

#include "ui/panes/run_tree.h"

enum { TAG_FRAME_ROWS = 3, SHORT_SCREEN = 14 };

int browser_tags_height(const struct view *v, struct area a)
{
    const struct tag_list *const tags = (const struct tag_list *)v->panes[BROWSER_TAGS];
    /* By the unfiltered count, so that the chart keeps still while a search is typed. */
    return MIN((int)CLAMP(tags->unfiltered, 1, INT16_MAX) + TAG_FRAME_ROWS, a.height / 3);
}

void browser_arrange(struct view *v, struct area a)
{
    run_tree_place(v->panes[BROWSER_RUNS], &a, v->focus == BROWSER_RUNS);
    if (a.height >= SHORT_SCREEN)
        v->panes[BROWSER_TAGS]->area = area_take_top(&a, browser_tags_height(v, a));
    v->panes[BROWSER_BODY]->area = a;
}

bool browser_act(struct view *v, enum action action)
{
    const bool moves_on = action == ACT_ENTER && v->focus < BROWSER_BODY;
    v->focus += moves_on;
    return moves_on;
}

static bool refuses(const struct view *v, enum action action)
{
    const struct tag_list *const tags = (const struct tag_list *)v->panes[BROWSER_TAGS];
    const bool is_of_body = v->focus == BROWSER_TAGS || v->focus == BROWSER_BODY;
    const bool finds_other = action == ACT_SEARCH || action == ACT_NEXT_PANE || action == ACT_PREVIOUS_RUN ||
                             action == ACT_CONSOLE || action == ACT_NEXT_FINDING;
    const bool has_entries = is_of_body && tags->selected && tags->first_kind != KIND_SCALAR;
    if (has_entries && (action == ACT_LEFT || action == ACT_GO_TO))
        return series_count(tags->selected) < 2;
    if (has_entries && action == ACT_PREVIOUS_RUN)
        return !tag_list_suits_another_run(tags);
    return ui_lacks_subject(tags->pane.ui, action) || (is_of_body && !tags->selected && !finds_other);
}

void browser_build(struct view *v, struct tag_list *tags, struct pane *body)
{
    *v = (struct view){.panes = {run_tree_of(body->ui), &tags->pane, body},
                       .count = BROWSER_PANES,
                       .focus = BROWSER_TAGS,
                       .main = BROWSER_BODY,
                       .arrange = browser_arrange,
                       .act = browser_act,
                       .refuses = refuses};
}
