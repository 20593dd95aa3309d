#include "format/csv/cells.h"

#include "base/alloc.h"
#include "base/decimal.h"
#include "base/limits.h"
#include "base/words.h"

#include <csv.h>
#include <ctype.h>
#include <strings.h>

static void take_cell(void *text, size_t len, void *context)
{
    struct cells *const cells = context;
    if (cells->each.len <= LIMIT_TABLE_FIELDS)
        VEC_PUSH(&cells->each, bytes_trim(arena_copy(&cells->unquoted, bytes_at(text, len))));
}

static int is_space(unsigned char c)
{
    return c == ' ';
}

static bool split_quoted(struct cells *cells, struct bytes line, uint8_t separator)
{
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, separator);
    csv_set_space_func(&parser, is_space);
    csv_set_blk_size(&parser, line.len + 1);
    arena_reset(&cells->unquoted);
    if (csv_parse(&parser, line.data, line.len, take_cell, NULL, cells) != line.len)
        out_of_memory(); /* since it is not strict, nothing else can fail */
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    const bool is_closed = csv_fini(&parser, take_cell, NULL, cells) == 0;
    csv_free(&parser);
    return is_closed;
}

bool cells_split(struct cells *cells, struct bytes line, uint8_t separator)
{
    cells->each.len = 0;
    /* Logs seldom have quotes, and without them there is nothing to parse. */
    if (line.len && memchr(line.data, '"', line.len))
        return split_quoted(cells, line, separator);
    for (const uint8_t *end = line.data; end && cells->each.len <= LIMIT_TABLE_FIELDS;) {
        end = line.len ? memchr(line.data, separator, line.len) : NULL;
        const size_t len = end ? (size_t)(end - line.data) : line.len;
        VEC_PUSH(&cells->each, bytes_trim(bytes_at(line.data, len)));
        line = bytes_from(line, MIN(len + 1, line.len));
    }
    return true;
}

void cells_free(struct cells *cells)
{
    VEC_FREE(&cells->each);
    arena_free(&cells->unquoted);
}

enum { LONGEST_DRESSED = 64, GROUP = 3 };

struct bytes cell_unwrap(struct bytes cell)
{
    struct bytes inside = cell;
    const struct bytes call = bytes_cut(&inside, '(');
    if (inside.len && (bytes_starts(call, "np.") || bytes_starts(call, "numpy.") ||
                       word_is_in(call, "tensor tf.tensor array devicearray"))) {
        inside.len -= bytes_ends(inside, ")");
        cell = bytes_trim(bytes_cut(&inside, ','));
    }
    while (bytes_starts(cell, "[") && bytes_ends(cell, "]") && !memchr(cell.data, ',', cell.len) &&
           !memchr(cell.data, ' ', cell.len))
        cell = bytes_at(cell.data + 1, cell.len - 2);
    return cell;
}

static int bracket_balance(struct bytes cell)
{
    int open = 0;
    for (size_t i = 0; i < cell.len; i++)
        open += (cell.data[i] == '(' || cell.data[i] == '[') - (cell.data[i] == ')' || cell.data[i] == ']');
    return open;
}

void cells_join_brackets(struct cells *cells)
{
    size_t kept = 0;
    int open = 0;
    VEC_EACH (i, &cells->each) {
        if (open <= 0)
            cells->each.at[kept++] = cells->each.at[i];
        open = MAX(open, 0) + bracket_balance(cells->each.at[i]);
    }
    cells->each.len = kept;
}

/* Copies a number in plain form: unwraps tensor(...), turns a Unicode minus into '-', and turns each space or
 * apostrophe between thousands into an underscore. */
static bool undress(struct bytes cell, char out[LONGEST_DRESSED])
{
    static const struct {
        const char *text;
        char plain;
    } spellings[] = {{"\xE2\x88\x92", '-'}, {"\xC2\xA0", '_'}, {"\xE2\x80\xAF", '_'},
                     {"\xE2\x80\x99", '_'}, {" ", '_'},        {"'", '_'}};
    cell = cell_unwrap(cell);
    size_t len = 0;
    for (size_t taken = 1; cell.len && len < LONGEST_DRESSED - 1; cell = bytes_from(cell, taken), taken = 1) {
        out[len++] = (char)cell.data[0];
        for (size_t i = 0; i < COUNT_OF(spellings) && !isdigit(cell.data[0]); i++) {
            if (!bytes_starts(cell, spellings[i].text))
                continue;
            out[len - 1] = spellings[i].plain;
            taken = strlen(spellings[i].text);
        }
    }
    out[len] = '\0';
    return !cell.len;
}

/* Reads it as if `mark` were the decimal mark, and any other separator stood between thousands. */
static bool read_with(const char *text, char mark, double *out)
{
    char plain[LONGEST_DRESSED + sizeof "e-2"];
    size_t len = 0;
    size_t digits = 0; /* since the last separator */
    bool is_grouped = false;
    for (; *text && *text != mark && *text != '%' && tolower((uint8_t)*text) != 'e'; text++) {
        const bool separates = strchr(".,_", *text);
        if (separates && (is_grouped ? digits != GROUP : !digits || digits > GROUP || plain[len - digits] == '0'))
            return false;
        digits = separates ? 0 : digits + (isdigit((uint8_t)*text) != 0);
        is_grouped = is_grouped || separates;
        plain[len] = *text;
        len += !separates;
    }
    for (; *text && strcmp(text, "%") != 0; text++)
        plain[len++] = (char)(*text == mark ? '.' : *text == '.' ? '?' : *text);
    memcpy(plain + len, "e-2", sizeof "e-2");
    return (!is_grouped || digits == GROUP) && decimal_parse(bytes_at(plain, *text ? len + strlen("e-2") : len), out);
}

enum decimal_mark cell_mark(struct bytes cell)
{
    char text[LONGEST_DRESSED];
    double ignored;
    const bool fits = undress(cell, text);
    const bool by_point = fits && read_with(text, '.', &ignored);
    const bool by_comma = fits && read_with(text, ',', &ignored);
    return by_point == by_comma ? MARK_UNKNOWN : by_point ? MARK_POINT : MARK_COMMA;
}

enum cell_kind cell_read(struct bytes cell, enum decimal_mark mark, double *out)
{
    static const char *const absent[] = {"NA", "N/A", "#N/A", "<NA>", "null", "None", "-"};
    if (!cell.len)
        return CELL_EMPTY;
    if (mark != MARK_COMMA && decimal_parse(cell, out))
        return CELL_NUMBER;
    char text[LONGEST_DRESSED];
    double by_comma;
    if (!undress(cell, text))
        return CELL_TEXT;
    for (size_t i = 0; i < COUNT_OF(absent); i++)
        if (strcasecmp(text, absent[i]) == 0)
            return CELL_EMPTY;
    const bool has_point = read_with(text, '.', out);
    const bool has_comma = read_with(text, ',', &by_comma);
    if (has_point && has_comma && mark == MARK_UNKNOWN && strchr(text, ','))
        return CELL_AMBIGUOUS;
    *out = has_comma && (!has_point || mark == MARK_COMMA) ? by_comma : *out;
    return has_point || has_comma ? CELL_NUMBER : CELL_TEXT;
}
