#include "ui/bars.h"

#include "base/clock.h"
#include "query/runs/run_state.h"
#include "ui/panes/problems.h"

#include <ctype.h>

enum { SHORTEST_PATH = 8, LONGEST_PATH = 32, ROOM_FOR_COUNTS = 32 };
enum { CLOCK_WIDTH = 7, ROOM_FOR_STATUS = 52, ROOM_FOR_TWO_LINES = 20 };

/* Returns how many are lost for a cause, which counts as a problem. */
static size_t write_lost_hosts(struct area *row, const struct model *model)
{
    const struct name *last = NULL;
    size_t lost = 0;
    size_t with_cause = 0;
    VEC_EACH (i, &model->hosts) {
        last = model->hosts.at[i]->link.is_lost ? model->hosts.at[i]->name : last;
        lost += model->hosts.at[i]->link.is_lost;
        with_cause += model->hosts.at[i]->link.cause != NULL;
    }
    if (last)
        pen_printf(row, BAD, "  %s%s lost", with_cause ? "! " : "",
                   lost > 1 ? human_plural(lost, "host").text : last->text);
    return with_cause;
}

static void write_counts(struct area *row, const struct ui_state *ui)
{
    const struct model *const model = ui->model;
    size_t live = 0;
    size_t hung = 0;
    size_t failed = 0;
    size_t nonfinite = 0;
    VEC_EACH (i, &model->runs) {
        live += run_is_live(model->runs.at[i], ui->now);
        hung +=
            model->runs.at[i]->job.liveness == LIVENESS_ALIVE && run_state(model->runs.at[i], ui->now) == STATE_HUNG;
        failed +=
            model->runs.at[i]->facts.outcome == OUTCOME_FAILED && run_state(model->runs.at[i], ui->now) == STATE_FAILED;
        nonfinite += model->runs.at[i]->nonfinite;
    }
    if (model->runs.len || !model->assets.len)
        pen_printf(row, PLAIN, "  %s", human_plural(model->runs.len, "run").text);
    const size_t problems = problems_count(model) - write_lost_hosts(row, model);
    if (live)
        pen_printf(row, GOOD, "  %s live", human_grouped(live).text);
    if (hung)
        pen_printf(row, BAD, "  %s hung", human_grouped(hung).text);
    if (failed)
        pen_printf(row, BAD, "  %s failed", human_grouped(failed).text);
    if (nonfinite)
        pen_printf(row, BAD, "  %s NaN", human_grouped(nonfinite).text);
    if (problems)
        pen_printf(row, WARNING, "  ! %s", human_plural(problems, "problem").text);
}

static void write_status(struct area row, const struct ui_state *ui)
{
    const struct bytes path =
        bytes_of(!ui->load->path_count                                            ? "--running"
                 : ui->load->spool && ui->load->spool->path == ui->load->paths[0] ? "-"
                                                                                  : ui->load->paths[0]);
    area_take_right(&row, 1);
    pen_puts(&row, ACCENT, " tftop ");
    pen_puts(&row, STRONG, load_is_of_jobs(ui->load) && ui->load->path_count ? "--running " : "");
    const int room = CLAMP(row.width - ROOM_FOR_COUNTS, SHORTEST_PATH, LONGEST_PATH);
    struct area place = area_take_left(&row, MIN(text_width(path), room));
    pen_name(&place, STRONG, path, NULL);
    if (ui->load->path_count > 1)
        pen_printf(&row, STRONG, " +%zu", ui->load->path_count - 1);
    write_counts(&row, ui);
}

static int tab_width(const struct tab *tab, bool titled)
{
    return titled ? (int)strlen(tab->title) + 4 : 2;
}

static bool is_listed(const struct model *model, size_t tab, size_t current)
{
    return tab == current || tabs[tab].has_data(model);
}

static int tabs_width(const struct model *model, size_t current)
{
    int width = 0;
    for (size_t i = 0; i < TAB_COUNT; i++)
        width += is_listed(model, i, current) ? tab_width(&tabs[i], true) : 0;
    return width;
}

static void write_tabs(struct area row, const struct model *model, size_t current, struct area places[TAB_COUNT])
{
    const bool all_titled = tabs_width(model, current) <= row.width;
    for (size_t i = 0; i < TAB_COUNT; i++) {
        const bool titled = all_titled || i == current;
        const struct style style = i == current ? ACCENT : PLAIN;
        const bool listed = is_listed(model, i, current);
        struct area place = places[i] = area_take_left(&row, listed ? tab_width(&tabs[i], titled) : 0);
        pen_puts(&place, style, i == current ? "[" : " ");
        pen_text(&place, i == current ? ACCENT : STRONG, action_key(tabs[i].key));
        if (titled)
            pen_printf(&place, style, " %s%s", tabs[i].title, i == current ? "]" : "");
    }
}

void header_draw(struct area *screen, const struct ui_state *ui, size_t current, struct area places[TAB_COUNT])
{
    struct area top = area_take_top(screen, 1);
    const int width = tabs_width(ui->model, current);
    const bool crowded = top.width < ROOM_FOR_STATUS + width + CLOCK_WIDTH;
    const bool two_lines = crowded && screen->height >= ROOM_FOR_TWO_LINES;
    if (!crowded || two_lines)
        pen_right(&top, CLOCK_WIDTH, FAINT, human_time(ui->now, "%H:%M ").text);
    const struct area bar =
        two_lines ? area_take_top(screen, 1) : area_take_right(&top, crowded ? MIN(width, top.width / 2) : width);
    write_tabs(bar, ui->model, current, places);
    write_status(top, ui);
}

static void write_hint(struct area *row, const struct hint *hint)
{
    const struct bytes key = action_key(hint->action);
    const struct bytes opposite = action_key(hint->opposite);
    const char *const between = opposite.len && isalpha(key.data[0]) ? "/" : "";
    if (text_width(key) + text_width(opposite) + (int)(strlen(between) + strlen(hint->word)) + 3 > row->width)
        return;
    pen_printf(row, ACCENT, " %.*s%s%.*s", (int)key.len, key.data, between, (int)opposite.len, opposite.data);
    pen_printf(row, PLAIN, " %s ", hint->word);
}

static void write_activity(struct area *row, const struct ui_state *ui)
{
    enum { WORTH_SHOWING_BYTES = 8 << 20 }; /* smaller loads end before their progress could be read */
    const struct load_progress *const p = &ui->progress;
    struct buffer text = {0};
    if (ui->paused)
        buffer_puts(&text, " paused ");
    else if (!p->idle && p->bytes_total >= WORTH_SHOWING_BYTES)
        buffer_printf(&text, " loading %.0f%% of %s ", 100 * (double)p->bytes_done / (double)p->bytes_total,
                      human_bytes(p->bytes_total).text);
    else if (p->awaited_host)
        buffer_printf(&text, " connecting to %s ", p->awaited_host->text);
    else if (p->scanning)
        buffer_puts(&text, " loading ");
    pen_right(row, 0, (struct style){.fg = COLOUR_WARNING, .attributes = REVERSE}, buffer_text(&text));
    buffer_free(&text);
}

/* In the rest of the footer if it fits there, and else over the rows above. Returns whether it fitted. */
static bool write_message(struct area rest, struct style style, struct bytes text)
{
    enum { MOST_ROWS = 3 };
    const int width = rest.canvas->width - 2;
    if (text_width(text) < rest.width || rest.y < 2 * MOST_ROWS || width < 1) {
        pen_puts(&rest, style, " ");
        pen_text(&rest, style, text);
        return true;
    }
    struct bytes lines[MOST_ROWS];
    int count = 0;
    for (; text.len && count < MOST_ROWS; count++) {
        lines[count] = bytes_at(text.data, count + 1 < MOST_ROWS ? wrap_point(text, width) : text.len);
        text = bytes_trim(bytes_from(text, lines[count].len));
    }
    for (int i = 0; i < count; i++) {
        struct area row = area_part(canvas_area(rest.canvas), 0, rest.y - count + i, width + 2, 1);
        area_fill(row, " ", PLAIN);
        pen_puts(&row, style, " ");
        pen_text(&row, style, lines[i]);
    }
    return false;
}

void footer_draw(struct area *screen, const struct ui_state *ui, const struct hint *hints, const struct view *view)
{
    struct area row = area_take_bottom(screen, 1);
    if (ui->editing) {
        row = field_draw(ui->editing, row);
        pen_puts(&row, PLAIN, " ");
        write_message(row, BAD, bytes_of(ui->editing->error.text));
        return;
    }
    write_hint(&row, &(struct hint){ACT_HELP, "help", ACT_NONE});
    write_hint(&row, &(struct hint){ACT_QUIT, "quit", ACT_NONE});
    write_activity(&row, ui);
    if (clock_steady() < ui->notice_until && write_message(row, ui->notice_style, buffer_bytes(&ui->notice)))
        return;
    for (; hints && hints->action != ACT_NONE; hints++)
        if (!view || !view_refuses(view, hints->action))
            write_hint(&row, hints);
}
