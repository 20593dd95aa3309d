#include "ui/records/records_view.h"

#include "ui/records/records_state.h"

enum { RECORDS, DETAIL, FEATURES, PANES };
enum { SIDE_BY_SIDE = 110, BORDERS_AND_HEAD = 3, LOWEST_FOR_THREE = 15 };

static void arrange(struct view *v, struct area a)
{
    const struct records_state *const state = v->state;
    const bool wide = a.width >= SIDE_BY_SIDE;
    const bool crowded = a.height < LOWEST_FOR_THREE && !wide;
    /* Sized for all the features, so that typing a search does not move the panes. */
    const int wanted = (int)state->tallies.len + BORDERS_AND_HEAD;
    if (wide && !v->panes[DETAIL]->absent)
        v->panes[DETAIL]->area = area_take_right(&a, a.width * 2 / 5);
    if (!v->panes[FEATURES]->absent && (!crowded || v->focus == FEATURES))
        v->panes[FEATURES]->area = area_take_bottom(&a, MIN(wanted, a.height / (wide || crowded ? 2 : 3)));
    if (!wide && !v->panes[DETAIL]->absent && (!crowded || v->focus != FEATURES))
        v->panes[DETAIL]->area = area_take_bottom(&a, a.height * 9 / 20);
    v->panes[RECORDS]->area = a;
}

static void go_to_faulty(struct records_state *state, bool forwards)
{
    const size_t count = state->faulty.len;
    const size_t next = records_state_faulty_from(state, state->records.cursor + forwards);
    if (count)
        records_state_seek(state, state->faulty.at[(forwards ? next : next + count - 1) % count]);
    else if (state->rules.each.len)
        ui_notify(state->ui, PLAIN, "No faulty record%s", state->facts.finished ? "" : " so far");
    else
        ui_notify(state->ui, PLAIN, "To find faulty records, give a model that parses them as a PATH too");
}

static bool act(struct view *v, enum action action)
{
    struct records_state *const state = v->state;
    if (action == ACT_GO_TO) {
        state->origin = state->records.cursor;
        field_set(&state->go_to, "");
        state->ui->editing = &state->go_to;
    } else if ((action == ACT_NEXT_RUN || action == ACT_PREVIOUS_RUN) && state->files.len) {
        records_state_open(state,
                           (state->current + (action == ACT_NEXT_RUN ? 1 : state->files.len - 1)) % state->files.len);
    } else if (action == ACT_NEXT_MATCH || action == ACT_PREVIOUS_MATCH) {
        go_to_faulty(state, action == ACT_NEXT_MATCH);
    } else if (action == ACT_ENTER && v->focus == RECORDS && !v->panes[DETAIL]->absent) {
        v->focus = DETAIL;
    } else if (action == ACT_BACK && v->focus != RECORDS && !state->filter.field.text.len) {
        v->focus = RECORDS;
    } else {
        return ui_search(state->ui, &state->filter.field, action);
    }
    return true;
}

void records_view_build(struct view *v, struct ui_state *ui)
{
    struct records_state *const state = xmalloc(sizeof *state);
    records_state_init(state, ui);
    *v = (struct view){.panes = {record_list_create(state), record_detail_create(state), feature_list_create(state)},
                       .count = PANES,
                       .main = -1,
                       .arrange = arrange,
                       .act = act,
                       .state = state};
}
