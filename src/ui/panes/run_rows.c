#include "ui/panes/run_rows.h"

#include "base/path.h"
#include "model/jobs/job_directory.h"
#include "ui/panes/run_status.h"
#include "ui/widget/tree.h"

enum { SYMBOL_WIDTH = 2, READABLE_LABEL = 16, MOST_WITHOUT_FOLDERS = 12, MEASURED_ROWS = 100 };

/* No run can have this name. */
static const struct name *brief_folder(void)
{
    return name_intern(bytes_at("\0brief", sizeof "brief"));
}

/* A logger's title replaces the name that the logger made up. Any other replaces that of the job's directory. */
static struct bytes folder_before_title(const struct run *run, const struct outline_row *row)
{
    const struct bytes above = path_folder(job_directory_of(run->name).directory);
    if (logger_id_of(run->sources.at[0]).len)
        return path_folder(outline_label(row));
    return bytes_from(above, MIN(row->label_at, above.len));
}

/* The part of its first run's label that belongs to this row. A folder whose name all the labels omit shows its
 * name. */
static void write_label(struct buffer *out, const struct run_rows *r, const struct outline_row *row,
                        enum label_form form)
{
    const struct run_selection *const runs = &r->ui->runs;
    const struct run *const run = r->parts.runs.at[row->first];
    const struct short_name *const name = map_get(&runs->looks.runs.by_name, map_key(run->name));
    buffer_truncate(out, 0);
    if (!row->is_item && row->first == r->parts.starts[RUNS_BRIEF]) {
        buffer_printf(out, "%s of under %d steps", human_plural(row->end - row->first, "run").text, BRIEF_STEPS);
        return;
    }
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

static void measure_labels(struct run_rows *r)
{
    struct buffer label = {0};
    r->widths.len = 0;
    r->widest = 0;
    VEC_EACH (i, &r->outline.rows) {
        const struct outline_row *const row = &r->outline.rows.at[i];
        const int indent = 2 * ((int)row->depth + (row->is_folder && row->is_item));
        write_label(&label, r, row, LABEL_FULL);
        /* A folder that holds everything is cut, rather than have it widen the pane. */
        const int width = row->is_folder && i == 0 && row->end == r->parts.runs.len
                              ? MIN((int)label.len, READABLE_LABEL)
                              : indent + text_width(buffer_bytes(&label));
        VEC_PUSH(&r->widths, (uint16_t)MIN(width, UINT16_MAX));
        r->widest = MAX(r->widest, width);
    }
    buffer_free(&label);
}

void run_rows_build(struct run_rows *r)
{
    const size_t count = r->parts.runs.len;
    const struct name **const names = xcalloc(count, sizeof(const struct name *));
    VEC_EACH (i, &r->parts.runs)
        names[i] = r->parts.runs.at[i]->name;
    r->outline.rows.len = 0;
    for (enum run_part part = 0; part < RUN_PARTS; part++) {
        const size_t first = r->parts.starts[part];
        const size_t end = r->parts.starts[part + 1];
        if (part == RUNS_BRIEF && end > first)
            outline_add_folder(&r->outline, brief_folder(), names, first, end);
        else if (part < RUNS_OTHER && end - first <= MOST_WITHOUT_FOLDERS && end - first < count)
            outline_add_flat(&r->outline, names, first, end, 0);
        else
            outline_add(&r->outline, names, first, end);
    }
    free((void *)names);
    measure_labels(r);
}

void run_rows_init(struct run_rows *r, const struct ui_state *ui)
{
    *r = (struct run_rows){ui, .outline = {.open_by_default = true}};
    outline_set_open(&r->outline, brief_folder(), false);
}

void run_rows_sync(struct run_rows *r)
{
    const struct run_selection *const runs = &r->ui->runs;
    const uint64_t moment = hash_mix(hash_mix(r->ui->model->version, runs->version), (uint64_t)r->ui->now);
    if (r->divided_for == moment)
        return;
    if (run_parts_divide(&r->parts, runs->listed.at, runs->listed.len, r->ui->now) || r->built_for != runs->version)
        run_rows_build(r);
    r->divided_for = moment;
    r->built_for = runs->version;
    int64_t longest = 0;
    VEC_EACH (i, &runs->listed)
        longest = MAX(longest, runs->listed.at[i]->last_step);
    r->last_step = (uint64_t)longest;
    r->step_width = longest < 100000 ? (int)strlen(human_count(longest).text) + 1 : (int)sizeof "999.9k";
}

size_t run_rows_item(const struct run_rows *r, const struct run *run)
{
    size_t at = 0;
    while (at + 1 < r->parts.runs.len && r->parts.runs.at[at] != run)
        at++;
    return at;
}

/* The run whose status a row shows: its own, or for a closed folder that of one in it. NULL for none. */
static const struct run *run_of(const struct run_rows *r, const struct outline_row *row)
{
    const struct run *const *const runs = r->parts.runs.at + row->first;
    if (row->is_item || row->is_open || row->first == r->parts.starts[RUNS_BRIEF])
        return row->is_item ? runs[0] : NULL;
    const struct run *newest = runs[0];
    for (size_t i = 1; i < row->end - row->first; i++)
        newest = runs[i]->updated > newest->updated ? runs[i] : newest;
    return newest;
}

int run_rows_width(const struct run_rows *r)
{
    enum { USUAL_STATUS = 5 };
    int width = r->widest + USUAL_STATUS;
    for (size_t i = 0; i < MIN(r->outline.rows.len, MEASURED_ROWS); i++) {
        const struct run *const run = run_of(r, &r->outline.rows.at[i]);
        if (!run)
            continue;
        const struct run_status status = run_status_of(r->ui, run, false);
        const int state = (int)strlen(status.state.text);
        width = MAX(width, r->widths.at[i] + MAX(state + 1, USUAL_STATUS) + status.width - state);
    }
    return SYMBOL_WIDTH + width;
}

static void write_step(struct area *row, const struct run_rows *r, const struct run *run)
{
    const struct label step =
        run->last_step < 0 ? human_count(run->last_step) : human_count_among((uint64_t)run->last_step, r->last_step);
    pen_right(row, r->step_width, PLAIN, run->has_steps ? step.text : "");
}

static void write_symbol(struct area *row, const struct ui_state *ui, const struct run *run)
{
    if (run_selection_is_shown(&ui->runs, run))
        pen_printf(row, run_style(run_selection_colour(&ui->runs, run)), "%s ",
                   run_symbol(run_selection_colour(&ui->runs, run)));
    else
        pen_puts(row, FAINT, "○ ");
}

static void write_status(struct area *row, const struct ui_state *ui, const struct run *run, int label_width)
{
    struct run_status status = run_status_of(ui, run, false);
    if (label_width + 1 + status.width > row->width)
        status = run_status_of(ui, run, true);
    const int room = MAX(row->width / 2, row->width - label_width - 1);
    struct area place = area_take_right(row, MIN(status.width, room));
    area_take_right(row, 1);
    pen_run_status(&place, &status);
}

void run_rows_draw(const struct run_rows *r, size_t index, struct area row, bool with_steps)
{
    enum { BRIEFEST_STATUS = 5 };
    const struct ui_state *const ui = r->ui;
    const struct outline_row *const o = &r->outline.rows.at[index];
    const struct run *const run = run_of(r, o);
    const bool all_fit = r->widest + SYMBOL_WIDTH + BRIEFEST_STATUS <= row.width;
    const size_t shown = run_selection_count_shown(&ui->runs, r->parts.runs.at + o->first, o->end - o->first);
    struct buffer label = {0};
    write_label(&label, r, o, all_fit ? LABEL_FULL : LABEL_BRIEF);
    tree_draw_branch(&row, o);
    if (run && o->is_item)
        write_symbol(&row, ui, run);
    if (run && !o->is_item)
        pen_right(&row, 0, FAINT, label_printf(" ×%zu", o->end - o->first).text);
    else if (run && with_steps)
        write_step(&row, r, run);
    if (run)
        write_status(&row, ui, run, text_width(buffer_bytes(&label)));
    pen_matched(&row,
                o->is_item && run == ui->runs.basis.baseline ? BASELINE
                : shown                                      ? PLAIN
                                                             : FAINT,
                buffer_bytes(&label), run_filter_regex(ui->runs.filter));
    buffer_free(&label);
}
