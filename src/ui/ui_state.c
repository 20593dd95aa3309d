#include "ui/ui_state.h"

#include "base/clock.h"
#include "model/findings/findings.h"
#include "query/console.h"
#include "query/host_text.h"
#include "query/runs/metric.h"
#include "ui/term/clipboard.h"
#include <ctype.h>

enum { NOTICE_SECONDS = 5, ALARM_SECONDS = 60 };

void ui_notify(struct ui_state *ui, struct style style, const char *format, ...)
{
    buffer_truncate(&ui->notice, 0);
    va_list args;
    va_start(args, format);
    buffer_vprintf(&ui->notice, format, args);
    va_end(args);
    ui->notice_style = style;
    ui->notice_until = clock_steady() + (style.fg == COLOUR_BAD ? ALARM_SECONDS : NOTICE_SECONDS);
}

bool ui_higher_is_better(const struct ui_state *ui, const struct name *tag)
{
    return metric_higher_is_better(ui->model, tag) != (metric_among(ui->model, &ui->settings.flipped, tag) != NULL);
}

void ui_flip(struct ui_state *ui, const struct name *tag)
{
    const struct name *const flipped = metric_among(ui->model, &ui->settings.flipped, tag);
    map_put_const(&ui->settings.flipped, map_key(flipped ? flipped : tag), flipped ? NULL : tag);
    ui_notify(ui, PLAIN, "For %s, %s is better", tag->text, ui_higher_is_better(ui, tag) ? "higher" : "lower");
}

void ui_copy_as(struct ui_state *ui, struct bytes safe, const char *description)
{
    ui_notify(ui, GOOD, "%s %s", clipboard_copy(safe) ? "Copied" : "Asked the terminal to copy", description);
}

void ui_copy(struct ui_state *ui, struct bytes text)
{
    /* What is pasted goes to a shell or an editor, so controls stay escaped as they are on screen. */
    struct buffer safe = {0};
    text_escape(&safe, text);
    ui_copy_as(ui, buffer_bytes(&safe), buffer_text(&safe));
    buffer_free(&safe);
}

bool ui_search(struct ui_state *ui, struct field *field, enum action action)
{
    if (action == ACT_SEARCH)
        ui->editing = field;
    return action == ACT_SEARCH || (action == ACT_BACK && field_clear(field));
}

static struct error about_jobs(const struct ui_state *ui)
{
    struct error sentence = {""};
    if (hosts_jobs(ui->model).has_sought_jobs && !ui->model->runs.len) {
        const struct error remark = jobs_remark(ui->model, !load_is_of_jobs(ui->load));
        error_set(&sentence, " %c%s.", toupper((uint8_t)remark.text[0]), remark.text + 1);
    }
    return sentence;
}

void ui_draw_absence(const struct ui_state *ui, struct area a, const char *things)
{
    const struct model *const model = ui->model;
    if (!ui->loaded)
        draw_message(a, FAINT, "Loading…");
    else if (!model->runs.len && model->problems.len)
        draw_message(a, BAD, "%s: %s. Waiting for that to change.", model->problems.at[0].path->text,
                     model->problems.at[0].cause->text);
    else
        draw_message(
            a, PLAIN, "No %s in %s%s yet; waiting for some to be written.%s", things, load_first_path(ui->load),
            ui->load->path_count > 1 && !load_is_of_jobs(ui->load) ? " or the other paths" : "", about_jobs(ui).text);
}

bool ui_draw_elsewhere(struct area a, const struct host *host, const struct name *path)
{
    if (!host || !host->name)
        return false;
    struct buffer command = {0};
    host_put_command(&command, host, &(name_list){0}, &(name_list){(const struct name *[]){path}, 1});
    struct area top = area_take_top(&a, MAX(a.height / 2 - 1, 1));
    draw_message(area_take_bottom(&top, 2), PLAIN, "This file is on %s. To open it there:", host->name->text);
    draw_message(area_take_top(&a, 1 + text_width(buffer_bytes(&command)) * 2 / MAX(a.width, 1)), STRONG, "%s",
                 command.at);
    buffer_free(&command);
    return true;
}

const struct name *ui_pin_of(const struct ui_state *ui, const struct series *s)
{
    const struct name *const pin = metric_among(ui->model, &ui->settings.pinned, s->tag);
    return pin == s->tag || (pin && run_scalars(s->run, pin) == s) ? pin : NULL;
}

static bool has_trouble(const struct run_selection *runs)
{
    enum { MOST_ASKED = 1000 };
    bool found = run_known_findings(runs->selected).len > 0;
    for (size_t i = 0; !found && i < MIN(runs->listed.len, MOST_ASKED); i++)
        found = run_known_findings(runs->listed.at[i]).len && run_selection_is_shown(runs, runs->listed.at[i]);
    return found;
}

bool ui_lacks_subject(const struct ui_state *ui, enum action action)
{
    const struct run_selection *const runs = &ui->runs;
    if (!runs->selected)
        return action != ACT_SEARCH;
    switch (action) {
    case ACT_PREVIOUS_RUN:
    case ACT_ISOLATE:
    case ACT_GROUP:
        return runs->listed.len < 2;
    case ACT_SHOW_ALL:
        return run_selection_count_shown(runs, runs->listed.at, runs->listed.len) == runs->listed.len;
    case ACT_CONSOLE:
        return !run_main_console(runs->selected) && ui->console_choice != CONSOLE_SHOWN;
    case ACT_NEXT_FINDING:
        return !has_trouble(runs);
    default:
        return false;
    }
}
