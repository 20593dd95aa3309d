#include "ui/session.h"

#include "base/clock.h"

#include <poll.h>

#define START_PATIENCE_SECONDS 0.3
#define END_PATIENCE_SECONDS 1.0

/* It has a thread of its own, since a dead mount may hang it. Until it is done, that thread owns `problem` and the
 * parts of the session that its `work` sets. */
struct file_task {
    struct job job;
    struct session *session;
    void (*work)(struct session *s, struct error *problem);
    bool pending;
    struct error problem;
};

struct session {
    struct screen *screen;
    struct session_options options;
    struct file_task configuring, restoring, saving;
    bool transient; /* the logs are the demo, a pipe or the running jobs, which have no view to save */
    bool started;   /* the screen is up, so whatever arrives is late */
    bool missed;    /* the saved view came too late to be shown, and must not be replaced */

    char *configuration_path;
    struct settings_file configuration;
    struct view_store store;
    assignment_list saved, to_save;
    bool found;
    bool only_looked; /* so just the visit is saved, and a failure is not worth a message */
};

static void read_configuration(struct session *s, struct error *problem)
{
    configuration_read(s->configuration_path, &s->configuration, problem);
}

static void read_view(struct session *s, struct error *problem)
{
    view_store_open(&s->store);
    s->found = !s->options.fresh && view_store_read(&s->store, &s->saved, problem);
}

static void write_view(struct session *s, struct error *problem)
{
    if (view_store_write(&s->store, s->only_looked ? NULL : &s->to_save, problem))
        problem->text[0] = '\0';
}

static void announce(const struct session *s)
{
    struct ui_state *const ui = &s->screen->ui;
    const struct file_task *const readings[] = {&s->configuring, &s->restoring};
    const char *const name = s->options.view_name;
    struct buffer text = {0};
    bool troubled = false;
    if (!s->restoring.pending && s->saved.len)
        buffer_printf(&text, "Restored %s%s", name ? "the view " : "your last view", name ? name : "");
    else if (!s->restoring.pending && !s->found && name && s->store.directory)
        buffer_printf(&text, "A new view, to be saved as %s", name);
    for (size_t i = 0; i < COUNT_OF(readings); i++) {
        const char *const problem = !readings[i]->pending ? readings[i]->problem.text
                                    : i                   ? "still waiting for the saved view"
                                                          : "still waiting for the config file";
        if (*problem)
            buffer_printf(&text, "%s%s", text.len ? "; " : "", problem);
        troubled = troubled || *problem;
    }
    ui->notice_until = 0;
    if (text.len)
        ui_notify(ui, troubled ? WARNING : GOOD, "%s%s", text.at,
                  !troubled && s->saved.len ? "; --fresh ignores it" : "");
    buffer_free(&text);
}

static void apply(struct session *s)
{
    struct ui_state *const ui = &s->screen->ui;
    assignment_list all = {0};
    if (!s->configuring.pending)
        assignments_overlay(&all, &s->configuration.known);
    view_settings_free(&ui->defaults);
    ui->defaults = assignments_to_settings(&all);
    if (!s->restoring.pending)
        assignments_overlay(&all, &s->saved);
    assignments_overlay_options(&all, s->options.given);
    struct view_settings settings = assignments_to_settings(&all);
    if (s->started)
        settings.start = ui->settings.start;
    view_settings_free(&ui->settings);
    screen_apply(s->screen, &settings);
    VEC_FREE(&all);
    ui->last_visit.runs.len = 0;
    ui->last_visit.time = s->restoring.pending ? 0 : s->store.visit.time;
    for (size_t i = 0; !s->restoring.pending && i < s->store.visit.runs.len; i++)
        VEC_PUSH(&ui->last_visit.runs, s->store.visit.runs.at[i]);
    announce(s);
}

static void finish_task(struct job *job)
{
    struct file_task *const t = (struct file_task *)job;
    struct session *const s = t->session;
    t->pending = false;
    if (!s->started || t == &s->saving)
        return;
    if (!s->screen->touched) {
        apply(s);
    } else if (t == &s->restoring && s->saved.len) {
        s->missed = true;
        ui_notify(&s->screen->ui, WARNING, "The saved view came too late to show; it stays as it was");
    }
}

static void *run_task(void *argument)
{
    struct file_task *const t = argument;
    t->work(t->session, &t->problem);
    pool_post(t->session->screen->ui.pool, &t->job);
    return NULL;
}

static void start_task(struct session *s, struct file_task *t, void (*work)(struct session *, struct error *))
{
    *t = (struct file_task){.job = {.finish = finish_task}, .session = s, .work = work, .pending = true};
    pthread_detach(thread_start(run_task, t));
}

static void wait_for(const struct file_task *t, struct pool *pool, double deadline)
{
    while (t->pending && clock_steady() < deadline) {
        poll(&(struct pollfd){.fd = pool_fd(pool), .events = POLLIN}, 1, clock_timeout_ms(deadline));
        pool_collect(pool, deadline);
    }
}

struct session *session_start(struct screen *screen, const struct session_options *options)
{
    struct session *const s = xcalloc(1, sizeof *s);
    const struct load_options *const load = screen->ui.load;
    s->screen = screen;
    s->options = *options;
    s->configuration_path = configuration_path();
    s->transient = options->demo || load->spool || load_is_of_jobs(load);
    s->store = (struct view_store){s->transient ? NULL : views_directory(), options->view_name, load->paths,
                                   load->path_count, load->hosts};
    screen->ui.demo = options->demo;
    if (s->configuration_path)
        start_task(s, &s->configuring, read_configuration);
    if (s->store.directory)
        start_task(s, &s->restoring, read_view);
    const double deadline = clock_steady() + START_PATIENCE_SECONDS;
    wait_for(&s->configuring, screen->ui.pool, deadline);
    wait_for(&s->restoring, screen->ui.pool, deadline);
    apply(s);
    s->started = true;
    return s;
}

/* Whether the settings are worth saving. If the user only looked, they are left alone, and the next start again
 * selects the newest run. */
static bool has_changed_view(const struct session *s)
{
    const struct session_options *const o = &s->options;
    bool news = s->screen->touched || o->fresh || (o->view_name && !s->restoring.pending && !s->found);
    VEC_EACH (i, o->given)
        news = news || !(setting_find(name_bytes(o->given->at[i].key))->uses & SETTING_AT_START);
    return news && !s->transient;
}

static struct view_settings settings_to_save(const struct session *s)
{
    struct view_settings now = screen_settings(s->screen);
    if (s->screen->touched)
        return now;
    assignment_list asked = {0};
    assignments_overlay(&asked, &s->saved);
    assignments_overlay_options(&asked, s->options.given);
    struct view_settings start = assignments_to_settings(&asked);
    now.tab = start.tab ? start.tab : s->screen->ui.defaults.tab;
    now.runs.wanted = start.runs.wanted;
    memcpy(now.tags, assignments_have(&asked, "select-tag") ? start.tags : s->screen->ui.defaults.tags,
           sizeof now.tags);
    view_settings_free(&start);
    VEC_FREE(&asked);
    return now;
}

void session_end(struct session *s)
{
    struct error *const problem = &s->saving.problem;
    const struct ui_state *const ui = &s->screen->ui;
    const bool has_seen_runs = ui->loaded && ui->model->runs.len && s->store.directory && !s->restoring.pending;
    s->only_looked = !has_changed_view(s);
    if (has_seen_runs)
        news_record_visit(&s->store.visit, ui);
    if (s->only_looked && has_seen_runs)
        start_task(s, &s->saving, write_view);
    if (s->only_looked)
        return;
    if (!s->store.directory) {
        error_set(problem, "neither XDG_STATE_HOME nor HOME names a directory");
    } else if (s->restoring.pending || s->missed) {
        error_set(problem, "%s, or a PATH, did not answer in time", s->store.directory);
    } else {
        const struct view_settings now = settings_to_save(s);
        const struct view_settings *const defaults = &s->screen->ui.defaults;
        for (size_t i = 0; setting_at(i); i++)
            if (!(setting_at(i)->uses & SETTING_AT_START))
                assignments_add_changed(&s->to_save, setting_at(i), &now, defaults, defaults);
        start_task(s, &s->saving, write_view);
    }
}

bool session_wait(struct session *s, struct error *err)
{
    wait_for(&s->saving, s->screen->ui.pool, clock_steady() + END_PATIENCE_SECONDS);
    if (s->only_looked)
        return true;
    if (s->saving.pending)
        return FAIL(err, "the view may not have been saved: %s did not answer in time", s->store.directory);
    return !s->saving.problem.text[0] || FAIL(err, "the view was not saved: %s", s->saving.problem.text);
}
