#include "ui/console/console_pane.h"

#include "base/path.h"
#include "base/text.h"
#include "query/console.h"
#include "ui/console/search.h"
#include "ui/scalars/chart_pane.h"

#include <inttypes.h>

enum { BORDER_ROWS = 2, LEAST_ROWS = 5, WHEEL_ROWS = 3, LINES_OF_CONTEXT = 2 };

struct console_pane {
    struct pane pane;
    struct chart_pane *chart;
    const struct strand *console; /* as last synced; NULL if there is none */
    const struct name *run, *path, *failure;

    bool follows; /* the end; else the cursor is kept in sight */
    struct console_place cursor;
    int cursor_row; /* on the screen */
    bool shows_whole_line;
    int height;
    int focus_before; /* the view's, to go back to */

    struct task *page, *next_page;
    struct regex_field pattern;
    uint64_t pattern_version;
    struct console_search search;
    struct console_place search_origin;

    bool chart_had_cursor, has_moved_chart;
    double chart_cursor;
};

static const struct console_page *shown_page(const struct console_pane *c)
{
    const struct console_page *const p = (const struct console_page *)c->page;
    return p && p->rows.len && (p->pipe_path ? !c->console : p->entries.at[0].path == c->path) ? p : NULL;
}

static struct console_place end_of(const struct strand *console)
{
    return (struct console_place){chain_count(&console->all) - 1, AFTER_LINES};
}

static bool shows_pipe(const struct ui_state *ui)
{
    return ui->load->spool && ui->load->path_count == 1 && !ui->model->runs.len && !ui->model->assets.len;
}

/* To the end, or to the error that ended the run, which a launcher's report may have pushed out of sight. */
static void go_home(struct console_pane *c)
{
    search_stop(&c->search);
    c->follows = true;
    if (c->console && c->failure)
        search_start(&c->search, (struct console_query){TARGET_TEXT, c->failure, true}, c->pane.ui->runs.selected,
                     c->console, end_of(c->console));
}

static void sync(struct pane *p)
{
    struct console_pane *const c = (struct console_pane *)p;
    const struct run *const run = p->ui->runs.selected;
    const struct name *const failure = run ? run->facts.detail : NULL;
    c->console = run && run->name == c->run && failure == c->failure ? run_console_in(run, c->path) : NULL;
    if (!c->console) {
        c->console = run ? run_main_console(run) : NULL;
        c->path = c->console ? c->console->file->path : NULL;
        c->run = run ? run->name : NULL;
        c->failure = failure;
        c->chart_had_cursor = false;
        go_home(c);
    }
    const bool is_urgent = run && c->console ? failure || !run_series_of(run, KIND_SCALAR).len : shows_pipe(p->ui);
    const enum console_choice choice = p->ui->console_choice;
    p->absent = choice == CONSOLE_HIDDEN || (choice == CONSOLE_IF_URGENT && !is_urgent);
}

static void put_cursor(struct console_pane *c, struct console_place place, int row)
{
    c->follows = false;
    c->cursor = place;
    c->cursor_row = row;
}

static void lead_chart(struct console_pane *c)
{
    int64_t step;
    if (!console_step_at(c->console, MIN(c->cursor.entry, end_of(c->console).entry), &step))
        return;
    c->chart->wanted_step = (double)step;
    c->has_moved_chart = c->pane.ui->unfinished = true;
}

static void follow_chart(struct console_pane *c)
{
    const struct viewport *const v = &c->chart->viewport;
    const struct curve *const curve = c->chart->plot.curves.len ? plot_focus(&c->chart->plot) : NULL;
    const bool has_changed = v->has_cursor != c->chart_had_cursor || (v->has_cursor && v->cursor != c->chart_cursor);
    const bool is_own_move = c->has_moved_chart;
    uint64_t index;
    c->chart_had_cursor = v->has_cursor;
    c->chart_cursor = v->cursor;
    c->has_moved_chart = c->has_moved_chart && !isnan(c->chart->wanted_step);
    if (!has_changed || is_own_move)
        return;
    if (!v->has_cursor) {
        go_home(c);
    } else if (curve && x_axis_seek(curve->x_axis, curve->points, v->cursor, SEEK_NEAREST, &index)) {
        const uint64_t entry = console_entry_at(c->console, chain_point(curve->points, index));
        if (entry == NO_POINT)
            return;
        search_stop(&c->search);
        put_cursor(c, (struct console_place){entry}, MIN(LINES_OF_CONTEXT, c->height / 3));
    }
}

static void seek(struct console_pane *c, enum console_target target, bool is_backward, struct console_place from)
{
    const struct name *const text = name_intern(buffer_bytes(&c->pattern.field.text));
    search_start(&c->search, (struct console_query){target, text, is_backward}, c->pane.ui->runs.selected, c->console,
                 from);
}

static void advance_search(struct console_pane *c)
{
    struct ui_state *const ui = c->pane.ui;
    /* What is being typed is sought from the end of what was in sight, backwards, as the latest matters most. */
    if (c->pattern.field.version != c->pattern_version && c->pattern.regex)
        seek(c, TARGET_PATTERN, true, c->search_origin);
    c->pattern_version = c->pattern.field.version;
    const enum search_result result = search_advance(&c->search, ui->runs.selected, ui->pool);
    const enum console_target target = c->search.query.target;
    if (result == SEARCH_EXHAUSTED && target != TARGET_TEXT)
        ui_notify(ui, PLAIN, target == TARGET_ERROR ? "No errors in this console" : "No match in this console");
    if (result != SEARCH_FOUND)
        return;
    c->path = c->search.path;
    sync(&c->pane);
    /* A traceback's frames come before its exception. */
    put_cursor(c, c->search.place, target == TARGET_PATTERN ? c->height / 2 : c->height - 1);
    c->shows_whole_line = true;
    if (target != TARGET_TEXT)
        lead_chart(c);
}

/* The page on show stays until the next is ready. */
static void load_page(struct console_pane *c, int width)
{
    const struct ui_state *const ui = c->pane.ui;
    if (c->next_page && c->next_page->done) {
        task_drop(&c->page);
        c->page = c->next_page;
        c->next_page = NULL;
    }
    const struct console_page *const page = (const struct console_page *)c->page;
    if (c->next_page)
        return;
    if (!c->console) {
        if (!page || page->model_version != ui->model->version || page->width != width)
            task_start(&c->next_page, &page_create_for_pipe(ui->load->spool->path, ui->model->version, width)->task,
                       ui->pool);
        return;
    }
    const uint64_t count = chain_count(&c->console->all);
    const uint64_t at = c->follows ? count - 1 : MIN(c->cursor.entry, count - 1);
    const uint64_t reach = 2 * (uint64_t)c->height;
    if (page && page_covers(page, c->console, at - MIN(at, reach), MIN(at + reach + 1, count), width))
        return;
    const uint64_t first = at - MIN(at, 2 * reach);
    task_start(&c->next_page, &page_create(c->console, first, MIN(at + 2 * reach + 1, count) - first, width)->task,
               ui->pool);
}

static void write_title(const struct console_pane *c, struct area title)
{
    const struct run *const run = c->pane.ui->runs.selected;
    int64_t step;
    pen_puts(&title, STRONG, " Console ");
    if (!c->console)
        return;
    const struct bytes file = bytes_of(path_base(c->path->text));
    pen_puts(&title, PLAIN, "· ");
    struct area name = area_take_left(&title, MIN(text_width(file), title.width / 3));
    pen_name(&name, PLAIN, file, NULL);
    pen_puts(&title, FAINT, c->console->file->run == run ? "" : " (shared)");
    pen_puts(&title, FAINT, run_console_at(run, 1) ? " (w: next file) " : " ");
    if (run->facts.cause)
        pen_printf(&title, BAD, "· failed: %s ", failure_cause_name(run->facts.cause));
    if (!c->follows && console_step_at(c->console, MIN(c->cursor.entry, end_of(c->console).entry), &step))
        pen_printf(&title, PLAIN, "· step %" PRId64 " ", step);
    field_draw_in_title(&c->pattern.field, &title);
    pen_puts(&title, FAINT, c->search.entries_left && c->search.query.target != TARGET_TEXT ? "· searching " : "");
}

static void draw_row(const struct console_pane *c, const struct console_row *row, struct area a)
{
    const struct style style = row->is_error ? BAD : PLAIN;
    struct bytes text = row->text;
    for (struct span match; text.len && regex_find(c->pattern.regex, text, false, &match) && match.end;) {
        pen_text(&a, style, bytes_at(text.data, match.start));
        pen_text(&a, MATCH, bytes_at(text.data + match.start, match.end - match.start));
        text = bytes_from(text, match.end);
    }
    pen_text(&a, style, text);
}

static size_t cursor_index(const struct console_pane *c, const struct console_page *page)
{
    return c->follows ? page->rows.len - 1 : page_row_at(page, c->cursor);
}

static void draw_rows(struct console_pane *c, const struct console_page *page, struct area a)
{
    const size_t at = cursor_index(c, page);
    const size_t height = (size_t)a.height;
    const bool is_on_page = c->follows || page->rows.at[at].place.entry == c->cursor.entry;
    size_t parts = 1;
    while (c->shows_whole_line && at + parts < page->rows.len && page->rows.at[at + parts].place.part)
        parts++;
    const size_t above = MIN(c->follows ? height : (size_t)c->cursor_row, height - MIN(parts, height));
    const size_t top = MIN(at - MIN(at, above), page->rows.len - MIN(page->rows.len, height));
    const bool has_mark = !c->follows && is_on_page && (c->pane.focused || c->chart_had_cursor);
    c->cursor_row = is_on_page ? (int)(at - top) : c->cursor_row;
    for (size_t i = top; i < MIN(page->rows.len, top + height); i++) {
        const struct area row = area_take_top(&a, 1);
        draw_row(c, &page->rows.at[i], row);
        if (has_mark && i == at)
            area_highlight(row, true);
    }
}

static void draw(struct pane *p)
{
    struct console_pane *const c = (struct console_pane *)p;
    struct area title;
    const struct area inside = draw_box(p->area, p->focused, &title);
    if (inside.width < 1 || inside.height < 1)
        return;
    c->height = inside.height;
    if (c->console) {
        follow_chart(c);
        advance_search(c);
    }
    write_title(c, title);
    if (!c->console && !shows_pipe(p->ui)) {
        draw_message(inside, FAINT, "No console output was found for this run.");
        return;
    }
    load_page(c, inside.width);
    if (!shown_page(c))
        return;
    draw_rows(c, shown_page(c), inside);
    if (c->console)
        draw_scrollbar(inside, shown_page(c)->rows.at[cursor_index(c, shown_page(c))].place.entry,
                       chain_count(&c->console->all) + (size_t)inside.height - 1);
}

static void move_cursor(struct console_pane *c, int rows, bool scrolls)
{
    const struct console_page *const page = shown_page(c);
    if (!page)
        return;
    const int64_t from = (int64_t)cursor_index(c, page);
    const int64_t to = CLAMP(from + rows, 0, (int64_t)page->rows.len - 1);
    const bool is_past_end = rows > 0 && from == to && page->rows.at[to].place.entry >= end_of(c->console).entry;
    search_stop(&c->search);
    c->shows_whole_line = false;
    put_cursor(c, page->rows.at[to].place, CLAMP(c->cursor_row + (scrolls ? 0 : rows), 0, c->height - 1));
    c->follows = is_past_end;
    lead_chart(c);
}

static bool move(struct console_pane *c, enum action action)
{
    if (action == ACT_UP || action == ACT_DOWN) {
        move_cursor(c, action == ACT_UP ? -1 : 1, false);
    } else if (action == ACT_PAGE_UP || action == ACT_PAGE_DOWN) {
        move_cursor(c, action == ACT_PAGE_UP ? -c->height : c->height, true);
    } else if (action == ACT_FIRST || action == ACT_LAST) {
        search_stop(&c->search);
        put_cursor(c, action == ACT_FIRST ? (struct console_place){0} : end_of(c->console), 0);
        c->follows = action == ACT_LAST;
        if (c->chart_had_cursor)
            lead_chart(c);
    } else {
        return false;
    }
    return true;
}

static void copy_line(const struct console_pane *c, const struct console_page *page)
{
    struct buffer line = {0};
    size_t at = cursor_index(c, page);
    at -= page->rows.at[at].place.part;
    do
        buffer_add(&line, page->rows.at[at++].text);
    while (at < page->rows.len && page->rows.at[at].place.part);
    ui_copy(c->pane.ui, buffer_bytes(&line));
    buffer_free(&line);
}

static bool act(struct pane *p, enum action action)
{
    struct console_pane *const c = (struct console_pane *)p;
    if (!c->console || !p->focused)
        return false;
    const struct console_place here = c->follows ? end_of(c->console) : c->cursor;
    if (action == ACT_SEARCH)
        c->search_origin = (struct console_place){here.entry, AFTER_LINES};
    if (ui_search(p->ui, &c->pattern.field, action))
        return true;
    if (action == ACT_NEXT_MATCH || action == ACT_PREVIOUS_MATCH) {
        seek(c, c->pattern.regex ? TARGET_PATTERN : TARGET_ERROR, action == ACT_PREVIOUS_MATCH, here);
    } else if (action == ACT_STYLE && run_console_at(p->ui->runs.selected, 1)) {
        c->path = console_after(p->ui->runs.selected, c->console)->file->path;
        search_stop(&c->search);
        c->follows = true;
    } else if (action == ACT_COPY && shown_page(c)) {
        copy_line(c, shown_page(c));
    } else {
        return move(c, action);
    }
    return true;
}

static void point(struct pane *p, struct pointer pointer)
{
    struct console_pane *const c = (struct console_pane *)p;
    if (!c->console || pointer.gesture == GESTURE_RELEASE)
        return;
    if (pointer.gesture == GESTURE_PRESS)
        move_cursor(c, CLAMP(pointer.y - p->area.y - 1, 0, c->height - 1) - c->cursor_row, false);
    else
        move_cursor(c, pointer.gesture == GESTURE_WHEEL_UP ? -WHEEL_ROWS : WHEEL_ROWS, true);
}

static bool refuses(const struct pane *p, enum action action)
{
    const struct console_pane *const c = (const struct console_pane *)p;
    if (!c->console)
        return action != ACT_CONSOLE && action != ACT_PREVIOUS_RUN && action != ACT_NEXT_PANE;
    return (action == ACT_NEXT_MATCH && !c->pattern.regex) || (action == ACT_LAST && c->follows);
}

struct pane *console_pane_create(struct ui_state *ui, struct pane *chart)
{
    static const struct hint hints[] = {
        {ACT_CONSOLE, "close"},
        {ACT_SEARCH, "search"},
        {ACT_NEXT_MATCH, "match", ACT_PREVIOUS_MATCH},
        {ACT_NEXT_ERROR, "error"},
        {ACT_LAST, "follow"},
        {ACT_FULL, "full"},
        {ACT_PREVIOUS_RUN, "run", ACT_NEXT_RUN},
        {ACT_NEXT_PANE, "pane"},
        {ACT_COPY, "copy"},
        {ACT_NONE},
    };
    static const struct pane_ops ops = {sync, draw, act, point, hints, refuses};
    struct console_pane *const c = pane_create(sizeof *c, &ops, ui);
    c->chart = (struct chart_pane *)chart;
    c->pane.absent = c->pane.fills_itself = true;
    regex_field_init(&c->pattern, "Console");
    return &c->pane;
}

void console_pane_place(struct pane *p, struct area *a, bool shares)
{
    const int wanted = p->focused ? a->height * 2 / 5 : a->height / 4;
    if (!p->absent)
        p->area =
            area_take_bottom(a, shares ? MIN(MAX(wanted, LEAST_ROWS + BORDER_ROWS - 1), a->height / 2) : a->height);
}

bool console_pane_act_on_view(struct view *v, int index, enum action action)
{
    struct console_pane *const c = (struct console_pane *)v->panes[index];
    if (action != ACT_CONSOLE && action != ACT_NEXT_ERROR)
        return false;
    const bool closes = action == ACT_CONSOLE && v->focus == index;
    c->pane.ui->console_choice = closes ? CONSOLE_HIDDEN : CONSOLE_SHOWN;
    v->full = v->full && v->focus == index && !closes;
    c->focus_before = v->focus == index ? c->focus_before : v->focus;
    v->focus = closes ? c->focus_before : index;
    if (action == ACT_NEXT_ERROR && c->console)
        seek(c, TARGET_ERROR, false, c->follows ? end_of(c->console) : c->cursor);
    return true;
}
