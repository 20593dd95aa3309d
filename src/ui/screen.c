#include "ui/screen.h"

#include "base/clock.h"
#include "query/runs.h"
#include "ui/bars.h"
#include "ui/help.h"
#include "ui/problems.h"

#define SLOW_WORK_SECONDS 0.006
enum { POOL_THREADS = 2 };

void screen_init(struct screen *s, const struct model *model, const struct load_options *load)
{
    struct desk *const desk = &s->desk;
    *s = (struct screen){.desk = {.model = model, .load = load, .pool = pool_create(POOL_THREADS)}};
    runset_init(&desk->runs);
    regex_field_init(&desk->tag_filter, "Tags");
    for (size_t i = 0; i < TAB_COUNT; i++)
        tabs[i].build(&s->views[i], desk);
    s->help = help_create(desk);
    s->problems = problems_create(desk);
}

static void choose_first_sight(struct screen *s)
{
    struct runset *const runs = &s->desk.runs;
    const struct run *newest = newest_run(runs->listed.at, runs->listed.len, KIND_SCALAR);
    s->settled = newest && s->desk.loaded;
    s->tab = s->desk.loaded || newest ? tab_to_open(s->desk.model) : s->tab;
    for (int kind = KIND_SCALAR + 1; !newest && kind < KIND_COUNT; kind++)
        newest = newest_run(runs->listed.at, runs->listed.len, (enum series_kind)kind);
    if (newest)
        runset_select(runs, newest);
}

void screen_paint(struct screen *s, struct canvas *canvas)
{
    struct desk *const desk = &s->desk;
    desk->now = clock_wall();
    desk->deadline = clock_steady() + SLOW_WORK_SECONDS;
    desk->unfinished = false;
    desk->loaded = desk->loaded || desk->progress.idle;
    plot_cache_start_frame(&desk->plot_cache, desk->deadline);
    runset_sync(&desk->runs, desk->model, desk->now);
    alarm_sync(&s->alarm, desk);
    if (!s->settled)
        choose_first_sight(s);

    struct view *const view = &s->views[s->tab];
    struct area body = canvas_area(canvas);
    struct area foot = area_take_bottom(&body, 1);
    header_draw(&body, desk, s->tab, s->tab_places);
    view_draw(view, body);
    if (desk->popup) {
        desk->popup->area = body;
        desk->popup->ops->draw(desk->popup);
    }
    const struct hint *const hints = (desk->popup ? desk->popup : view->panes[view->focus])->ops->hints;
    footer_draw(&foot, desk, hints ? hints : view->panes[view->count - 1]->ops->hints);
}

static void open_tab(struct screen *s, size_t tab)
{
    if (tab_is_listed(&tabs[tab], s->desk.model))
        s->tab = tab;
    else
        desk_notify(&s->desk, WARNING, "Nothing here for the %s view", tabs[tab].title);
}

static enum screen_wish act_everywhere(struct screen *s, enum action action)
{
    struct desk *const desk = &s->desk;
    for (size_t i = 0; i < TAB_COUNT; i++)
        if (tabs[i].key == action)
            open_tab(s, i);
    if (action == ACT_HELP || action == ACT_PROBLEMS)
        desk->popup = action == ACT_HELP ? s->help : s->problems;
    if (action == ACT_PAUSE)
        desk->paused = !desk->paused;
    return action == ACT_QUIT ? WISH_QUIT : action == ACT_REFRESH ? WISH_REFRESH : WISH_NOTHING;
}

void screen_start_on(struct screen *s, enum action view)
{
    act_everywhere(s, view);
    s->settled = true;
}

static enum screen_wish act_in_view(struct screen *s, enum action action)
{
    if (view_act(&s->views[s->tab], action))
        return WISH_NOTHING;
    /* The table lists the keys that belong to particular views after those that switch views. */
    const struct bytes key = action_key(action);
    if (action > ACT_VIEW_RECORDS)
        desk_notify(&s->desk, FAINT, "%.*s does nothing here", (int)key.len, key.data);
    return act_everywhere(s, action);
}

static enum screen_wish act(struct screen *s, enum action action)
{
    struct pane *const popup = s->desk.popup;
    if (!popup)
        return act_in_view(s, action);
    if (action == ACT_NONE || popup->ops->act(popup, action))
        return WISH_NOTHING;
    /* Any other key closes a popup, and has its usual effect unless that is to open the same one. */
    s->desk.popup = NULL;
    const bool reopens = popup == (action == ACT_HELP ? s->help : action == ACT_PROBLEMS ? s->problems : NULL);
    return reopens ? WISH_NOTHING : act_everywhere(s, action);
}

static enum screen_wish type(struct screen *s, const struct input *input)
{
    struct desk *const desk = &s->desk;
    const enum action action = action_for_key(input->key);
    if (field_edit(desk->editing, input))
        return WISH_NOTHING;
    if (action == ACT_BACK)
        field_clear(desk->editing);
    if (action == ACT_BACK || action == ACT_ENTER || action == ACT_NEXT_PANE)
        desk->editing = NULL;
    return desk->popup || (action != ACT_BACK && action != ACT_ENTER) ? act(s, action) : WISH_NOTHING;
}

static void point(struct screen *s, struct pointer pointer)
{
    struct desk *const desk = &s->desk;
    if (desk->popup) {
        desk->popup->ops->point(desk->popup, pointer);
        return;
    }
    if (pointer.gesture == GESTURE_PRESS)
        desk->editing = NULL;
    view_point(&s->views[s->tab], pointer);
    for (size_t i = 0; pointer.gesture == GESTURE_PRESS && i < TAB_COUNT; i++)
        if (area_contains(s->tab_places[i], pointer.x, pointer.y))
            s->tab = i;
}

enum screen_wish screen_handle(struct screen *s, const struct input *input)
{
    struct desk *const desk = &s->desk;
    enum screen_wish wish = WISH_NOTHING;
    if (input->kind == INPUT_QUIT || input->kind == INPUT_RESIZE)
        return input->kind == INPUT_QUIT ? WISH_QUIT : WISH_NOTHING;
    const size_t tab = s->tab;
    desk->notice_until = 0;
    if (input->kind == INPUT_POINTER)
        point(s, input->pointer);
    else
        wish = desk->editing ? type(s, input) : act(s, action_for_key(input->key));
    act_everywhere(s, desk->requested);
    desk->requested = ACT_NONE;
    s->settled = s->settled || desk->runs.selected || s->tab != tab;
    return wish;
}
