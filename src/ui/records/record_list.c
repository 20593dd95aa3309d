/* The pane with a row for each record and a column for each feature. */
#include "base/human.h"
#include "ui/records/records_state.h"

enum { GAP = 2, NARROWEST_COLUMN = 14 };

struct record_list {
    struct records_pane base;
    struct pane_ops ops; /* with the hints that apply now */
    struct hint hints[9];
};

static struct records_state *state_of(struct pane *p)
{
    return ((struct records_pane *)p)->state;
}

static void write_title(const struct records_state *state, struct area title)
{
    const struct dataset_facts *const facts = &state->facts;
    pen_puts(&title, STRONG, " Records ");
    if (!facts->generation)
        return;
    pen_printf(&title, PLAIN, "%s%s ", human_grouped(facts->records).text, facts->finished ? "" : "+");
    if (!facts->finished)
        pen_printf(&title, WARNING, "indexing %.0f%% ", 100 * facts->progress);
    pen_printf(&title, FAINT, "%s %s%s ", facts->finished ? "in" : "of", human_bytes(facts->file_bytes).text,
               facts->compressed ? " compressed" : "");
    if (facts->faulty)
        pen_printf(&title, BAD, "· %s faulty for the model ", human_grouped(facts->faulty).text);
    else if (state->rules.each.len && facts->finished && facts->records)
        pen_puts(&title, PLAIN, "· all fit the model ");
    if (state->files.len < 2)
        return;
    pen_printf(&title, PLAIN, "· file %zu of %zu ", state->current + 1, state->files.len);
    struct area place = area_take_left(&title, MIN(text_width(name_bytes(state->path)), title.width - 1));
    pen_name(&place, STRONG, name_bytes(state->path), NULL);
    pen_puts(&title, PLAIN, " ");
}

static void write_damage(struct area *inside, const struct dataset_damage *d, uint64_t more)
{
    struct area row = area_take_bottom(inside, 1);
    pen_printf(&row, WARNING, " ! offset %s: %s; %s skipped", human_exact(number_u64(d->place.offset)).text, d->cause,
               human_plural(d->place.len, "byte").text);
    if (more)
        pen_printf(&row, WARNING, ", and %s more", human_grouped(more).text);
}

/* Writes from the bottom up. Damage in the middle of the file gets at most a third of the rows. */
static void write_problems(const struct dataset_facts *facts, struct area *inside)
{
    const size_t listed = MIN(facts->damaged_places, (size_t)CLAMP(inside->height / 3, 1, DAMAGE_LISTED));
    if (facts->error.text[0]) {
        struct area row = area_take_bottom(inside, 1);
        pen_printf(&row, BAD, " ! %s", facts->error.text);
    }
    if (facts->tail.cause)
        write_damage(inside, &facts->tail, 0);
    for (size_t i = listed; i-- > 0;)
        write_damage(inside, &facts->damage[i], i + 1 == listed ? facts->damaged_places - listed : 0);
}

/* Narrows the widest columns, down to NARROWEST_COLUMN. What still does not fit is reached by scrolling. */
static void fit_columns(const struct record_grid *grid, int room, int widths[GRID_COLUMNS])
{
    const size_t count = grid->range.column_count;
    int most = room;
    for (size_t i = 0; i < count; i++) {
        const int name_width = text_width(name_bytes(grid->range.columns[i].name));
        widths[i] = MAX(grid->widths[i], name_width);
    }
    for (; most > NARROWEST_COLUMN; most--) {
        int total = -GAP;
        for (size_t i = 0; i < count; i++)
            total += MIN(widths[i], most) + GAP;
        if (total <= room)
            break;
    }
    for (size_t i = 0; i < count; i++)
        widths[i] = MIN(widths[i], most);
}

static struct area take_cell(struct area *row, int width)
{
    const struct area cell = area_take_left(row, width);
    area_take_left(row, GAP);
    return cell;
}

static void write_head(const struct records_state *state, struct area row, int number_width, const int *widths)
{
    const struct grid_range *const range = &state->grid.range;
    struct area last = area_take_right(&row, 1);
    pen_puts(&row, ACCENT, state->first_column ? "←" : " ");
    struct area number = take_cell(&row, number_width);
    pen_right(&number, 0, FAINT, "record");
    for (size_t i = 0; state->has_grid && i < range->column_count; i++) {
        if (widths[i] > row.width)
            pen_puts(&last, ACCENT, last.width ? "→" : "");
        struct area cell = take_cell(&row, widths[i]);
        pen_matched(&cell, STRONG, name_bytes(range->columns[i].name), state->filter.regex);
    }
}

static void write_row(const struct records_state *state, size_t index, int number_width, const int *widths)
{
    const struct grid_range *const range = &state->grid.range;
    struct area row = list_row(&state->records, index);
    struct area number = area_take_left(&row, number_width);
    const size_t next = records_state_faulty_from(state, index);
    const bool is_faulty = next < state->faulty.len && state->faulty.at[next] == index;
    pen_right(&number, 0, is_faulty ? BAD : FAINT, human_grouped(index).text);
    struct area mark = area_take_left(&row, GAP);
    pen_puts(&mark, BAD, is_faulty ? "!" : "");
    if (!state->has_grid || index < range->first || index >= range->first + range->count)
        return;
    const struct grid_row *const cells = &state->grid.rows[index - range->first];
    pen_text(&row, WARNING, cells->instead);
    for (size_t i = 0; !cells->instead.len && i < range->column_count && row.width; i++) {
        struct area cell = take_cell(&row, widths[i]);
        pen_text(&cell, cells->cells[i].len ? PLAIN : FAINT, cells->cells[i].len ? cells->cells[i] : bytes_of("-"));
    }
}

static void write_table(struct records_state *state, struct area inside, bool focused)
{
    const struct area head = area_take_top(&inside, inside.height > 1);
    const int number_width = (int)MAX(strlen(human_grouped(state->records.count).text), strlen("record"));
    int widths[GRID_COLUMNS] = {0};
    list_place(&state->records, inside);
    fit_columns(&state->grid, inside.width - number_width - 2 * GAP, widths);
    write_head(state, head, number_width, widths);
    for (size_t i = state->records.top; i < list_end(&state->records); i++)
        write_row(state, i, number_width, widths);
    list_highlight(&state->records, focused);
}

static void draw(struct pane *p)
{
    struct records_state *const state = state_of(p);
    struct area title;
    struct area inside = draw_box(p->area, p->focused, &title);
    write_title(state, title);
    if (state->path && ui_draw_elsewhere(inside, state->files.at[state->current].host, state->path))
        return;
    write_problems(&state->facts, &inside);
    if (!state->path)
        ui_draw_absence(p->ui, inside, "records");
    else if (state->records.count)
        write_table(state, inside, p->focused);
    else
        draw_message(inside, FAINT, state->facts.finished ? "No records in %s" : "Reading %s…", state->path->text);
    records_state_fetch(state);
}

static bool act(struct pane *p, enum action action)
{
    struct records_state *const state = state_of(p);
    if (!p->focused)
        return false;
    if (action == ACT_LAST)
        records_state_seek(state, UINT64_MAX);
    else if (list_act(&state->records, action))
        state->has_goal = false;
    else if (action == ACT_LEFT || action == ACT_PAN_LEFT)
        state->first_column -= state->first_column > 0;
    else if (action == ACT_RIGHT || action == ACT_PAN_RIGHT)
        state->first_column += state->first_column + 1 < state->listed.len;
    else
        return false;
    return true;
}

static void point(struct pane *p, struct pointer pointer)
{
    struct records_state *const state = state_of(p);
    if (list_point(&state->records, pointer) != TOUCH_NONE)
        state->has_goal = false;
}

static void sync(struct pane *p)
{
    static const struct hint always[] = {{ACT_GO_TO, "go to"},
                                         {ACT_SEARCH, "features"},
                                         {ACT_LEFT, "columns", ACT_RIGHT},
                                         {ACT_ENTER, "open"},
                                         {ACT_NEXT_PANE, "pane"},
                                         {ACT_FULL, "full"},
                                         {ACT_NONE}};
    struct record_list *const list = (struct record_list *)p;
    struct hint *next = list->hints;
    records_state_sync(state_of(p));
    if (state_of(p)->faulty.len)
        *next++ = (struct hint){ACT_NEXT_MATCH, "next faulty"};
    if (state_of(p)->files.len > 1)
        *next++ = (struct hint){ACT_PREVIOUS_RUN, "file", ACT_NEXT_RUN};
    memcpy(next, always, sizeof always);
    list->ops = (struct pane_ops){sync, draw, act, point, list->hints};
    p->ops = &list->ops;
}

struct pane *record_list_create(struct records_state *state)
{
    static const struct hint none[] = {{ACT_NONE}};
    static const struct pane_ops ops = {sync, draw, act, point, none};
    return records_pane_create(sizeof(struct record_list), &ops, state);
}
