#include "ui/app.h"

#include "base/clock.h"
#include "model/defined/defined.h"
#include "query/runs/run_join.h"
#include "settings/start_settings.h"
#include "ui/screen.h"
#include "ui/term/terminal.h"

#define LIVE_FRAME_SECONDS 0.1
#define IDLE_FRAME_SECONDS 5.0
#define CONNECTING_SECONDS 1.0
#define UPDATE_SLICE_SECONDS 0.008
#define DEFINING_SECONDS 0.004
/* After a frame that no key caused, wait at least this many times what the frame cost. */
#define FRAME_REST_FACTOR 200
#define LONGEST_REST_SECONDS 0.4
/* Pictures sent without a key press delay the next such frame, to keep their average rate below this. */
#define PICTURE_BYTES_PER_SECOND 36000.0
#define PICTURE_REST_FACTOR 15 /* and to a small share of a core */
#define LONGEST_HOLD_SECONDS 15.0
#define ANSWER_SECONDS 1.0 /* pictures sent this soon after a key, or the first load, are not limited */

struct app {
    struct model model;
    struct loader *loader;
    struct run_join join;
    struct screen screen;
    struct canvas canvas;
    bool painted;      /* the canvas and the panes agree with the model and the input so far */
    double due;        /* clock_steady time of the next frame */
    double rest_until; /* the earliest time for a frame that only shows changes in the files */
    double held_until, asked_at;
    uint32_t stray_prompts; /* that have been painted over */
    bool passes_on;         /* the rest of the pipe to the terminal, after quitting */
};

static void paint(struct app *app)
{
    const struct view_settings *const settings = &app->screen.ui.settings;
    const bool is_renamed =
        run_join_apply(&app->join, &app->model, settings->join, settings->split, &settings->start.aliases);
    if (model_define(&app->model, &settings->definitions) || is_renamed || app->model.is_defining)
        model_settle(&app->model);
    app->screen.ui.progress = loader_progress(app->loader);
    if (!app->screen.ui.loaded && app->screen.ui.progress.idle) {
        model_order_colours(&app->model);
        app->screen.ui.runs.looks.lent_count = 0;
    }
    terminal_fit(&app->canvas);
    screen_paint(&app->screen, &app->canvas);
    app->painted = true;
}

static void show_frame(struct app *app)
{
    const struct ui_state *const ui = &app->screen.ui;
    const double start = clock_steady();
    paint(app);
    terminal_show(&app->canvas);
    if (ui->runs.selected && !ui->progress.idle)
        loader_prefer(app->loader, ui->runs.selected->name);
    const double now = clock_steady();
    app->rest_until = now + CLAMP(FRAME_REST_FACTOR * (now - start), LIVE_FRAME_SECONDS, LONGEST_REST_SECONDS);
    app->due = ui->unfinished ? now : fmin(now + IDLE_FRAME_SECONDS, ui->due);
    if (ui->notice_until > now)
        app->due = MIN(app->due, ui->notice_until);
}

/* Returns false to quit. */
static bool take_input(struct app *app)
{
    for (struct input input; terminal_read(&input);) {
        if (!app->painted && input.kind != INPUT_QUIT)
            paint(app);
        const enum screen_command command = screen_handle(&app->screen, &input);
        app->passes_on = command == SCREEN_PASS_ON;
        if (command == SCREEN_QUIT || app->passes_on)
            return false;
        if (command == SCREEN_REFRESH) {
            loader_refresh(app->loader);
            terminal_repaint();
        }
        app->painted = false;
        app->due = app->held_until = 0;
        app->asked_at = clock_steady();
    }
    return true;
}

/* For a question from ssh that came too late to be asked before the screen started. */
static void step_aside(struct app *app)
{
    terminal_close();
    loader_lend_terminal(app->loader);
    terminal_reopen();
    app->painted = false;
    app->due = 0;
}

static void take_updates(struct app *app)
{
    const struct ui_state *const ui = &app->screen.ui;
    const uint64_t version = app->model.version;
    if (pool_collect(ui->pool, clock_steady() + UPDATE_SLICE_SECONDS)) {
        app->painted = false;
        app->due = 0;
    }
    if (ui->paused)
        return;
    loader_update(app->loader, clock_steady() + UPDATE_SLICE_SECONDS);
    const struct load_progress progress = loader_progress(app->loader);
    if (progress.wants_terminal)
        step_aside(app);
    if (progress.stray_prompts != app->stray_prompts)
        terminal_repaint();
    app->stray_prompts = progress.stray_prompts;
    if (app->model.version != version || progress.idle != ui->progress.idle ||
        (!app->screen.news.is_written && progress.knows_writers != ui->progress.knows_writers)) {
        app->painted = false;
        app->due = MIN(app->due, progress.idle && !app->screen.settled ? 0 : app->rest_until);
    }
}

/* A frame that only shows changes in the files waits until the previous frame's pictures are sent. */
static double frame_time(const struct app *app)
{
    if (app->due > 0 && !app->screen.ui.unfinished && terminal_has_pictures_to_send())
        return INFINITY;
    return app->due > 0 ? fmax(app->due, app->held_until) : 0;
}

static void send_pictures(struct app *app)
{
    const double start = clock_steady();
    const double bytes = (double)terminal_send_pictures(&app->canvas);
    const double now = clock_steady();
    if (!app->screen.ui.loaded)
        app->asked_at = now;
    if (now > app->asked_at + ANSWER_SECONDS)
        app->held_until = fmin(fmax(app->held_until, now) +
                                   fmax(bytes / PICTURE_BYTES_PER_SECOND, PICTURE_REST_FACTOR * (now - start)),
                               now + LONGEST_HOLD_SECONDS);
}

static void wait_for_something(const struct app *app)
{
    const struct ui_state *const ui = &app->screen.ui;
    struct pollfd fds[TERMINAL_FDS + 2] = {{.fd = pool_fd(ui->pool), .events = POLLIN},
                                           {.fd = ui->paused ? -1 : loader_fd(app->loader), .events = POLLIN}};
    terminal_fds(fds + 2);
    const double due = terminal_has_pictures_to_send() ? 0 : frame_time(app);
    poll(fds, COUNT_OF(fds), clock_timeout_ms(ui->paused ? due : fmin(due, loader_deadline(app->loader))));
}

/* Gives ssh a moment in which to ask its questions. */
static void await_hosts(struct loader *loader)
{
    const double deadline = clock_steady() + CONNECTING_SECONDS;
    for (struct load_progress p;
         (p = loader_progress(loader)).awaited_host && (p.wants_terminal || clock_steady() < deadline);)
        loader_wait(loader, deadline);
}

enum app_result app_run(struct load_options *load, const struct session_options *options, struct error *err)
{
    /* Static and never freed: the program ends next, and a reader may be hung on a dead mount. */
    static struct app app;
    app.model.keeps_samples = true;
    app.model.defining_seconds = DEFINING_SECONDS;
    screen_init(&app.screen, &app.model, load);
    struct session *const session = session_start(&app.screen, options);
    start_settings_apply(&app.screen.ui.settings.start, load);
    if (!terminal_prepare(err))
        return APP_NO_TERMINAL;
    app.loader = loader_create(model_sink(&app.model), load);
    await_hosts(app.loader);
    if (!terminal_open(app.screen.ui.settings.start.pixels, err))
        return APP_NO_TERMINAL;
    if (load->spool)
        terminal_take_interrupt_as_key();
    show_frame(&app);
    while (take_input(&app)) {
        /* A key is answered before the model is updated. */
        if (app.due > 0)
            take_updates(&app);
        if (clock_steady() >= frame_time(&app))
            show_frame(&app);
        send_pictures(&app);
        wait_for_something(&app);
    }
    session_end(session);
    terminal_close();
    const bool is_saved = session_wait(session, err);
    if (app.passes_on)
        spool_pass_on(load->spool);
    return is_saved ? APP_DONE : APP_NOT_SAVED;
}
