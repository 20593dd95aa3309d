#include "ui/graph/layer_columns.h"

#include "base/human.h"
#include "ui/graph/node_rows.h"

#include <math.h>

enum {
    SHORTEST_NAME = 20,
    SHORTEST_KIND = 12,
    LONGEST_KIND = 32,
    LONGEST_SHAPE = 24,
    SHORTEST_BAR = 3,
    LONGEST_BAR = 12
};

struct cell_request {
    const struct layer_table *table;
    const struct layer_row *row;
    const struct layer *last; /* of the row's layers */
    int width;                /* 0 while measuring */
};

static struct style write_kind(struct buffer *out, const struct cell_request *c)
{
    if (c->row->block) {
        buffer_puts(out, human_plural(c->row->end - c->row->first, "layer").text);
        return FAINT;
    }
    layer_kind_text(out, c->last);
    return c->last->is_input                               ? WARNING
           : c->last->multiply_adds && c->last->parameters ? (struct style){.fg = COLOUR_ACCENT}
                                                           : PLAIN;
}

static struct style write_shape(struct buffer *out, const struct cell_request *c)
{
    shape_format(out, c->last->shape, "?");
    return c->last->shape.has_rank ? item_style((struct item){.tensor = &(struct output){0}}) : FAINT;
}

/* A block shows the range of its last layer, unless a NaN or an infinity begins in any of its layers. */
static struct style write_range(struct buffer *out, const struct cell_request *c)
{
    enum { DIGITS = 2 };
    static const char *const words[] = {[HAS_INFINITY] = "Inf", [HAS_NAN] = "NaN"};
    const struct layer_range *const ranges = c->table->ranges;
    if (!ranges)
        return PLAIN;
    for (uint32_t i = c->row->first; i < c->row->end; i++) {
        if (ranges[i].begins_here) {
            buffer_printf(out, "%s begins", words[ranges[i].finiteness]);
            return BAD;
        }
    }
    const struct layer_range *const r = &ranges[c->row->end - 1];
    if (r->finiteness != ALL_FINITE)
        buffer_puts(out, words[r->finiteness]);
    else if (!r->is_known)
        buffer_putc(out, '?');
    else if (r->least == r->most)
        buffer_puts(out, human_real(r->least, DIGITS).text);
    else
        buffer_printf(out, "%s to %s", human_real(r->least, DIGITS).text, human_real(r->most, DIGITS).text);
    return r->finiteness != ALL_FINITE ? WARNING : r->is_known ? PLAIN : FAINT;
}

static struct style write_cost(struct buffer *out, const struct cell_request *c, enum layer_measure measure)
{
    const struct layer_cost cost = c->row->costs[measure];
    if (cost.known)
        buffer_printf(out, "%s%s", cost.is_partial ? ">" : "",
                      human_count_among(cost.known, c->table->rows->totals[measure].known).text);
    else if (cost.is_partial && c->table->rows->totals[measure].known)
        buffer_putc(out, '?');
    return cost.known ? PLAIN : FAINT;
}

static struct style write_parameters(struct buffer *out, const struct cell_request *c)
{
    return write_cost(out, c, MEASURE_PARAMETERS);
}

static struct style write_multiply_adds(struct buffer *out, const struct cell_request *c)
{
    return write_cost(out, c, MEASURE_MULTIPLY_ADDS);
}

static struct style write_percentage(struct buffer *out, const struct cell_request *c)
{
    const uint64_t cost = c->row->costs[c->table->share_of].known;
    if (cost)
        buffer_puts(out, human_share(cost, c->table->rows->totals[c->table->share_of].known).text);
    return FAINT;
}

/* The costliest row fills the column, since in a deep model every share of the whole is too small to draw. */
static struct style write_bar(struct buffer *out, const struct cell_request *c)
{
    static const char *const parts[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    const uint64_t cost = c->row->costs[c->table->share_of].known;
    const double share = cost ? (double)cost / (double)c->table->rows->largest[c->table->share_of] : 0;
    const long eighths = c->width ? lround(share * 8 * c->width) : cost ? 8 * LONGEST_BAR : 0;
    buffer_repeat(out, "█", eighths / 8);
    buffer_puts(out, !text_is_ascii()         ? parts[eighths % 8]
                     : eighths % 8 >= 4       ? "="
                     : eighths && eighths < 8 ? "-"
                                              : "");
    return (struct style){.fg = COLOUR_ACCENT};
}

static const struct column {
    const char *heading;
    struct style (*write)(struct buffer *out, const struct cell_request *c);
    int rank;              /* unique, from 0; when room is short, the highest rank is dropped first */
    int shortest, longest; /* 0 for no limit but the text */
    bool on_right;
    enum layer_measure sorted_by; /* MEASURES for none */
} columns[] = {
    {"kind", write_kind, 0, SHORTEST_KIND, LONGEST_KIND, false, MEASURES},
    {"shape", write_shape, 2, 0, LONGEST_SHAPE, false, MEASURES},
    {"range", write_range, 1, 0, 0, false, MEASURES},
    {"params", write_parameters, 3, 0, 0, true, MEASURE_PARAMETERS},
    {"MACs", write_multiply_adds, 4, 0, 0, true, MEASURE_MULTIPLY_ADDS},
    {"share", write_percentage, 6, 0, 0, true, MEASURES},
    {"", write_bar, 5, SHORTEST_BAR, LONGEST_BAR, false, MEASURES},
};
enum { KIND_COLUMN, COLUMNS = COUNT_OF(columns) };
_Static_assert(COUNT_OF(columns) <= MOST_LAYER_COLUMNS, "room for the widths");

struct bytes layer_row_name(const struct layers *l, const struct layer_row *row)
{
    return row->block ? layer_block_name(l, row->block) : name_bytes(l->each.at[row->first].name);
}

static struct cell_request request_for(const struct layer_table *t, size_t index, int width)
{
    const struct layer_row *const row = &t->rows->each.at[index];
    return (struct cell_request){t, row, &t->rows->layers->each.at[row->end - 1], width};
}

static bool is_sorted_by(const struct layer_table *t, const struct column *c)
{
    return t->is_sorted && t->share_of == c->sorted_by;
}

void layer_table_measure(struct layer_table *t, size_t first, size_t end)
{
    enum { FOLD_MARK = 2, LONGEST_MEASURED = 400 };
    struct buffer text = {0};
    t->prefix = layers_shared_prefix(t->rows->layers);
    t->name_width = (int)strlen("name") + (t->prefix.len ? (int)MIN(strlen(" in ") + t->prefix.len, SHORTEST_NAME) : 0);
    memset(t->widths, 0, sizeof t->widths);
    for (size_t i = first; i < end; i++) {
        const struct cell_request request = request_for(t, i, 0);
        const struct bytes name = name_without(layer_row_name(t->rows->layers, request.row), t->prefix);
        const int width = text_width(bytes_at(name.data, MIN(name.len, LONGEST_MEASURED)));
        t->name_width = MAX(t->name_width, width + (request.row->block ? FOLD_MARK : 0));
        for (size_t c = 0; c < COLUMNS; c++) {
            buffer_truncate(&text, 0);
            columns[c].write(&text, &request);
            t->widths[c] = MAX(t->widths[c], text_width(bytes_at(buffer_text(&text), MIN(text.len, LONGEST_MEASURED))));
        }
    }
    for (size_t c = 0; c < COLUMNS; c++) {
        const int heading = (int)strlen(columns[c].heading) + is_sorted_by(t, &columns[c]);
        t->widths[c] =
            t->widths[c] ? MIN(MAX(t->widths[c], heading), columns[c].longest ? columns[c].longest : INT16_MAX) : 0;
    }
    buffer_free(&text);
}

struct layout {
    int gutter, name, gap, widths[COLUMNS];
};

static void grow(int *width, int wanted, int *room)
{
    const int more = CLAMP(wanted - *width, 0, MAX(*room, 0));
    *width += more;
    *room -= more;
}

/* Gives the column of a rank the least that it needs, if there is room. Returns whether it is shown. */
static bool admit(const struct layer_table *t, struct layout *l, int rank, int *room)
{
    size_t c = 0;
    while (columns[c].rank != rank)
        c++;
    const int least = columns[c].shortest ? MIN(columns[c].shortest, t->widths[c]) : t->widths[c];
    if (!least || least + l->gap > *room)
        return false;
    l->widths[c] = least;
    *room -= least + l->gap;
    return true;
}

/* The lowest-priority column is added only once the name and the kind fit in full, and the gaps are widened. */
static struct layout lay_out(const struct layer_table *t, int room)
{
    const int gutter = gutter_width(t->gutter);
    struct layout l = {gutter ? gutter + 1 : 0, MIN(t->name_width, SHORTEST_NAME), 1};
    int *const kind = &l.widths[KIND_COLUMN];
    int shown = 0;
    room -= l.gutter + l.name;
    for (int rank = 0; rank < COLUMNS - 1; rank++)
        shown += admit(t, &l, rank, &room);
    grow(kind, *kind ? MIN(t->widths[KIND_COLUMN], *kind + room / 2) : 0, &room);
    grow(&l.name, t->name_width, &room);
    grow(kind, *kind ? t->widths[KIND_COLUMN] : 0, &room);
    if (room >= shown + SHORTEST_BAR) {
        l.gap++;
        room -= shown + SHORTEST_BAR;
        admit(t, &l, COLUMNS - 1, &room);
        room += SHORTEST_BAR;
    }
    for (size_t c = 0; c < COLUMNS; c++)
        grow(&l.widths[c], l.widths[c] ? t->widths[c] : 0, &room);
    return l;
}

static void draw_cell(struct area *row, const struct layout *l, size_t c, struct style style, const struct buffer *text)
{
    area_take_left(row, l->gap);
    struct area cell = area_take_left(row, l->widths[c]);
    if (columns[c].on_right)
        pen_right(&cell, 0, style, buffer_text(text));
    else if (c == KIND_COLUMN) /* its start says the most */
        pen_text(&cell, style, buffer_bytes(text));
    else if (text->len)
        pen_name(&cell, style, buffer_bytes(text), NULL);
}

void layer_table_draw_headings(const struct layer_table *t, struct area row)
{
    const struct layout l = lay_out(t, row.width);
    struct buffer text = {0};
    area_take_left(&row, l.gutter);
    struct area name = area_take_left(&row, l.name);
    pen_puts(&name, FAINT, t->prefix.len ? "name in " : "name");
    if (t->prefix.len)
        pen_name(&name, PLAIN, t->prefix, NULL);
    for (size_t c = 0; c < COLUMNS; c++) {
        const bool is_sorted = is_sorted_by(t, &columns[c]);
        buffer_truncate(&text, 0);
        buffer_printf(&text, "%s%s", columns[c].heading, is_sorted ? "↓" : "");
        if (l.widths[c])
            draw_cell(&row, &l, c, is_sorted ? ACCENT : FAINT, &text);
    }
    buffer_free(&text);
}

/* The part that names the block around it is faint, so that blocks show without rows of their own. It is
 * also the first to be cut short. */
static void draw_name(const struct layer_table *t, const struct layer_row *row, struct area a)
{
    enum { SHORTEST_PREFIX = 6 };
    const struct bytes whole = layer_row_name(t->rows->layers, row);
    const struct bytes name = name_without(whole, t->prefix);
    const size_t dropped = whole.len - name.len;
    const size_t faint = t->is_sorted ? 0 : row->name_at - MIN(row->name_at, dropped);
    const int mark = row->block ? 2 : 0;
    const int spare = a.width - mark - text_width(bytes_from(name, MIN(faint, name.len)));
    if (faint && faint < name.len && (spare >= SHORTEST_PREFIX || text_width(name) + mark <= a.width)) {
        struct area part = area_take_left(&a, MIN(text_width(bytes_at(name.data, faint)), spare));
        pen_text(&part, FAINT, bytes_at(name.data, faint));
        pen_text(&a, row->block ? STRONG : PLAIN, bytes_from(name, faint));
    } else {
        struct area part = area_take_left(&a, MIN(a.width - mark, name.len ? text_width(name) : a.width));
        pen_name(&part, row->block ? STRONG : PLAIN, name, NULL);
    }
    if (row->block)
        pen_puts(&a, ACCENT, " ▸");
}

void layer_table_draw_row(const struct layer_table *t, size_t index, struct area row)
{
    const struct layout l = lay_out(t, row.width);
    struct buffer text = {0};
    struct area gutter = area_take_left(&row, l.gutter);
    for (int x = 0; x < gutter_width(t->gutter); x++)
        pen_puts(&gutter, gutter_is_dot(t->gutter, index, x) ? ACCENT : PLAIN, gutter_symbol(t->gutter, index, x));
    draw_name(t, &t->rows->each.at[index], area_take_left(&row, l.name));
    for (size_t c = 0; c < COLUMNS; c++) {
        if (!l.widths[c])
            continue;
        const struct cell_request request = request_for(t, index, l.widths[c]);
        buffer_truncate(&text, 0);
        draw_cell(&row, &l, c, columns[c].write(&text, &request), &text);
    }
    buffer_free(&text);
}
