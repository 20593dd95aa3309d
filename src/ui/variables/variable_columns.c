#include "ui/variables/variable_columns.h"

#include "base/human.h"

#include <math.h>
#include <stdio.h>

enum { GAP = 2, DIGITS = 3, LEAST_PATH_WIDTH = 24, MOST_SHAPE_WIDTH = 22, MOST_NAME_WIDTH = 40 };

static const char *const headings[] = {"key",  "variable", "dtype", "shape", "params",
                                       "size", "min",      "max",   "norm",  "moved"};

static bool is_sortable(enum variable_column column)
{
    return column >= VARIABLE_PARAMETERS;
}

const char *variable_mark(const struct weight_figures *f)
{
    return f->has_nan ? "NaN" : f->nonfinite ? "Inf" : f->failed ? "unreadable" : "";
}

struct label variable_movement(const struct weight_figures *f)
{
    static const char *const words[] = {[MOVEMENT_UNKNOWN] = "",
                                        [MOVEMENT_MEASURED] = "0",
                                        [MOVEMENT_NEW] = "new",
                                        [MOVEMENT_RESHAPED] = "reshaped",
                                        [MOVEMENT_UNREADABLE] = "?"};
    const double moved = figures_moved(f);
    if (isfinite(moved) && moved > 0)
        return label_printf("%.*s%%", NUMBER_TEXT_MAX, human_real(100 * moved, moved < 0.01 ? 2 : DIGITS).text);
    return label_printf("%s", isinf(moved) ? "from 0" : words[f->movement]);
}

static double figure_of(enum variable_column column, const struct weight_figures *f)
{
    if (column == VARIABLE_PARAMETERS || column == VARIABLE_BYTES)
        return (double)(column == VARIABLE_BYTES ? f->bytes : f->parameters);
    if (column == VARIABLE_MOVED || !f->has_range)
        return figures_moved(f);
    return column == VARIABLE_MIN ? f->min : column == VARIABLE_MAX ? f->max : f->norm;
}

static void write_cell(struct buffer *out, enum variable_column column, const struct variable_row *row)
{
    const struct weights_entry *const e = row->entry;
    const struct weight_figures *const f = &row->figures;
    buffer_truncate(out, 0);
    if (column == VARIABLE_NAME && e && !bytes_equal(e->name, e->path))
        buffer_add(out, e->name);
    else if (column == VARIABLE_DTYPE && e)
        buffer_puts(out, e->dtype ? dtype_name(e->dtype) : "?");
    else if (column == VARIABLE_SHAPE && e)
        shape_format(out, e->shape, "?");
    else if (column == VARIABLE_PARAMETERS && f->parameters)
        buffer_puts(out, human_count((int64_t)MIN(f->parameters, INT64_MAX)).text);
    else if (column == VARIABLE_BYTES)
        buffer_puts(out, human_bytes(f->bytes).text);
    else if (column >= VARIABLE_MIN && f->measured < f->tensors)
        buffer_puts(out, column == VARIABLE_MOVED ? "" : "…");
    else if (column == VARIABLE_MOVED)
        buffer_puts(out, variable_movement(f).text);
    else if (column >= VARIABLE_MIN && f->has_range)
        buffer_puts(out, human_real(figure_of(column, f), DIGITS).text);
}

void variable_columns_admit(struct variable_columns *c, const struct variable_row *row, int path_width)
{
    struct buffer cell = {0};
    const int mark = (int)strlen(variable_mark(&row->figures));
    c->needed[VARIABLE_PATH] = MAX(c->needed[VARIABLE_PATH], path_width + (mark ? mark + 1 : 0));
    for (enum variable_column i = VARIABLE_NAME; i < VARIABLE_COLUMNS; i++) {
        write_cell(&cell, i, row);
        const int most = i == VARIABLE_NAME ? MOST_NAME_WIDTH : MOST_SHAPE_WIDTH;
        c->needed[i] = MAX(c->needed[i], MIN(text_width(buffer_bytes(&cell)), most));
    }
    buffer_free(&cell);
}

/* A long path is cut to make room for the figures, but not for a column that the value's pane repeats. */
static void fit(struct variable_columns *c, int room)
{
    const int least_for_others = c->sort == VARIABLE_PATH ? LEAST_PATH_WIDTH : 2 * LEAST_PATH_WIDTH;
    const enum variable_column by_worth[] = {c->sort,        VARIABLE_MOVED, VARIABLE_NORM,  VARIABLE_PARAMETERS,
                                             VARIABLE_MAX,   VARIABLE_MIN,   VARIABLE_SHAPE, VARIABLE_BYTES,
                                             VARIABLE_DTYPE, VARIABLE_NAME};
    memset(c->width, 0, sizeof c->width);
    for (size_t n = 0; n < COUNT_OF(by_worth); n++) {
        const enum variable_column i = by_worth[n];
        const int width = GAP + MAX(c->needed[i], (int)strlen(headings[i]) + (i == c->sort));
        const bool is_figure = i == c->sort || i == VARIABLE_PARAMETERS || i >= VARIABLE_MIN;
        const int least = is_figure ? LEAST_PATH_WIDTH : i <= VARIABLE_DTYPE ? 2 * LEAST_PATH_WIDTH : least_for_others;
        const int path = MIN(c->needed[VARIABLE_PATH], least);
        if (i != VARIABLE_PATH && !c->width[i] && (c->needed[i] || i == c->sort) && room - width >= path) {
            c->width[i] = width;
            room -= width;
        }
    }
    c->width[VARIABLE_PATH] = MIN(room, MAX(c->needed[VARIABLE_PATH], (int)strlen(headings[VARIABLE_PATH])));
}

static bool is_descending(const struct variable_columns *c)
{
    return (c->sort != VARIABLE_MIN) != c->reversed;
}

static void put_cell(struct area *row, const struct variable_columns *c, enum variable_column column,
                     struct style style, const struct buffer *text, struct regex *search)
{
    struct area cell = area_take_left(row, c->width[column]);
    const int spare = cell.width - text_width(buffer_bytes(text));
    area_take_left(&cell, is_sortable(column) ? MAX(spare, 0) : column == VARIABLE_PATH ? 0 : GAP);
    if (text->len)
        pen_matched(&cell, style, buffer_bytes(text), column == VARIABLE_NAME ? search : NULL);
}

void variable_columns_head(struct variable_columns *c, struct area row)
{
    struct buffer text = {0};
    fit(c, row.width);
    for (enum variable_column i = VARIABLE_PATH; i < VARIABLE_COLUMNS; i++) {
        const bool is_sorted = i == c->sort && is_sortable(i);
        c->x[i] = row.x;
        buffer_truncate(&text, 0);
        buffer_printf(&text, "%s%s", headings[i], !is_sorted ? "" : is_descending(c) ? "↓" : "↑");
        put_cell(&row, c, i, is_sorted ? ACCENT : FAINT, &text, NULL);
    }
    buffer_free(&text);
}

struct area variable_columns_draw(const struct variable_columns *c, struct area area, const struct variable_row *row,
                                  struct regex *search)
{
    struct buffer text = {0};
    struct area path = area_take_left(&area, c->width[VARIABLE_PATH]);
    const char *const mark = variable_mark(&row->figures);
    if (mark[0])
        pen_right(&path, (int)strlen(mark) + 1, BAD, mark);
    for (enum variable_column i = VARIABLE_NAME; i < VARIABLE_COLUMNS; i++) {
        const bool is_faint =
            i == VARIABLE_NAME || i == VARIABLE_BYTES || (i == VARIABLE_MOVED && !(figures_moved(&row->figures) > 0));
        write_cell(&text, i, row);
        put_cell(&area, c, i, is_faint ? FAINT : is_sortable(i) ? PLAIN : GOOD, &text, search);
    }
    buffer_free(&text);
    return path;
}

void variable_columns_sort_next(struct variable_columns *c)
{
    const enum variable_column first = c->needed[VARIABLE_MOVED] ? VARIABLE_MOVED : VARIABLE_NORM;
    c->sort = c->sort == VARIABLE_PATH ? first : c->sort == VARIABLE_PARAMETERS ? VARIABLE_PATH : c->sort - 1;
    c->reversed = false;
}

void variable_columns_sort_at(struct variable_columns *c, int x)
{
    for (enum variable_column i = VARIABLE_PATH; i < VARIABLE_COLUMNS; i++) {
        if (x < c->x[i] || x >= c->x[i] + c->width[i])
            continue;
        c->reversed = i == c->sort && !c->reversed;
        c->sort = is_sortable(i) ? i : VARIABLE_PATH;
    }
}

double variable_sort_key(const struct variable_columns *c, const struct weight_figures *f)
{
    return is_descending(c) ? -figure_of(c->sort, f) : figure_of(c->sort, f);
}
