#include "ui/panes/run_tree.h"

#include "base/path.h"
#include "model/jobs/home.h"
#include "query/runs/progress.h"
#include "query/runs/run_state.h"
#include "ui/panes/run_card.h"
#include "ui/widget/tree.h"
#include <math.h>

enum {
    STATE_WIDTH = 5,
    LEAST_WIDTH = 22,
    NARROW_SCREEN = 60,
    FRAME_AND_SYMBOL = 6,
    READABLE_LABEL = 16,
    USUAL_LABEL = 32
};

struct run_tree {
    struct pane pane;
    struct outline outline;
    struct list list;
    uint64_t built_for;
    int label_widths[LABEL_FORMS], step_width;
    uint64_t last_step;            /* of any run, which sets the format of all */
    const struct name *folder;     /* the folder under the cursor, if it is on one */
    const struct name *stands_for; /* the run that was selected when the cursor went there */
};

/* A logger's title replaces the name that the logger made up. Any other replaces that of the job's directory. */
static struct bytes folder_before_title(const struct run *run, const struct outline_row *row)
{
    const struct bytes above = path_folder(home_of(run->name).directory);
    if (logger_id_of(run->sources.at[0]).len)
        return path_folder(outline_label(row));
    return bytes_from(above, MIN(row->label_at, above.len));
}

/* The part of its first run's label that belongs to this row. A folder whose name all the labels omit shows its
 * name. */
static void write_label(struct buffer *out, const struct run_selection *runs, const struct outline_row *row,
                        enum label_form form)
{
    const struct run *const run = runs->listed.at[row->first];
    const struct short_name *const name = map_get(&runs->looks.runs.by_name, map_key(run->name));
    buffer_truncate(out, 0);
    const bool has_title = row->is_item && name->text != run->name;
    if (has_title && runs->listed.len > 1)
        buffer_add(out, folder_before_title(run, row));
    if (has_title || (row->is_item && row->label_at == 0))
        buffer_add(out, name_bytes(name->labels[form]));
    else if (name->text == run->name)
        short_names_part(&runs->looks.runs.short_names, name, row->label_at, row->path->len, form, out);
    if (!out->len)
        buffer_add(out, outline_label(row));
}

static void measure_labels(struct run_tree *t, enum label_form form)
{
    struct buffer label = {0};
    t->label_widths[form] = 0;
    VEC_EACH (i, &t->outline.rows) {
        const struct outline_row *const row = &t->outline.rows.at[i];
        const int indent = 2 * ((int)row->depth + (row->is_folder && row->is_item));
        write_label(&label, &t->pane.ui->runs, row, form);
        /* A folder that holds everything is cut, rather than have it widen the pane. */
        const int width = row->is_folder && i == 0 && row->end == t->pane.ui->runs.listed.len
                              ? MIN((int)label.len, READABLE_LABEL)
                              : indent + text_width(buffer_bytes(&label));
        t->label_widths[form] = MAX(t->label_widths[form], width);
    }
    buffer_free(&label);
}

static void build(struct run_tree *t)
{
    const struct run_selection *const runs = &t->pane.ui->runs;
    const struct name **const names = xcalloc(runs->listed.len, sizeof(const struct name *));
    VEC_EACH (i, &runs->listed)
        names[i] = runs->listed.at[i]->name;
    outline_build(&t->outline, names, runs->listed.len);
    free(names);
    t->built_for = runs->version;
    measure_labels(t, LABEL_FULL);
    measure_labels(t, LABEL_BRIEF);
    list_resize(&t->list, t->outline.rows.len);
}

static void sync(struct pane *p)
{
    struct run_tree *const t = (struct run_tree *)p;
    const struct run_selection *const runs = &p->ui->runs;
    if (t->built_for != runs->version)
        build(t);
    if (!runs->selected)
        return;
    const size_t folder =
        t->folder && t->stands_for == runs->settings->wanted ? outline_find(&t->outline, t->folder) : SIZE_MAX;
    t->list.cursor =
        folder != SIZE_MAX ? folder : outline_row_of(&t->outline, run_selection_position(runs, runs->selected->name));
    int64_t longest = 0;
    VEC_EACH (i, &runs->listed)
        longest = MAX(longest, runs->listed.at[i]->last_step);
    t->last_step = (uint64_t)longest;
    t->step_width = longest < 100000 ? (int)strlen(human_count(longest).text) + 1 : (int)sizeof "999.9k";
}

static void write_step(struct area *row, const struct run_tree *t, const struct run *run)
{

    const struct label step =
        run->last_step < 0 ? human_count(run->last_step) : human_count_among((uint64_t)run->last_step, t->last_step);
    pen_right(row, t->step_width, PLAIN, run->has_steps ? step.text : "");
}

static void write_symbol(struct area *row, const struct ui_state *ui, const struct run *run)
{
    if (run_selection_is_shown(&ui->runs, run))
        pen_printf(row, run_style(run_selection_colour(&ui->runs, run)), "%s ",
                   run_symbol(run_selection_colour(&ui->runs, run)));
    else
        pen_puts(row, FAINT, "○ ");
}

static void write_state(struct area *row, const struct ui_state *ui, const struct run *run)
{
    static const struct {
        const char *word;
        struct style style;
    } looks[] = {[STATE_LIVE] = {"live", {.fg = COLOUR_GOOD}},
                 [STATE_IDLE] = {NULL, {.attributes = DIM}},
                 [STATE_NAN] = {"NaN", {.fg = COLOUR_BAD, .attributes = BOLD}},
                 [STATE_DAMAGED] = {"!bad", {.fg = COLOUR_WARNING}},
                 [STATE_DONE] = {"done", {.attributes = DIM}},
                 [STATE_FAILED] = {"fail", {.fg = COLOUR_BAD}},
                 [STATE_HUNG] = {"hung", {.fg = COLOUR_BAD}},
                 [STATE_STOPPED] = {"stop", {0}}};
    const enum run_state state = run_state(run, ui->now);
    const double done =
        state == STATE_LIVE ? run_progress(run, ui->runs.basis.planned_steps, ui->now).done : (double)NAN;
    const struct label figure = isfinite(done) ? progress_label(done) : human_age(ui->now - run->updated);
    pen_right(row, STATE_WIDTH, looks[state].style,
              looks[state].word && !isfinite(done) ? looks[state].word : figure.text);
}

static int room_for_labels(const struct run_tree *t)
{
    return t->pane.area.width - FRAME_AND_SYMBOL - STATE_WIDTH;
}

/* The steps are hidden if they would leave too little of the names to tell runs apart. */
static bool has_room_for_steps(const struct run_tree *t)
{
    return room_for_labels(t) - t->step_width >= MIN(t->label_widths[LABEL_FULL], USUAL_LABEL);
}

static void draw_row(const struct run_tree *t, const struct outline_row *r, struct area row)
{
    const struct ui_state *const ui = t->pane.ui;
    const struct run *const *const runs = ui->runs.listed.at + r->first;
    const size_t count = r->end - r->first;
    const size_t shown = run_selection_count_shown(&ui->runs, runs, count);
    tree_draw_branch(&row, r);
    if (r->is_item) {
        write_symbol(&row, ui, runs[0]);
        if (has_room_for_steps(t))
            write_step(&row, t, runs[0]);
        write_state(&row, ui, runs[0]);
    } else if (!r->is_open) {
        const struct run *notable = runs[0];
        for (size_t i = 1; i < count && !notable->nonfinite; i++)
            notable = runs[i]->nonfinite || runs[i]->updated > notable->updated ? runs[i] : notable;
        char *const size = xformat("×%zu", count);
        pen_right(&row, t->step_width, FAINT, size);
        write_state(&row, ui, notable);
        free(size);
    }
    struct buffer label = {0};
    write_label(&label, &ui->runs, r,
                t->label_widths[LABEL_FULL] <= room_for_labels(t) - (has_room_for_steps(t) ? t->step_width : 0)
                    ? LABEL_FULL
                    : LABEL_BRIEF);
    pen_matched(&row,
                r->is_item && runs[0] == ui->runs.basis.baseline ? BASELINE
                : shown                                          ? PLAIN
                                                                 : FAINT,
                buffer_bytes(&label), run_filter_regex(ui->runs.filter));
    buffer_free(&label);
}

/* What the labels leave out goes in the spare rows if it fits there, and else on the border. */
static void draw_shared(const struct run_tree *t, struct area inside, const struct name *shared)
{
    struct area a = area_part(inside, 1, (int)MIN(t->list.count + 1, INT16_MAX), inside.width - 2, inside.height);
    const int rows = a.width > 0 ? (text_width(name_bytes(shared)) + a.width - 1) / a.width : INT16_MAX;
    if (rows > inside.y + inside.height - a.y || rows > a.height) {
        struct area border = area_part(t->pane.area, 2, t->pane.area.height - 1, t->pane.area.width - 4, 1);
        pen_name(&border, FAINT, name_bytes(shared), NULL);
        return;
    }
    a = area_take_bottom(&a, rows);
    struct bytes rest = name_bytes(shared);
    for (int y = 0; y < rows; y++) {
        const size_t len = text_fit(rest, a.width);
        area_text(a, 0, y, FAINT, bytes_at(rest.data, len));
        rest = bytes_from(rest, len);
    }
}

static void draw(struct pane *p)
{
    struct run_tree *const t = (struct run_tree *)p;
    const struct run_selection *const runs = &p->ui->runs;
    const size_t shown = run_selection_count_shown(runs, runs->listed.at, runs->listed.len);
    struct area title;
    const struct area inside = draw_box(p->area, p->focused, &title);
    pen_puts(&title, STRONG, " Runs ");
    if (shown < p->ui->model->runs.len)
        pen_printf(&title, PLAIN, "%zu of %zu ", shown, p->ui->model->runs.len);
    field_draw_in_title(&runs->search, &title);
    if (!runs->listed.len && p->ui->model->runs.len)
        draw_message(inside, FAINT, "No run matches");
    list_place(&t->list, inside);
    for (size_t i = t->list.top; i < list_end(&t->list); i++)
        draw_row(t, &t->outline.rows.at[i], list_row(&t->list, i));
    list_highlight(&t->list, p->focused);
    if (runs->looks.runs.short_names.shared)
        draw_shared(t, inside, runs->looks.runs.short_names.shared);
}

static void follow_cursor(struct run_tree *t)
{
    struct run_selection *const runs = &t->pane.ui->runs;
    const struct outline_row *const row = &t->outline.rows.at[t->list.cursor];
    const size_t selected = run_selection_position(runs, runs->selected->name);
    if (row->is_item || selected < row->first || selected >= row->end)
        run_selection_select(runs, runs->listed.at[row->first]);
    t->folder = row->is_folder ? row->path : NULL;
    t->stands_for = runs->settings->wanted;
}

static bool act_on_row(struct run_tree *t, enum action action)
{
    struct run_selection *const runs = &t->pane.ui->runs;
    const struct outline_row *const row = &t->outline.rows.at[t->list.cursor];
    const size_t position = run_selection_position(runs, runs->selected->name);
    if (action == ACT_SELECT)
        run_selection_toggle(runs, runs->listed.at + row->first, row->end - row->first);
    else if (action == ACT_ISOLATE)
        run_selection_isolate(runs, runs->listed.at + row->first, row->end - row->first);
    else if (action == ACT_SHOW_ALL)
        run_selection_show_all(runs, true);
    else if (action == ACT_COPY)
        ui_copy(t->pane.ui, name_bytes(row->path));
    else if (action == ACT_NEXT_RUN)
        run_selection_select(runs, runs->listed.at[(position + 1) % runs->listed.len]);
    else if (action == ACT_PREVIOUS_RUN)
        run_selection_select(runs, runs->listed.at[(position + runs->listed.len - 1) % runs->listed.len]);
    else
        return action == ACT_OVERVIEW && run_card_act(t->pane.ui, action);
    return true;
}

static bool act(struct pane *p, enum action action)
{
    struct run_tree *const t = (struct run_tree *)p;
    if (ui_search(p->ui, &p->ui->runs.search, action))
        return true;
    if (!t->list.count)
        return false;
    if (p->focused && (list_act(&t->list, action) || tree_act(&t->outline, &t->list, action))) {
        follow_cursor(t);
        if (action == ACT_LEFT || action == ACT_RIGHT || action == ACT_ENTER)
            build(t);
        return true;
    }
    return act_on_row(t, action);
}

static void point(struct pane *p, struct pointer pointer)
{
    struct run_tree *const t = (struct run_tree *)p;
    const enum list_touch touch = list_point(&t->list, pointer);
    if (touch == TOUCH_NONE)
        return;
    follow_cursor(t);
    if (touch == TOUCH_AGAIN && tree_act(&t->outline, &t->list, ACT_ENTER))
        build(t);
    else if (touch == TOUCH_AGAIN)
        act_on_row(t, ACT_SELECT);
}

struct pane *run_tree_of(struct ui_state *ui)
{
    static const struct hint hints[] = {
        {ACT_SEARCH, "search"}, {ACT_NEXT_PANE, "pane"},   {ACT_SELECT, "show/hide"},     {ACT_ISOLATE, "isolate"},
        {ACT_SHOW_ALL, "all"},  {ACT_OVERVIEW, "details"}, {ACT_LEFT, "fold", ACT_RIGHT}, {ACT_NONE}};
    static const struct pane_ops ops = {sync, draw, act, point, hints};
    if (!ui->run_tree) {
        struct run_tree *const t = pane_create(sizeof *t, &ops, ui);
        t->outline.open_by_default = true;
        ui->run_tree = &t->pane;
    }
    return ui->run_tree;
}

void run_tree_place(struct pane *tree, struct area *a, bool has_focus)
{
    const struct run_tree *const t = (const struct run_tree *)tree;
    const int wanted = t->label_widths[LABEL_FULL] + FRAME_AND_SYMBOL + STATE_WIDTH + t->step_width;
    /* A third of the screen, or a little more if that makes the labels whole. */
    const int least = t->label_widths[LABEL_FULL] + FRAME_AND_SYMBOL + STATE_WIDTH;
    const int most = has_focus ? a->width / 2 : CLAMP(least, a->width / 3, a->width * 2 / 5);
    if (a->width >= NARROW_SCREEN)
        tree->area = area_take_left(a, CLAMP(wanted, LEAST_WIDTH, most));
    else if (has_focus)
        tree->area = area_take_left(a, a->width);
}
