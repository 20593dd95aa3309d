#include "format/console/rewrite.h"

#include "base/hash.h"
#include "base/words.h"
#include "format/console/terminal_text.h"
#include "text/regex.h"

#include <ctype.h>
#include <stdio.h>

enum { MOST_CELLS = 64 };

struct cells {
    struct bytes at[MOST_CELLS];
    size_t count;
};

/* The length of the separator that the text starts with, or 0. */
static size_t separator_len(struct bytes text, bool at_spaces)
{
    if (bytes_starts(text, "│") || bytes_starts(text, "┃"))
        return strlen("│");
    const uint8_t c = text.data[0];
    return c == '\t' || c == '|' || c == ',' || bytes_starts(text, "  ") || bytes_starts(text, ": ") ||
           (at_spaces && c == ' ');
}

static void split(struct bytes text, bool at_spaces, struct cells *out)
{
    out->count = 0;
    for (size_t start = 0, at = 0; at <= text.len && out->count < MOST_CELLS;) {
        const size_t skip = at < text.len ? separator_len(bytes_from(text, at), at_spaces) : 1;
        const struct bytes cell = bytes_trim(bytes_at(text.data + start, skip ? at - start : 0));
        if (cell.len)
            out->at[out->count++] = cell;
        at += MAX(skip, 1);
        start = skip ? at : start;
    }
}

/* Takes off the bar that the text is the description of, and returns it. */
static struct bytes cut_bar(struct bytes *text)
{
    for (size_t at = 0; at < text->len; at++) {
        size_t end = at + 1;
        while (text->data[at] == ':' && end < text->len && (text->data[end] == ' ' || isdigit(text->data[end])))
            end++;
        if (end > at + 2 && end < text->len && text->data[end] == '%') {
            const struct bytes bar = bytes_from(*text, at + 1);
            text->len = at;
            return bar;
        }
    }
    return bytes_of("");
}

/* Without a logger's prefix. */
static struct bytes message_of(const struct buffer *plain)
{
    struct bytes text = buffer_bytes(plain);
    const uint8_t *const level = bytes_find(text, "INFO");
    const uint8_t *const bracket = bytes_starts(text, "[") ? memchr(text.data, ']', text.len) : NULL;
    const uint8_t *const end = level ? level + strlen("INFO") : bracket ? bracket : text.data;
    text = bytes_from(text, (size_t)(end - text.data));
    while (end != (const uint8_t *)plain->at && text.len && strchr("]:- ", text.data[0]))
        text = bytes_from(text, 1);
    return text;
}

static void put_pair(struct buffer *out, struct bytes group, struct bytes name, struct bytes value)
{
    /* Ultralytics has the columns Box(P, R, mAP50 and mAP50-95). */
    const bool opens = bytes_has(name, "(");
    const bool closes = bytes_has(name, ")");
    name.len -= !opens && bytes_ends(name, ")");
    buffer_putc(out, '\'');
    buffer_add(out, group);
    buffer_add(out, name);
    buffer_puts(out, opens && !closes ? ")': " : "': ");
    buffer_add(out, value);
    buffer_puts(out, ", ");
}

void rewrite_offer_header(struct header_memory *m, struct bytes printed)
{
    struct buffer plain = {0};
    terminal_render(printed, &plain);
    struct bytes text = message_of(&plain);
    cut_bar(&text);
    snprintf(m->offered, sizeof m->offered, "%.*s", text.len < sizeof m->offered ? (int)text.len : 0, text.data);
    m->follows_row = false;
    buffer_free(&plain);
}

static bool fits(const char *header, const struct cells *row, struct cells *names)
{
    split(bytes_of(header), false, names);
    if (names->count != row->count)
        split(bytes_of(header), true, names);
    return names->count == row->count;
}

static uint64_t form_of(const struct cells *row)
{
    uint64_t form = row->count;
    for (size_t i = 0; i < row->count; i++)
        form = hash_mix(form, isalpha(row->at[i].data[0]) ? 2 : bytes_has(row->at[i], "/"));
    return form;
}

/* A row that starts with a word is of one class or one model, unless the word says otherwise. */
static bool put_row(const struct cells *names, const struct cells *row, struct buffer *out)
{
    const bool has_label = isalpha(row->at[0].data[0]) && !word_is_in(row->at[0], "nan inf");
    const bool repeats_header = bytes_equal(row->at[0], names->at[0]);
    if (has_label && !repeats_header && !word_is_in(row->at[0], "all train val valid test"))
        return false;
    if (has_label && !repeats_header)
        buffer_printf(out, "%.*s | ", (int)row->at[0].len, row->at[0].data);
    for (size_t i = has_label; i < row->count; i++)
        put_pair(out, bytes_of(""), names->at[i], row->at[i]);
    return true;
}

bool rewrite_row(struct header_memory *m, struct bytes printed, struct buffer *out)
{
    if (!m->offered[0] && !m->header[0])
        return false;
    struct buffer plain = {0};
    struct cells row;
    struct cells names;
    terminal_render(printed, &plain);
    struct bytes text = message_of(&plain);
    const struct bytes bar = cut_bar(&text);
    split(text, true, &row);
    if (m->offered[0] && fits(m->offered, &row, &names)) {
        memcpy(m->header, m->offered, sizeof m->header);
        m->row_form = form_of(&row);
    }
    m->offered[0] = '\0';
    m->follows_row = row.count && (m->follows_row || form_of(&row) == m->row_form) && fits(m->header, &row, &names);
    const bool is_row = m->follows_row && put_row(&names, &row, out);
    buffer_add(out, is_row ? bar : bytes_of(""));
    buffer_free(&plain);
    return is_row;
}

/* Up to the next upright line. */
static struct bytes cut_cell(struct bytes *rest)
{
    const uint8_t *const edge = bytes_find(*rest, "│");
    if (!edge)
        return bytes_cut(rest, '|');
    const struct bytes cell = bytes_at(rest->data, (size_t)(edge - rest->data));
    *rest = bytes_from(*rest, cell.len + strlen("│"));
    return cell;
}

void rewrite_pair(struct pair_group *group, struct bytes printed, struct buffer *out)
{
    struct buffer plain = {0};
    terminal_render(printed, &plain);
    struct bytes rest = message_of(&plain);
    cut_cell(&rest);
    const struct bytes cell = cut_cell(&rest);
    const struct bytes name = bytes_trim(cell);
    const struct bytes value = bytes_trim(cut_cell(&rest));
    const bool is_indented = bytes_starts(cell, "  ");
    if (!is_indented)
        snprintf(group->name, sizeof group->name, "%.*s", bytes_ends(name, "/") ? (int)name.len : 0, name.data);
    if (name.len && value.len && out->len + plain.len < LIMIT_CONSOLE_LINE_BYTES / 2)
        put_pair(out, bytes_of(is_indented ? group->name : ""), name, value);
    buffer_free(&plain);
}

static struct regex *pattern;

void rewrite_set_pattern(const char *regex)
{
    if (!pattern && !regex)
        return;
    regex_free(pattern);
    pattern = regex ? regex_compile(bytes_of(regex), &(struct error){0}) : NULL;
}

bool rewrite_has_pattern(void)
{
    return pattern != NULL;
}

bool rewrite_by_pattern(struct bytes printed, struct buffer *out)
{
    struct buffer plain = {0};
    struct bytes groups[LIMIT_PATTERN_GROUPS + 1];
    terminal_render(printed, &plain);
    const bool matches = regex_capture(pattern, buffer_bytes(&plain), groups, COUNT_OF(groups));
    for (size_t i = 1; matches && i < COUNT_OF(groups); i++)
        if (groups[i].len && regex_group_name(pattern, i).len)
            put_pair(out, bytes_of(""), regex_group_name(pattern, i), groups[i]);
    buffer_free(&plain);
    return matches;
}
