#include "text/suggest.h"

#include <ctype.h>

enum { LONGEST_COMPARED = 255, MOST_SLIPS = 4, TOO_FAR = 1000 };

/* The edit distance: letters added, dropped, changed or swapped, ignoring case. */
static size_t slips_between(struct bytes a, struct bytes b, size_t most)
{
    if (MAX(a.len, b.len) > LONGEST_COMPARED || MAX(a.len, b.len) - MIN(a.len, b.len) > most)
        return TOO_FAR;
    size_t rows[3][LONGEST_COMPARED + 1] = {0};
    for (size_t j = 0; j <= b.len; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a.len; i++) {
        size_t *const row = rows[i % 3];
        const size_t *const above = rows[(i + 2) % 3];
        size_t least = row[0] = i;
        for (size_t j = 1; j <= b.len; j++) {
            row[j] =
                MIN(MIN(above[j], row[j - 1]) + 1, above[j - 1] + (tolower(a.data[i - 1]) != tolower(b.data[j - 1])));
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                row[j] = MIN(row[j], rows[(i + 1) % 3][j - 2] + 1);
            least = MIN(least, row[j]);
        }
        if (least > most)
            return TOO_FAR;
    }
    return rows[a.len % 3][b.len] <= most ? rows[a.len % 3][b.len] : TOO_FAR;
}

/* The end of the name that has as many scopes as `like`. */
static struct bytes inner_part(struct bytes name, struct bytes like)
{
    size_t slashes = 0;
    for (size_t i = 0; i < like.len; i++)
        slashes += like.data[i] == '/';
    size_t start = name.len;
    while (start > 0 && (name.data[start - 1] != '/' || slashes-- > 0))
        start--;
    return bytes_from(name, start);
}

static size_t distance(struct bytes wanted, struct bytes name)
{
    const size_t most = MIN(1 + wanted.len / 4, MOST_SLIPS);
    const size_t whole = 2 * slips_between(wanted, name, most);
    const size_t inner = 2 * slips_between(wanted, inner_part(name, wanted), most) + 1;
    const size_t holding = memmem(name.data, name.len, wanted.data, wanted.len) ? 2 * most + 2 : TOO_FAR;
    return MIN(MIN(whole, inner), holding);
}

void suggest_offer(struct suggestions *s, struct bytes name)
{
    const size_t away = name.len && s->wanted.len ? distance(s->wanted, name) : TOO_FAR;
    size_t at = 0;
    for (; away < TOO_FAR && at < s->count; at++) {
        const struct near_name *const kept = &s->best[at];
        if (bytes_equal(name_bytes(kept->name), name))
            return;
        if (away < kept->distance || (away == kept->distance && name.len < kept->name->len))
            break;
    }
    if (away >= TOO_FAR || at == MOST_SUGGESTIONS)
        return;
    s->count = MIN(s->count + 1, MOST_SUGGESTIONS);
    memmove(s->best + at + 1, s->best + at, (s->count - 1 - at) * sizeof *s->best);
    s->best[at] = (struct near_name){name_intern(name), away};
}

void suggest_describe(struct buffer *out, const struct suggestions *s)
{
    for (size_t i = 0; i < s->count; i++) {
        buffer_puts(out, i == 0 ? "" : i + 1 == s->count ? " or " : ", ");
        buffer_add(out, name_bytes(s->best[i].name));
    }
}
