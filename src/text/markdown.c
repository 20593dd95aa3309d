#include "text/markdown.h"

#include "base/alloc.h"

#include <ctype.h>

static size_t count_leading(struct bytes text, const char *set)
{
    size_t len = 0;
    while (len < text.len && text.data[len] && strchr(set, text.data[len]))
        len++;
    return len;
}

static struct bytes trim(struct bytes text)
{
    text = bytes_from(text, count_leading(text, " \t"));
    while (bytes_ends(text, " ") || bytes_ends(text, "\t"))
        text.len--;
    return text;
}

static bool contains(struct bytes text, char c)
{
    return text.len && memchr(text.data, c, text.len);
}

struct bytes markdown_next_line(struct bytes *rest)
{
    struct bytes line = bytes_cut(rest, '\n');
    line.len -= bytes_ends(line, "\r");
    return line;
}

static struct bytes peek_line(struct bytes text)
{
    return markdown_next_line(&text);
}

static bool underlines_table(struct bytes line)
{
    return count_leading(line, "|-: \t") == line.len && contains(line, '|') && contains(line, '-');
}

static struct markdown_block take_table(struct bytes head, struct bytes *rest)
{
    const struct bytes dashes = markdown_next_line(rest);
    const struct bytes body = *rest;
    while (contains(peek_line(*rest), '|'))
        markdown_next_line(rest);
    return (struct markdown_block){MARKDOWN_TABLE, dashes, head, bytes_at(body.data, body.len - rest->len)};
}

static bool is_fence(struct bytes line)
{
    line = trim(line);
    return bytes_starts(line, "```") && !contains(bytes_from(line, count_leading(line, "`")), '`');
}

static struct markdown_block take_fenced(struct bytes *rest)
{
    const struct bytes body = *rest;
    size_t len = 0;
    while (rest->len && !is_fence(markdown_next_line(rest)))
        len = body.len - rest->len;
    return (struct markdown_block){MARKDOWN_FENCED, .text = bytes_at(body.data, len)};
}

static size_t item_marker_len(struct bytes line)
{
    const size_t indent = count_leading(line, " ");
    const struct bytes text = bytes_from(line, indent);
    const size_t digits = count_leading(text, "0123456789");
    if (digits)
        return bytes_starts(bytes_from(text, digits), ". ") ? indent + digits + 2 : 0;
    return count_leading(text, "-*+") == 1 && bytes_starts(bytes_from(text, 1), " ") ? indent + 2 : 0;
}

struct markdown_block markdown_next_block(struct bytes *rest)
{
    enum { DEEPEST_HEADING = 6 };
    const struct bytes line = markdown_next_line(rest);
    const size_t hashes = count_leading(line, "#");
    const size_t marker = item_marker_len(line);
    if (is_fence(line))
        return take_fenced(rest);
    if (contains(line, '|') && underlines_table(peek_line(*rest)))
        return take_table(line, rest);
    if (hashes && hashes <= DEEPEST_HEADING && bytes_starts(bytes_from(line, hashes), " "))
        return (struct markdown_block){MARKDOWN_HEADING, .text = trim(bytes_from(line, hashes))};
    return (struct markdown_block){marker ? MARKDOWN_ITEM : MARKDOWN_LINE, bytes_at(line.data, marker),
                                   .text = bytes_from(line, marker)};
}

static bool take_enclosed(struct bytes *rest, const char *mark, enum markdown_span_kind kind, struct markdown_span *out)
{
    const size_t len = strlen(mark);
    if (!bytes_starts(*rest, mark))
        return false;
    const struct bytes after = bytes_from(*rest, len);
    const uint8_t *const end = memmem(after.data, after.len, mark, len);
    const struct bytes inside = bytes_at(after.data, end ? (size_t)(end - after.data) : 0);
    if (!inside.len || (kind == MARKDOWN_STRONG && trim(inside).len != inside.len))
        return false;
    *out = (struct markdown_span){kind, inside};
    *rest = bytes_from(after, inside.len + len);
    return true;
}

static bool take_stand_in(struct bytes *rest, struct markdown_span *out)
{
    static const struct {
        const char *written, *meant;
    } stand_ins[] = {{"<br>", NULL}, {"<br/>", NULL},  {"<br />", NULL}, {"<pre>", ""},
                     {"</pre>", ""}, {"&nbsp;", " "},  {"&lt;", "<"},    {"&gt;", ">"},
                     {"&amp;", "&"}, {"&quot;", "\""}, {"\\|", "|"}};
    for (size_t i = 0; i < COUNT_OF(stand_ins); i++) {
        const char *const meant = stand_ins[i].meant;
        if (bytes_starts(*rest, stand_ins[i].written)) {
            *out = (struct markdown_span){meant ? MARKDOWN_PLAIN : MARKDOWN_BREAK, bytes_of(meant ? meant : "")};
            *rest = bytes_from(*rest, strlen(stand_ins[i].written));
            return true;
        }
    }
    return false;
}

/* Asterisks right after a word or a number mean a power, as in x**2, not emphasis. */
static bool may_start_span(const uint8_t *at)
{
    return *at == '*' ? !isalnum(at[-1]) && at[-1] != '*' : *at && strchr("`<&\\", *at);
}

struct markdown_span markdown_next_span(struct bytes *rest)
{
    struct markdown_span span = {MARKDOWN_PLAIN, bytes_at(rest->data, 1)};
    if (take_enclosed(rest, "**", MARKDOWN_STRONG, &span) || take_enclosed(rest, "```", MARKDOWN_CODE, &span) ||
        take_enclosed(rest, "`", MARKDOWN_CODE, &span) || take_stand_in(rest, &span))
        return span;
    while (span.text.len < rest->len && !may_start_span(rest->data + span.text.len))
        span.text.len++;
    *rest = bytes_from(*rest, span.text.len);
    return span;
}

struct bytes markdown_cells(struct bytes row)
{
    row = trim(row);
    return bytes_from(row, bytes_starts(row, "|"));
}

struct bytes markdown_next_cell(struct bytes *rest)
{
    size_t len = 0;
    while (len < rest->len && (rest->data[len] != '|' || (len && rest->data[len - 1] == '\\')))
        len++;
    const struct bytes cell = bytes_at(rest->data, len);
    *rest = bytes_from(*rest, MIN(len + 1, rest->len));
    return trim(cell);
}
