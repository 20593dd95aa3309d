#include "query/chart/tag_families.h"

#include "base/buffer.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/path.h"
#include "model/series_kind.h"

#include <ctype.h>

/* A tag without the part that may differ. */
struct pattern {
    struct bytes before, after;
    bool valid;
};

struct candidate {
    size_t count, least, family;
};

static struct pattern by_number(struct bytes tag)
{
    size_t start = 0;
    while (start < tag.len && !isdigit(tag.data[start]))
        start++;
    size_t end = start;
    while (end < tag.len && isdigit(tag.data[end]))
        end++;
    return (struct pattern){bytes_at(tag.data, start), bytes_from(tag, end), end > start};
}

static struct pattern by_folder(struct bytes tag)
{
    const struct bytes folder = path_folder(tag);
    return (struct pattern){folder, bytes_from(tag, tag.len), folder.len > 0};
}

static struct pattern pattern_of(const struct series *s, bool numbered)
{
    const struct bytes tag = name_bytes(s->tag);
    if (bytes_starts(tag, SYSTEM_TAG_PREFIX))
        return (struct pattern){bytes_of(SYSTEM_TAG_PREFIX), bytes_of(""), !numbered};
    return (numbered ? by_number : by_folder)(tag);
}

static bool is_system(struct pattern p)
{
    return bytes_is(p.before, SYSTEM_TAG_PREFIX);
}

/* Interning every tag's pattern would cost more than a frame can spare. */
static uint64_t hash_pattern(struct pattern p)
{
    return hash_mix(name_hash(p.before), name_hash(p.after));
}

static size_t add_family(struct tag_families *f, struct pattern p, size_t count, bool numbered)
{
    struct buffer name = {0};
    buffer_add(&name, p.before);
    buffer_putc(&name, '*');
    buffer_add(&name, p.after);
    const size_t first = f->members.len;
    VEC_PUSH(&f->each,
             (struct tag_family){name_intern(buffer_bytes(&name)), p.before.len, first, 0, is_system(p), numbered});
    f->members.len = f->member_indices.len = first + count;
    buffer_free(&name);
    return f->each.len - 1;
}

/* Among the series that have no family yet. */
static void form_families(struct tag_families *f, const struct series *const *series, size_t count, size_t spared,
                          bool numbered)
{
    struct candidate *const candidates = xcalloc(count, sizeof *candidates);
    struct candidate **const chosen = xcalloc(count, sizeof *chosen);
    struct map by_hash = {0};
    for (size_t i = spared; i < count; i++) {
        const struct pattern p = f->family_at.at[i] == SIZE_MAX ? pattern_of(series[i], numbered) : (struct pattern){0};
        if (!p.valid)
            continue;
        const uint64_t hash = hash_pattern(p);
        chosen[i] = map_get(&by_hash, hash);
        if (!chosen[i]) {
            candidates[i].family = SIZE_MAX;
            map_put(&by_hash, hash, chosen[i] = &candidates[i]);
        }
        chosen[i]->count++;
        chosen[i]->least = is_system(p) ? 2 : SMALLEST_FAMILY;
    }
    for (size_t i = 0; i < count; i++) {
        if (!chosen[i] || chosen[i]->count < chosen[i]->least)
            continue;
        if (chosen[i]->family == SIZE_MAX)
            chosen[i]->family = add_family(f, pattern_of(series[i], numbered), chosen[i]->count, numbered);
        struct tag_family *const family = &f->each.at[chosen[i]->family];
        f->family_at.at[i] = chosen[i]->family;
        f->members.at[family->first + family->count] = series[i];
        f->member_indices.at[family->first + family->count++] = i;
    }
    map_free(&by_hash);
    free(chosen);
    free(candidates);
}

void tag_families_find(struct tag_families *f, const struct series *const *series, size_t count, size_t spared)
{
    f->each.len = f->members.len = f->member_indices.len = f->family_at.len = 0;
    if (!count)
        return;
    VEC_RESERVE(&f->members, count);
    VEC_RESERVE(&f->member_indices, count);
    while (f->family_at.len < count)
        VEC_PUSH(&f->family_at, SIZE_MAX);
    form_families(f, series, count, 0, true);
    form_families(f, series, count, spared, false);
}

void tag_families_free(struct tag_families *f)
{
    VEC_FREE(&f->each);
    VEC_FREE(&f->members);
    VEC_FREE(&f->member_indices);
    VEC_FREE(&f->family_at);
}

struct bytes tag_family_part(const struct tag_family *family, const struct name *tag)
{
    const size_t shared = family->name->len - 1;
    return tag->len < shared ? name_bytes(tag) : bytes_at(tag->text + family->star_at, tag->len - shared);
}
