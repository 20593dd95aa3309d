#include "support/gutter_reader.h"

#include "base/text.h"

#define NOTHING UINT32_MAX

struct reader {
    uint32_t carried[GUTTER_MOST_LANES];
    uint32_t *far_end; /* for each row, the last that takes from it without a line */
    char *marks;       /* in the margin */
};

/* Into ASCII, once the strokes of each symbol are seen to meet its neighbours. */
static bool simplify(char *out, struct bytes text)
{
    static const struct {
        uint32_t symbol;
        char plain;
        const char *sides; /* on which it has a stroke; NULL for either */
    } symbols[] = {{U'●', 'o'},       {U'■', '#'},       {U'│', '|'},       {U'├', '+', "r"},   {U'┤', '+', "l"},
                   {U'┼', '+', "lr"}, {U'╰', '\'', "r"}, {U'╯', '\'', "l"}, {U'┴', '\'', "lr"}, {U'─', '-'},
                   {' ', ' '},        {U'→', '>'},       {U'←', '<'},       {U'↔', '='},        {U'┊', ':'}};
    for (size_t x = 0; text.len; x++) {
        const uint32_t symbol = text_next(&text);
        size_t i = 0;
        while (i < COUNT_OF(symbols) && symbols[i].symbol != symbol)
            i++;
        if (i == COUNT_OF(symbols))
            return false;
        const char *const sides = symbols[i].sides;
        if (sides && ((strchr(sides, 'l') != NULL) != (x && out[x - 1] == '-') ||
                      (strchr(sides, 'r') != NULL) != bytes_starts(text, "─")))
            return false;
        out[x] = symbols[i].plain;
    }
    return true;
}

static bool has(const uint32_t *places, size_t count, uint32_t place)
{
    for (size_t i = 0; i < count; i++)
        if (places[i] == place)
            return true;
    return false;
}

static const char *read_line(struct reader *r, const char *line, size_t lanes, const struct row_inputs *expected,
                             uint32_t row)
{
    const size_t dot = strcspn(line, "o#");
    uint32_t taken[GUTTER_MOST_LANES];
    size_t taken_count = 0;
    if (!line[dot] || strpbrk(line + dot + 1, "o#"))
        return "a row has no dot, or two";
    size_t left = dot;
    size_t right = dot;
    while (left && line[left - 1] == '-')
        left -= 2;
    while (line[right + 1] == '-')
        right += 2;
    if (!strchr("o#+'", line[left]) || !strchr("o#+'", line[right]))
        return "a horizontal line starts nowhere";
    for (size_t lane = 0, x = 0; lane < lanes; lane++, x += 2) {
        const bool is_carrying = r->carried[lane] != NOTHING;
        if (x != dot && is_carrying != (strchr("|+'", line[x]) != NULL))
            return "a lane breaks off, or starts nowhere";
        if ((x < left || x > right) && (strchr("+'-", line[x]) || line[x + 1] == '-'))
            return "a line does not reach the dot";
        if (is_carrying && line[x] != '|')
            taken[taken_count++] = r->carried[lane];
        r->carried[lane] = line[x] == 'o' ? row : strchr("|+", line[x]) ? r->carried[lane] : NOTHING;
    }
    for (size_t i = 0; i < taken_count; i++)
        if (!has(expected->inputs, expected->input_count, taken[i]))
            return "a line is no edge";
    bool takes_far = false;
    for (size_t i = 0; i < expected->input_count; i++) {
        if (has(taken, taken_count, expected->inputs[i]))
            continue;
        if (expected->inputs[i] + 1 == row)
            return "an edge to the next row has no line";
        takes_far = true;
        r->far_end[expected->inputs[i]] = row;
    }
    r->marks[row] = (char)(line[2 * lanes] ? line[2 * lanes] : ' ');
    return takes_far != (strchr("<=", r->marks[row]) != NULL) ? "the margin is wrong about what a row takes" : NULL;
}

static const char *read_margin(const struct reader *r, size_t count)
{
    uint32_t end = 0;
    for (size_t row = 0; row < count; row++) {
        if ((r->far_end[row] != 0) != (strchr(">=", r->marks[row]) != NULL))
            return "the margin is wrong about what a row sends";
        if (strchr(": ", r->marks[row]) && (r->marks[row] == ':') != (row < end))
            return "the dotted line is wrong";
        end = MAX(end, r->far_end[row]);
    }
    return NULL;
}

/* At its busiest: the outputs that pass a row, and the row itself. */
static size_t lanes_needed(const struct row_inputs *rows, size_t count)
{
    uint32_t *const last = xcalloc(count, sizeof *last);
    uint32_t *const ending = xcalloc(count, sizeof *ending);
    size_t needed = 0;
    for (uint32_t row = 0; row < count; row++)
        for (size_t i = 0; i < rows[row].input_count; i++)
            last[rows[row].inputs[i]] = row;
    for (size_t row = 0, passing = 0; row < count; row++) {
        passing -= ending[row];
        needed = MAX(needed, passing + 1);
        passing += last[row] > 0;
        ending[last[row]]++;
    }
    free(last);
    free(ending);
    return needed;
}

static const char *read_row(struct reader *r, const struct gutter *g, const struct row_inputs *expected, uint32_t row)
{
    struct buffer text = {0};
    struct buffer ascii = {0};
    char line[2 * GUTTER_MOST_LANES + 4] = {0};
    gutter_text(&text, g, row);
    text_escape(&ascii, buffer_bytes(&text));
    const char *const fault = ascii.len != (size_t)gutter_width(g)   ? "a row has the wrong width"
                              : !simplify(line, buffer_bytes(&text)) ? "strokes do not meet"
                              : strcmp(line, ascii.at) != 0          ? "ASCII says something else"
                                                            : read_line(r, line, (size_t)g->lanes, expected, row);
    buffer_free(&text);
    buffer_free(&ascii);
    return fault;
}

const char *gutter_fault(const struct row_inputs *rows, size_t count, int most_lanes)
{
    const bool was_ascii = text_is_ascii();
    struct gutter g = {0};
    struct reader r = {.far_end = xcalloc(count, sizeof *r.far_end), .marks = xcalloc(count, 1)};
    memset(r.carried, 0xFF, sizeof r.carried);
    text_set_ascii(true);
    gutter_build(&g, rows, count, most_lanes);
    const char *fault = g.lanes > most_lanes ? "too many lanes" : NULL;
    for (uint32_t row = 0; !fault && row < count; row++)
        fault = read_row(&r, &g, &rows[row], row);
    for (size_t lane = 0; !fault && lane < GUTTER_MOST_LANES; lane++)
        fault = r.carried[lane] != NOTHING ? "a lane runs off the end" : NULL;
    fault = fault ? fault : read_margin(&r, count);
    if (!fault && g.has_margin != (lanes_needed(rows, count) > (size_t)most_lanes))
        fault = "the margin is used while lanes are free";
    text_set_ascii(was_ascii);
    gutter_free(&g);
    free(r.far_end);
    free(r.marks);
    return fault;
}
