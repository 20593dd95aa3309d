#include "ui/screen.h"

#include "base/clock.h"
#include "model/computed_series.h"
#include "query/runs/run_state.h"
#include "ui/bars.h"
#include "ui/panes/help.h"
#include "ui/panes/problems.h"
#include "ui/view_keys.h"

#include "ui/definer.h"
#include "ui/gpu_meter.h"
#include "ui/media/saving.h"
#include "ui/panes/command_popup.h"
#include "ui/quit_prompt.h"
#include <math.h>
#include <strings.h>

#define SLOW_WORK_SECONDS 0.006
/* A task that waits for another host holds up no other. */
enum { POOL_THREADS = 2, POOL_THREADS_WITH_HOSTS = 64 };

void screen_init(struct screen *s, const struct model *model, const struct load_options *load)
{
    struct ui_state *const ui = &s->ui;
    *s = (struct screen){
        .ui = {.model = model,
               .load = load,
               .pool = pool_create_elastic(POOL_THREADS, load->hosts ? POOL_THREADS_WITH_HOSTS : POOL_THREADS),
               .settings = view_settings_default()}};
    run_selection_init(&ui->runs, &ui->settings.runs);
    regex_field_init(&ui->tag_filter, "Tags");
    for (size_t i = 0; i < TAB_COUNT; i++)
        tabs[i].build(&s->views[i], ui);
    s->help = help_create(ui);
    s->problems = problems_create(ui);
    s->command = command_popup_create(ui);
}

/* The regex of --run becomes one term of the filter, and must not be taken for anything else. */
static void set_run_filter(struct field *filter, const char *regex, const char *terms)
{
    struct buffer text = {0};
    const bool wrapped = regex && strpbrk(regex, "<>=!");
    buffer_repeat(&text, "(", wrapped);
    for (bool escaped = false; regex && *regex; regex++) {
        buffer_add(&text, *regex != ' ' ? bytes_at(regex, 1) : bytes_of(escaped ? "x20" : "\\x20"));
        escaped = !escaped && *regex == '\\';
    }
    buffer_printf(&text, "%s%s%s", wrapped ? ")" : "", text.len && terms ? " " : "", terms ? terms : "");
    field_set(filter, buffer_text(&text));
    buffer_free(&text);
}

void screen_apply(struct screen *s, const struct view_settings *settings)
{
    struct ui_state *const ui = &s->ui;
    ui->settings = *settings;
    set_run_filter(&ui->runs.search, settings->run_regex, settings->run_filter);
    grouping_set(&ui->runs.grouping, settings->group_rule, settings->group_argument, &(struct error){0});
    field_set(&ui->tag_filter.field, settings->tag_filter ? settings->tag_filter : "");
    field_set(ui->node_search, settings->node_search ? settings->node_search : "");
    for (size_t i = 0; settings->tab && i < TAB_COUNT; i++)
        s->tab = strcasecmp(tabs[i].title, settings->tab) == 0 ? i : s->tab;
    s->tab_given = settings->tab != NULL;
    s->run_given = settings->runs.wanted || (s->tab_given && (settings->table.sort_key || settings->node_search));
    s->settled = s->tab_given && s->run_given;
}

static const char *interned_text(const struct field *f)
{
    return name_intern(buffer_bytes(&f->text))->text;
}

struct view_settings screen_settings(const struct screen *s)
{
    const struct ui_state *const ui = &s->ui;
    struct view_settings settings = ui->settings;
    settings.tab = tabs[s->tab].title;
    settings.run_regex = NULL; /* it has become a term of the filter */
    settings.run_filter = interned_text(&ui->runs.search);
    settings.tag_filter = interned_text(&ui->tag_filter.field);
    settings.node_search = interned_text(ui->node_search);
    settings.group_rule = ui->runs.grouping.rule;
    settings.group_argument = ui->runs.grouping.argument;
    return settings;
}

static void choose_first_view(struct screen *s)
{
    struct run_selection *const runs = &s->ui.runs;
    const struct run *newest = newest_run(runs->listed.at, runs->listed.len, KIND_SCALAR);
    s->settled = newest && s->ui.loaded;
    s->tab = !s->tab_given && (s->ui.loaded || newest) ? tab_to_open(s->ui.model) : s->tab;
    for (int kind = KIND_SCALAR + 1; !newest && kind < KIND_COUNT; kind++)
        newest = newest_run(runs->listed.at, runs->listed.len, (enum series_kind)kind);
    if (newest && !s->run_given)
        run_selection_select(runs, newest);
}

static void paint(struct screen *s, struct canvas *canvas)
{
    struct ui_state *const ui = &s->ui;
    /* Nothing is read during a pause, which must not count as the runs' silence. */
    ui->now = ui->paused ? ui->now : clock_wall();
    ui->deadline = clock_steady() + SLOW_WORK_SECONDS;
    ui->unfinished = ui->model->is_defining;
    ui->due = INFINITY;
    const bool was_loaded = ui->loaded;
    ui->loaded = ui->loaded || ui->progress.idle;
    computed_series_sweep(ui->model);
    plot_cache_start_frame(&ui->plot_cache, ui->deadline);
    run_selection_sync(&ui->runs, ui->model, ui->now);
    if (ui->loaded && !was_loaded && ui->settings.runs.baseline && !ui->runs.basis.baseline)
        ui_notify(ui, WARNING, "No baseline: %s", ui->runs.baseline_error.text);
    if (ui->load->spool && ui->load->spool->has_failed)
        ui_notify(ui, BAD, "%s", ui->load->spool->error.text);
    saving_announce(&ui->saving_figure, ui);
    alerts_sync(&s->alerts, ui);
    if (!s->settled)
        choose_first_view(s);
    diagnosing_continue(&s->diagnosing, ui);
    definer_check(ui);
    if (!s->news.is_written && s->diagnosing.has_seen_all && ui->progress.knows_writers && ui->last_visit.time > 0)
        news_write(&s->news, ui);

    struct view *const view = &s->views[s->tab];
    struct area body = canvas_area(canvas);
    struct area foot = area_take_bottom(&body, 1);
    header_draw(&body, ui, s->tab, s->tab_places);
    gpu_meter_draw(&body, ui);
    news_draw(&body, &s->news);
    ui->run_tree->area = (struct area){0};
    view_draw(view, body);
    if (ui->popup) {
        ui->popup->area = body;
        ui->popup->ops->draw(ui->popup);
    }
    if (s->asks_to_quit)
        quit_prompt_draw(body);
    const struct hint *const hints = (ui->popup ? ui->popup : view_hinting_pane(view))->ops->hints;
    footer_draw(&foot, ui, hints, ui->popup ? NULL : view);
}

static void open_tab(struct screen *s, size_t tab)
{
    if (tabs[tab].always_opens || tabs[tab].has_data(s->ui.model))
        s->tab = tab;
    else
        ui_notify(&s->ui, WARNING, "Nothing here for the %s view", tabs[tab].title);
}

static enum screen_command act_everywhere(struct screen *s, enum action action)
{
    struct ui_state *const ui = &s->ui;
    for (size_t i = 0; i < TAB_COUNT; i++)
        if (tabs[i].key == action)
            open_tab(s, i);
    if (action == ACT_HELP)
        help_open(s->help, &tabs[s->tab]);
    if (action == ACT_PROBLEMS)
        ui->popup = s->problems;
    if (action == ACT_COMMAND) {
        const struct view_settings now = screen_settings(s);
        command_popup_open(s->command, &tabs[s->tab], &s->views[s->tab], &now);
    }
    if (action == ACT_PAUSE)
        ui->paused = !ui->paused;
    return action == ACT_QUIT ? SCREEN_QUIT : action == ACT_REFRESH ? SCREEN_REFRESH : SCREEN_CONTINUE;
}

static enum screen_command act_in_view(struct screen *s, enum action action)
{
    if (view_act(&s->views[s->tab], action))
        return SCREEN_CONTINUE;
    if (action == ACT_BACK)
        buffer_truncate(&s->news.text, 0);
    if (action == ACT_CONSOLE || action == ACT_NEXT_ERROR) {
        s->ui.chosen = action;
        s->tab = 0;
        return SCREEN_CONTINUE;
    }
    /* The table lists the keys that belong to particular views after those that switch views. */
    const struct bytes key = action_key(action);
    if (action > ACT_VIEW_RECORDS)
        ui_notify(&s->ui, FAINT, "%.*s does nothing here", (int)key.len, key.data);
    return act_everywhere(s, action);
}

static enum screen_command act(struct screen *s, enum action action)
{
    struct pane *const popup = s->ui.popup;
    if (!popup)
        return act_in_view(s, action);
    if (action == ACT_NONE || popup->ops->act(popup, action))
        return SCREEN_CONTINUE;
    /* Any other key closes a popup, and has its usual effect unless that is to open the same one. */
    s->ui.popup = NULL;
    const bool reopens = popup == (action == ACT_HELP ? s->help : action == ACT_PROBLEMS ? s->problems : NULL);
    return reopens ? SCREEN_CONTINUE : act_everywhere(s, action);
}

static enum screen_command type(struct screen *s, const struct input *input)
{
    struct ui_state *const ui = &s->ui;
    const enum action action = action_for_key(input->key);
    if (field_edit(ui->editing, input))
        return SCREEN_CONTINUE;
    const bool cleared = action == ACT_BACK && field_clear(ui->editing);
    if (action == ACT_ENTER && ui->editing->enter)
        ui->editing->enter(ui->editing);
    if (action == ACT_ENTER && ui->editing->enter && ui->editing->error.text[0])
        return SCREEN_CONTINUE;
    if (action == ACT_BACK || action == ACT_ENTER || action == ACT_NEXT_PANE)
        ui->editing = NULL;
    if (cleared && ui->popup == s->help)
        return SCREEN_CONTINUE;
    return ui->popup || (action != ACT_BACK && action != ACT_ENTER) ? act(s, action) : SCREEN_CONTINUE;
}

static void point(struct screen *s, struct pointer pointer)
{
    struct ui_state *const ui = &s->ui;
    if (ui->popup) {
        ui->popup->ops->point(ui->popup, pointer);
        return;
    }
    if (pointer.gesture == GESTURE_PRESS)
        ui->editing = NULL;
    view_point(&s->views[s->tab], pointer);
    for (size_t i = 0; pointer.gesture == GESTURE_PRESS && i < TAB_COUNT; i++)
        if (area_contains(s->tab_places[i], pointer.x, pointer.y))
            s->tab = i;
}

/* An action that belongs to another view opens that view, which must be drawn before it can act. */
static enum screen_command act_as_chosen(struct screen *s)
{
    const enum action action = s->ui.chosen;
    const bool elsewhere = action > ACT_VIEW_RECORDS && !view_has_key(tabs[s->tab].key, action);
    for (size_t i = 0; elsewhere && i < TAB_COUNT; i++) {
        if (view_has_key(tabs[i].key, action) && tabs[i].has_data(s->ui.model)) {
            s->tab = i;
            return SCREEN_CONTINUE;
        }
    }
    s->ui.chosen = ACT_NONE;
    return act(s, action);
}

enum screen_command screen_handle(struct screen *s, const struct input *input)
{
    struct ui_state *const ui = &s->ui;
    enum screen_command command = SCREEN_CONTINUE;
    if (input->kind == INPUT_QUIT || input->kind == INPUT_RESIZE)
        return input->kind == INPUT_QUIT ? SCREEN_QUIT : SCREEN_CONTINUE;
    if (s->asks_to_quit && input->kind == INPUT_KEY) {
        static const enum screen_command commands[] = {
            [QUIT_AND_CLOSE] = SCREEN_QUIT, [QUIT_AND_PASS_ON] = SCREEN_PASS_ON};
        s->asks_to_quit = false;
        return commands[quit_prompt_answer(input)];
    }
    const size_t tab = s->tab;
    ui->notice_until = 0;
    if (input->kind == INPUT_POINTER)
        point(s, input->pointer);
    else
        command = ui->editing ? type(s, input) : act(s, action_for_key(input->key));
    if (ui->chosen != ACT_NONE && s->tab == tab)
        command = act_as_chosen(s);
    act_everywhere(s, ui->requested);
    ui->requested = ACT_NONE;
    s->touched = s->touched || command != SCREEN_QUIT;
    s->settled = s->settled || ui->runs.selected || s->tab != tab;
    s->asks_to_quit = command == SCREEN_QUIT && quit_needs_asking(ui);
    return s->asks_to_quit ? SCREEN_CONTINUE : command;
}

void screen_paint(struct screen *s, struct canvas *canvas)
{
    paint(s, canvas);
    if (s->ui.chosen == ACT_NONE)
        return;
    screen_handle(s, &(struct input){.kind = INPUT_KEY});
    area_fill(canvas_area(canvas), " ", PLAIN);
    paint(s, canvas);
}
