#include "format/console/item.h"

#include "base/words.h"
#include "format/console/names.h"

static size_t skip_back(const struct draft *d, size_t from, size_t at, const char *set)
{
    while (at > from && byte_is_in(d->text[at - 1], set))
        at--;
    return at;
}

static size_t skip_spaces(const struct draft *d, size_t at)
{
    while (d->text[at] == ' ')
        at++;
    return at;
}

static struct bytes text_between(const struct draft *d, size_t from, size_t to)
{
    return bytes_at(d->text + from, to - from);
}

/* Whether the character at `at` can be within a name. */
static bool continues_name(const struct draft *d, size_t at)
{
    const uint8_t before = at ? d->text[at - 1] : ' ';
    const uint8_t c = d->text[at];
    const uint8_t after = d->text[at + 1];
    if (c == ' ')
        return before != ' ' && after != ' ';
    if (c == '-' || c == '\'')
        return skeleton_is_wordlike(before) && skeleton_is_wordlike(after);
    return c == '.' ? skeleton_is_wordlike(after) : skeleton_is_wordlike(c) || c == '/' || c == '%';
}

/* Where the name that ends at `end` starts. Brackets are part of it after a word, as in "time (ms)". */
static size_t name_start(const struct draft *d, size_t from, size_t end)
{
    size_t at = end;
    while (at > from) {
        const uint8_t *const open = d->text[at - 1] == ')' ? memrchr(d->text + from, '(', at - from) : NULL;
        const size_t before = open ? skip_back(d, from, (size_t)(open - d->text), " ") : from;
        if (before > from && skeleton_is_wordlike(d->text[before - 1]) &&
            !memchr(open, DRAFT_BLANK, (size_t)(d->text + at - open)))
            at = before;
        else if (continues_name(d, at - 1))
            at--;
        else
            break;
    }
    return at;
}

/* Back over tensor( and its like. */
static size_t skip_wrapper(const struct draft *d, size_t from, size_t at)
{
    if (at == from || d->text[at - 1] != '(')
        return at;
    size_t start = at - 1;
    while (start > from && (skeleton_is_wordlike(d->text[start - 1]) || d->text[start - 1] == '.'))
        start--;
    return words_include(text_between(d, start, at), "tensor array devicearray float16 float32 float64 int32 int64")
               ? start
               : at;
}

static void take_name(const struct draft *d, size_t from, struct item *item)
{
    const size_t opened = skip_back(d, from, item->at, " \t'\"");
    size_t end = skip_back(d, from, opened, "[");
    item->is_bracketed = end < opened;
    end = skip_back(d, from, skip_wrapper(d, from, end), " \t");
    item->is_assigned = end > from && byte_is_in(d->text[end - 1], ":=");
    end = skip_back(d, from, end, item->is_assigned ? ":= \t." : "");
    const bool is_quoted = item->is_assigned && end > from + 1 && byte_is_in(d->text[end - 1], "'\"");
    const uint8_t *const quote = is_quoted ? memrchr(d->text + from, d->text[end - 1], end - 1 - from) : NULL;
    const size_t start = quote ? (size_t)(quote + 1 - d->text) : name_start(d, from, end);
    item->name = bytes_trim(text_between(d, start + (start < end && d->text[start] == '/'), end - (quote != NULL)));
    /* The unit of the value before, as in "0.5 ms loss 1.2". */
    struct bytes rest = item->name;
    if (from && start == from && word_is_unit(bytes_cut(&rest, ' ')) && (rest.len || !item->is_assigned))
        item->name = rest;
}

static void take_total(const struct draft *d, struct item *item)
{
    const size_t slash = skip_spaces(d, item->end);
    const struct bytes rest = text_between(d, slash, d->len);
    const size_t total = skip_spaces(d, slash + (bytes_starts(rest, "of ") ? 2 : bytes_starts(rest, "/")));
    if (total > slash && skeleton_is_number(d->text[total])) {
        item->total = d->refs[total];
        item->is_fraction = true;
        item->is_real = item->is_real || d->text[total] == SKELETON_REAL;
        item->end = total + 1;
    } else if (bytes_starts(rest, "/?") || bytes_starts(rest, "/Unknown") || bytes_starts(rest, "it [#:")) {
        item->is_fraction = true;
    }
}

static void take_unit(const struct draft *d, struct item *item)
{
    const size_t start = item->end;
    while (skeleton_is_wordlike(d->text[item->end]) || d->text[item->end] == '%' ||
           (d->text[item->end] == '/' && !item->is_fraction && skeleton_is_wordlike(d->text[item->end + 1]) &&
            (item->is_real || item->end > start)))
        item->end++;
    item->unit = text_between(d, start, item->end);
    /* 5h11m and 1m 20s are durations, and 6.3f a format. */
    for (size_t i = 0; i < item->unit.len; i++)
        item->is_void = item->is_void || byte_is_in(item->unit.data[i], "0123456789_");
    if (word_is_in(item->unit, "h m min") && d->text[item->end] == ' ' && skeleton_is_number(d->text[item->end + 1]))
        item->is_void = true;
    item->is_void = item->is_void || bytes_is(item->unit, "f") || bytes_is(item->unit, "d");
}

static void take_mean(const struct draft *d, struct item *item)
{
    const size_t open = skip_spaces(d, item->end);
    const size_t at = d->text[open] == '(' ? skip_spaces(d, open + 1) : open;
    if (at == open || !skeleton_is_number(d->text[at]))
        return;
    size_t close = at + 1;
    while (skeleton_is_wordlike(d->text[close]) || byte_is_in(d->text[close], "% "))
        close++;
    if (d->text[close] != ')')
        return;
    item->is_percent_next = d->text[at + 1] == '%' && !bytes_is(item->unit, "%");
    item->mean = d->refs[at];
    item->end = close + 1;
}

/* Durations and versions are runs of numbers. A list is one too. */
static void take_run(const struct draft *d, struct item *item)
{
    for (;;) {
        const uint8_t c = d->text[item->end];
        const size_t next = item->end + 1 + (c == ',' && d->text[item->end + 1] == ' ');
        if (!(byte_is_in(c, ":.-<") || (c == ',' && item->is_bracketed && item->name.len)) ||
            !skeleton_is_number(d->text[next]))
            return;
        item->end = next + 1;
        item->is_void = true;
    }
}

bool item_next(const struct draft *d, size_t from, struct item *out)
{
    size_t at = from;
    while (at < d->len && !skeleton_is_number(d->text[at]))
        at++;
    if (at == d->len)
        return false;
    *out = (struct item){at, at + 1, .value = d->refs[at], .is_real = d->text[at] == SKELETON_REAL};
    take_name(d, from, out);
    take_run(d, out);
    take_total(d, out);
    take_unit(d, out);
    take_mean(d, out);
    const size_t next = skip_spaces(d, out->end);
    const bool starts_bar = d->text[out->end] == '|' || d->text[next] == SKELETON_SYMBOLS;
    out->is_void = out->is_void || (bytes_is(out->unit, "%") && !out->is_real && starts_bar && d->shape->is_frame);
    size_t stop = next;
    while (stop < d->len && continues_name(d, stop))
        stop++;
    const uint8_t delimiter = d->text[skip_spaces(d, stop)];
    if (next == out->end + 1 && (!delimiter || byte_is_in(delimiter, "|,;")))
        out->words_after = bytes_trim(text_between(d, next, stop));
    return true;
}
