#include "text/outline.h"

#include "base/limits.h"

/* Where the part of the name that starts at `from` ends. A leading slash belongs to the part. */
static size_t part_end(const struct name *name, size_t from)
{
    const char *const slash = from + 1 < name->len ? memchr(name->text + from + 1, '/', name->len - from - 1) : NULL;
    return slash ? (size_t)(slash - name->text) : name->len;
}

static bool lies_under(const struct name *name, const struct name *other, size_t prefix_len)
{
    return name->len > prefix_len + 1 && name->text[prefix_len] == '/' &&
           memcmp(name->text, other->text, prefix_len) == 0;
}

static bool is_open_at(const struct outline *o, const struct name *path)
{
    return o->open_by_default != (map_get(&o->toggled, map_key(path)) != NULL);
}

static void add_rows(struct outline *o, const struct name *const *names, size_t first, size_t limit, size_t from,
                     uint32_t depth)
{
    for (size_t end; first < limit; first = end) {
        const struct name *const name = names[first];
        size_t len = depth < LIMIT_NESTING ? part_end(name, from) : name->len;
        for (end = first + 1; depth < LIMIT_NESTING && end < limit && lies_under(names[end], name, len);)
            end++;
        while (len < name->len && (end == first + 1 || lies_under(names[end - 1], name, part_end(name, len + 1))))
            len = part_end(name, len + 1);
        const bool is_item = len == name->len;
        const struct name *const path = is_item ? name : name_intern(bytes_at(name->text, len));
        const bool is_open = end > first + 1 && is_open_at(o, path);
        VEC_PUSH(&o->rows, (struct outline_row){path, (uint32_t)MIN(from, len), depth, first, end, is_item,
                                                end > first + 1, is_open});
        if (is_open)
            add_rows(o, names, first + is_item, end, len + 1, depth + 1);
    }
}

void outline_build(struct outline *o, const struct name *const *names, size_t count)
{
    o->rows.len = 0;
    add_rows(o, names, 0, count, 0, 0);
}

void outline_add(struct outline *o, const struct name *const *names, size_t first, size_t end)
{
    add_rows(o, names, first, end, 0, 0);
}

void outline_add_flat(struct outline *o, const struct name *const *names, size_t first, size_t end, uint32_t depth)
{
    for (size_t i = first; i < end; i++)
        VEC_PUSH(&o->rows, (struct outline_row){names[i], 0, depth, i, i + 1, .is_item = true});
}

void outline_add_folder(struct outline *o, const struct name *path, const struct name *const *names, size_t first,
                        size_t end)
{
    VEC_PUSH(&o->rows, (struct outline_row){path, 0, 0, first, end, .is_folder = true, .is_open = is_open_at(o, path)});
    if (is_open_at(o, path))
        outline_add_flat(o, names, first, end, 1);
}

void outline_set_open(struct outline *o, const struct name *path, bool open)
{
    map_put_const(&o->toggled, map_key(path), open == o->open_by_default ? NULL : path);
}

size_t outline_row_of(const struct outline *o, size_t item)
{
    size_t lo = 0;
    for (size_t hi = o->rows.len; hi - lo > 1;) {
        const size_t middle = lo + (hi - lo) / 2;
        *(o->rows.at[middle].first <= item ? &lo : &hi) = middle;
    }
    return lo;
}

size_t outline_parent(const struct outline *o, size_t row)
{
    for (size_t i = row; i-- > 0;)
        if (o->rows.at[i].depth < o->rows.at[row].depth)
            return i;
    return row;
}
