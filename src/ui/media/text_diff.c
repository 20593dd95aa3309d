#include "ui/media/text_diff.h"

#include "base/human.h"
#include "text/diff.h"
#include "ui/media/text_layout.h"

#include <ctype.h>

enum { CONTEXT = 3, SIGN_WIDTH = 2 };

static bool within_word(struct bytes text, size_t at)
{
    return at < text.len && (text.data[at] >= 0x80 || isalnum(text.data[at]) || text.data[at] == '.');
}

/* The words between the common prefix and the common suffix of two lines; empty if they have neither. */
static struct span changed_part(struct bytes line, struct bytes other)
{
    const size_t shorter = MIN(line.len, other.len);
    size_t head = 0;
    size_t tail = 0;
    while (head < shorter && line.data[head] == other.data[head])
        head++;
    while (head && within_word(line, head - 1))
        head--;
    while (head + tail < shorter && line.data[line.len - 1 - tail] == other.data[other.len - 1 - tail])
        tail++;
    while (tail && within_word(line, line.len - tail))
        tail--;
    return head || tail ? (struct span){head, line.len - tail} : (struct span){0, 0};
}

static void write_line(struct doc *doc, struct diff_line line, struct span changed)
{
    static const char *const signs[] = {[CHANGE_NONE] = " ", [CHANGE_REMOVED] = "-", [CHANGE_ADDED] = "+"};
    static const uint8_t colours[] = {[CHANGE_REMOVED] = COLOUR_BAD, [CHANGE_ADDED] = COLOUR_GOOD};
    const struct style style = {.fg = colours[line.change]};
    if (text_layout_is_full(doc))
        return;
    doc_line(doc, 0);
    doc_puts(doc, style, signs[line.change]);
    doc_tab(doc, SIGN_WIDTH);
    text_layout_words(doc, style, bytes_at(line.text.data, changed.start));
    text_layout_words(doc, (struct style){style.fg, 0, BOLD | UNDERLINE},
                      bytes_at(line.text.data + changed.start, changed.end - changed.start));
    text_layout_words(doc, style, bytes_from(line.text, changed.end));
}

static size_t run_length(const diff_lines *lines, size_t from, enum change change)
{
    size_t end = from;
    while (end < lines->len && lines->at[end].change == change)
        end++;
    return end - from;
}

static void write_unchanged(struct doc *doc, const struct diff_line *lines, size_t count, size_t head, size_t tail)
{
    const size_t folded = count > head + tail + 1 ? count - head - tail : 0;
    for (size_t i = 0; i < count; i++) {
        if (i < head || i >= head + folded) {
            write_line(doc, lines[i], (struct span){0, 0});
        } else if (i == head) {
            doc_line(doc, SIGN_WIDTH);
            doc_printf(doc, FAINT, "… %s the same", human_plural(folded, "line").text);
        }
    }
}

/* Where as many lines were added as removed, each is compared with its counterpart. */
static void write_changed(struct doc *doc, const struct diff_line *lines, size_t removed, size_t added)
{
    for (size_t i = 0; i < removed + added; i++)
        write_line(doc, lines[i],
                   removed == added ? changed_part(lines[i].text, lines[i < removed ? i + removed : i - removed].text)
                                    : (struct span){0, 0});
}

struct diff_counts text_diff_layout(struct doc *doc, struct bytes before, struct bytes after, bool whole)
{
    diff_lines lines = {0};
    struct diff_counts counts = {0};
    diff_texts(before, after, &lines);
    for (size_t at = 0; at < lines.len;) {
        const size_t same = run_length(&lines, at, CHANGE_NONE);
        const size_t removed = run_length(&lines, at + same, CHANGE_REMOVED);
        const size_t added = run_length(&lines, at + same + removed, CHANGE_ADDED);
        write_unchanged(doc, lines.at + at, same, whole ? same : at ? CONTEXT : 0, removed + added ? CONTEXT : 0);
        write_changed(doc, lines.at + at + same, removed, added);
        counts = (struct diff_counts){counts.removed + removed, counts.added + added};
        at += same + removed + added;
    }
    VEC_FREE(&lines);
    return counts;
}
