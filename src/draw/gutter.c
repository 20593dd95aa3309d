#include "draw/gutter.h"

#define FREE UINT32_MAX

/* A lane's cell is a set of strokes. */
enum { UP = 1, DOWN = 2, LEFT = 4, RIGHT = 8, DOT = 16, CROSSED = 32 };
/* The margin's cell, which ends each row of cells. */
enum { SENDS = 1, TAKES = 2, PASSES = 4 };

/* How far a row's output goes. Each is the row itself if it goes nowhere. */
struct reach {
    uint32_t last;  /* the last row that takes it */
    uint32_t drawn; /* the last that takes it from a lane */
};

static int lane_of(const uint32_t *lanes, int count, uint32_t row)
{
    int lane = 0;
    while (lane < count && lanes[lane] != row)
        lane++;
    return lane;
}

/* The lane to free: the one that would be occupied longest, and of those the oldest. An edge to the very next row is
 * always kept. */
static int lane_to_give_up(const uint32_t *lanes, int count, const struct reach *reach, uint32_t row)
{
    int best = lanes[0] + 1 == row;
    for (int i = best + 1; i < count; i++) {
        const uint32_t last = reach[lanes[i]].last;
        const uint32_t best_last = reach[lanes[best]].last;
        if (lanes[i] + 1 != row && (last > best_last || (last == best_last && lanes[i] < lanes[best])))
            best = i;
    }
    return best;
}

/* Decides which edges get a lane. An output that loses its lane keeps the edges that it has drawn so far. */
static void find_reach(struct reach *reach, const struct row_inputs *rows, uint32_t count, int lane_count)
{
    uint32_t lanes[GUTTER_MOST_LANES];
    memset(lanes, 0xFF, sizeof lanes);
    for (uint32_t row = 0; row < count; row++) {
        reach[row] = (struct reach){row, row};
        for (size_t i = 0; i < rows[row].input_count; i++)
            reach[rows[row].inputs[i]].last = row;
    }
    for (uint32_t row = 0; row < count; row++) {
        bool has_room = false;
        for (int i = 0; i < lane_count; i++)
            has_room = has_room || lanes[i] == FREE || reach[lanes[i]].last == row;
        if (!has_room)
            lanes[lane_to_give_up(lanes, lane_count, reach, row)] = FREE;
        for (size_t i = 0; i < rows[row].input_count; i++) {
            const uint32_t input = rows[row].inputs[i];
            const int lane = lane_of(lanes, lane_count, input);
            if (lane == lane_count)
                continue;
            reach[input].drawn = row;
            lanes[lane] = reach[input].last == row ? FREE : input;
        }
        if (reach[row].last > row)
            lanes[lane_of(lanes, lane_count, FREE)] = row;
    }
}

struct sweep {
    const struct reach *reach;
    uint32_t lanes[GUTTER_MOST_LANES]; /* the row whose output each carries */
    int lane_count;
    uint32_t margin_end;
};

/* A row reuses the lane of an input that ends at it. A row with several inputs needs a horizontal line anyway, so it
 * takes the leftmost free lane. */
static int choose_lane(const struct sweep *s, unsigned joined)
{
    const bool is_join = joined & (joined - 1);
    for (int i = 0; !is_join && i < s->lane_count; i++)
        if ((joined >> i & 1) && s->lanes[i] == FREE)
            return i;
    return lane_of(s->lanes, s->lane_count, FREE);
}

static void draw_link(uint8_t *cells, int lane_count, unsigned joined, int own)
{
    int left = own;
    int right = own;
    for (int i = 0; i < lane_count; i++) {
        left = joined >> i & 1 ? MIN(left, i) : left;
        right = joined >> i & 1 ? MAX(right, i) : right;
    }
    for (int i = left; i <= right; i++) {
        const bool is_crossed = i != own && cells[i] && !(joined >> i & 1);
        cells[i] |= (uint8_t)((i > left ? LEFT : 0) | (i < right ? RIGHT : 0) | (is_crossed ? CROSSED : 0));
    }
}

/* Returns the row's lane. */
static int draw_row(struct sweep *s, uint8_t *cells, const struct row_inputs *r, uint32_t row)
{
    const struct reach own_reach = s->reach[row];
    uint8_t *const margin = &cells[s->lane_count];
    unsigned joined = 0;
    for (size_t i = 0; i < r->input_count; i++) {
        if (s->reach[r->inputs[i]].drawn < row)
            *margin |= TAKES;
        else
            joined |= 1U << lane_of(s->lanes, s->lane_count, r->inputs[i]);
    }
    for (int i = 0; i < s->lane_count; i++) {
        if (s->lanes[i] == FREE)
            continue;
        const bool ends = s->reach[s->lanes[i]].drawn == row;
        cells[i] = ends ? UP : UP | DOWN;
        s->lanes[i] = ends ? FREE : s->lanes[i];
    }
    const int own = choose_lane(s, joined);
    draw_link(cells, s->lane_count, joined, own);
    cells[own] |= own_reach.drawn > row ? DOT | DOWN : DOT;
    s->lanes[own] = own_reach.drawn > row ? row : FREE;
    if (own_reach.last > own_reach.drawn) {
        *margin |= SENDS;
        s->margin_end = MAX(s->margin_end, own_reach.last);
    }
    *margin |= row < s->margin_end ? PASSES : 0;
    return own;
}

void gutter_build(struct gutter *g, const struct row_inputs *rows, size_t count, int most_lanes)
{
    struct reach *const reach = xcalloc(count, sizeof *reach);
    struct sweep s = {reach, .lane_count = CLAMP(most_lanes, GUTTER_FEWEST_LANES, GUTTER_MOST_LANES)};
    memset(s.lanes, 0xFF, sizeof s.lanes);
    find_reach(reach, rows, (uint32_t)count, s.lane_count);
    gutter_free(g);
    g->stride = (size_t)s.lane_count + 1;
    g->cells = xcalloc(count, g->stride);
    for (uint32_t row = 0; row < count; row++) {
        const int lane = draw_row(&s, g->cells + row * g->stride, &rows[row], row);
        g->lanes = MAX(g->lanes, lane + 1);
    }
    g->has_margin = s.margin_end > 0;
    free(reach);
}

void gutter_free(struct gutter *g)
{
    free(g->cells);
    *g = (struct gutter){0};
}

int gutter_width(const struct gutter *g)
{
    return MAX(2 * (g->lanes + g->has_margin) - 1, 0);
}

const char *gutter_symbol(const struct gutter *g, size_t row, int column)
{
    static const char *const strokes[DOT] = {[0] = " ",
                                             [UP | DOWN] = "│",
                                             [LEFT | RIGHT] = "─",
                                             [UP | LEFT] = "╯",
                                             [UP | RIGHT] = "╰",
                                             [UP | LEFT | RIGHT] = "┴",
                                             [UP | DOWN | LEFT] = "┤",
                                             [UP | DOWN | RIGHT] = "├",
                                             [UP | DOWN | LEFT | RIGHT] = "┼"};
    static const char *const marks[] = {[SENDS] = "→", [TAKES] = "←", [SENDS | TAKES] = "↔"};
    const uint8_t *const cells = g->cells + row * g->stride;
    if (column / 2 >= g->lanes) {
        const uint8_t margin = cells[g->stride - 1];
        return margin & (SENDS | TAKES) ? marks[margin & (SENDS | TAKES)] : margin ? "┊" : " ";
    }
    const uint8_t cell = cells[column / 2];
    if (column % 2)
        return cell & RIGHT ? "─" : " ";
    if (cell & DOT)
        return cell & DOWN ? "●" : "■";
    return cell & CROSSED ? "│" : strokes[cell];
}

bool gutter_is_dot(const struct gutter *g, size_t row, int column)
{
    return column % 2 == 0 && column / 2 < g->lanes && (g->cells[row * g->stride + (size_t)column / 2] & DOT);
}

void gutter_text(struct buffer *out, const struct gutter *g, size_t row)
{
    for (int column = 0; column < gutter_width(g); column++)
        buffer_puts(out, gutter_symbol(g, row, column));
}
