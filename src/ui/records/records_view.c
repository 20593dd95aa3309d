#include "ui/records/records_view.h"

#include "ui/records/shelf.h"

enum { RECORDS, DETAIL, FEATURES, PANES };
enum { SIDE_BY_SIDE = 110, BORDERS_AND_HEAD = 3, LOWEST_FOR_THREE = 15 };

static void arrange(struct view *v, struct area a)
{
    const struct shelf *const s = v->state;
    const bool wide = a.width >= SIDE_BY_SIDE;
    const bool crowded = a.height < LOWEST_FOR_THREE && !wide;
    /* By all the features, so that typing a search moves nothing. */
    const int wanted = (int)s->tallies.len + BORDERS_AND_HEAD;
    if (wide && !v->panes[DETAIL]->absent)
        v->panes[DETAIL]->area = area_take_right(&a, a.width * 2 / 5);
    if (!v->panes[FEATURES]->absent && (!crowded || v->focus == FEATURES))
        v->panes[FEATURES]->area = area_take_bottom(&a, MIN(wanted, a.height / (wide || crowded ? 2 : 3)));
    if (!wide && !v->panes[DETAIL]->absent && (!crowded || v->focus != FEATURES))
        v->panes[DETAIL]->area = area_take_bottom(&a, a.height * 9 / 20);
    v->panes[RECORDS]->area = a;
}

static bool act(struct view *v, enum action action)
{
    struct shelf *const s = v->state;
    if (action == ACT_GO_TO) {
        s->origin = s->records.cursor;
        field_set(&s->go_to, "");
        s->desk->editing = &s->go_to;
    } else if ((action == ACT_NEXT_RUN || action == ACT_PREVIOUS_RUN) && s->files.len) {
        shelf_open(s, (s->current + (action == ACT_NEXT_RUN ? 1 : s->files.len - 1)) % s->files.len);
    } else if (action == ACT_ENTER && v->focus == RECORDS && !v->panes[DETAIL]->absent) {
        v->focus = DETAIL;
    } else if (action == ACT_BACK && v->focus != RECORDS && !s->filter.field.text.len) {
        v->focus = RECORDS;
    } else {
        return desk_search(s->desk, &s->filter.field, action);
    }
    return true;
}

void records_view_build(struct view *v, struct desk *desk)
{
    struct shelf *const s = xmalloc(sizeof *s);
    shelf_init(s, desk);
    *v = (struct view){.panes = {record_list_create(s), record_detail_create(s), feature_list_create(s)},
                       .count = PANES,
                       .main = -1,
                       .arrange = arrange,
                       .act = act,
                       .state = s};
}
