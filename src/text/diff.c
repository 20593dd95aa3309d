/* Myers's algorithm: for each number of changes in turn, how far along each diagonal of the edit graph they reach. */
#include "text/diff.h"

#include "base/limits.h"
#include "text/markdown.h"

struct lines {
    const struct bytes *at;
    ptrdiff_t len;
};

/* Row d holds, for the diagonals -d, -d + 2 ... d, how many lines of the first text are used up. */
typedef VEC(ptrdiff_t) reaches;

static ptrdiff_t reach(const reaches *r, ptrdiff_t changes, ptrdiff_t diagonal)
{
    return r->at[changes * (changes + 1) / 2 + (diagonal + changes) / 2];
}

static bool came_by_adding(const reaches *r, ptrdiff_t changes, ptrdiff_t diagonal)
{
    return diagonal == -changes ||
           (diagonal != changes && reach(r, changes - 1, diagonal - 1) < reach(r, changes - 1, diagonal + 1));
}

/* Returns the number of changes, or -1 past the limit. */
static ptrdiff_t search(struct lines a, struct lines b, reaches *r)
{
    for (ptrdiff_t changes = 0; changes <= LIMIT_DIFF_LINES; changes++) {
        for (ptrdiff_t diagonal = -changes; diagonal <= changes; diagonal += 2) {
            ptrdiff_t x = !changes                               ? 0
                          : came_by_adding(r, changes, diagonal) ? reach(r, changes - 1, diagonal + 1)
                                                                 : reach(r, changes - 1, diagonal - 1) + 1;
            while (x < a.len && x - diagonal < b.len && bytes_equal(a.at[x], b.at[x - diagonal]))
                x++;
            VEC_PUSH(r, x);
            if (x == a.len && x - diagonal == b.len)
                return changes;
        }
    }
    return -1;
}

static void mark_changes(struct lines a, struct lines b, bool *removed, bool *added)
{
    reaches r = {0};
    ptrdiff_t changes = search(a, b, &r);
    if (changes < 0) {
        memset(removed, true, (size_t)a.len);
        memset(added, true, (size_t)b.len);
    }
    for (ptrdiff_t diagonal = a.len - b.len; changes > 0; changes--) {
        const bool adding = came_by_adding(&r, changes, diagonal);
        diagonal += adding ? 1 : -1;
        const ptrdiff_t x = reach(&r, changes - 1, diagonal);
        *(adding ? &added[x - diagonal] : &removed[x]) = true;
    }
    VEC_FREE(&r);
}

/* Leaves the lines that both start or end with out of the search. */
static void mark_middle(struct lines a, struct lines b, bool *removed, bool *added)
{
    ptrdiff_t same = 0;
    while (same < MIN(a.len, b.len) && bytes_equal(a.at[same], b.at[same]))
        same++;
    a = (struct lines){a.at + same, a.len - same};
    b = (struct lines){b.at + same, b.len - same};
    for (; a.len && b.len && bytes_equal(a.at[a.len - 1], b.at[b.len - 1]); b.len--)
        a.len--;
    mark_changes(a, b, removed + same, added + same);
}

void diff_texts(struct bytes before, struct bytes after, diff_lines *out)
{
    VEC(struct bytes) lines = {0};
    VEC_RESERVE(&lines, 1);
    while (before.len)
        VEC_PUSH(&lines, markdown_next_line(&before));
    const size_t split = lines.len;
    while (after.len)
        VEC_PUSH(&lines, markdown_next_line(&after));
    bool *const changed = xcalloc(lines.len + 1, sizeof *changed);
    mark_middle((struct lines){lines.at, (ptrdiff_t)split},
                (struct lines){lines.at + split, (ptrdiff_t)(lines.len - split)}, changed, changed + split);
    for (size_t a = 0, b = split; a < split || b < lines.len;) {
        if (a < split && changed[a]) {
            VEC_PUSH(out, (struct diff_line){CHANGE_REMOVED, lines.at[a++]});
        } else {
            VEC_PUSH(out, (struct diff_line){changed[b] ? CHANGE_ADDED : CHANGE_NONE, lines.at[b]});
            a += !changed[b++];
        }
    }
    free(changed);
    VEC_FREE(&lines);
}
