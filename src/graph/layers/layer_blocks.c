#include "graph/layers/layer_blocks.h"

enum { SMALLEST_BLOCK = 3, SMALLEST_FOLDED = 4, LONGEST_UNFOLDED_MODEL = 40 };

/* Whether the byte at `at`, which both names have, ends the name of a block. After a number, an underscore or a dot
 * always does. Elsewhere it may be within a word: before the number of block_1, or in max_pool_1 beside max_pool_2. */
static bool ends_prefix(const struct name *a, const struct name *b, size_t at, bool are_siblings)
{
    const char c = a->text[at];
    if (c == '/' || at == 0 || (c != '_' && c != '.'))
        return c == '/';
    return is_digit(a->text[at - 1]) || (!are_siblings && !(is_digit(a->text[at + 1]) && is_digit(b->text[at + 1])));
}

static uint32_t shared_prefix(const struct name *a, const struct name *b)
{
    const bool are_siblings = bytes_equal(bytes_unnumbered(name_bytes(a)), bytes_unnumbered(name_bytes(b)));
    uint32_t len = 0;
    while (len < MIN(a->len, b->len) && a->text[len] == b->text[len])
        len++;
    while (len && !ends_prefix(a, b, len - 1, are_siblings))
        len--;
    return len;
}

static int compare_blocks(const void *a, const void *b)
{
    const struct layer_block *const x = a;
    const struct layer_block *const y = b;
    return x->first != y->first ? ORDER(x->first, y->first) : ORDER(y->end, x->end);
}

/* A rolling hash compares two runs of kinds at once, however deep the blocks nest. A collision only folds a block. */
static void mark_repeats(layer_blocks *blocks, const struct layers *l)
{
    const uint64_t base = 0x9E3779B97F4A7C15U;
    struct running {
        uint64_t hash, power;
    } *const before = xcalloc(l->each.len + 1, sizeof *before);
    struct map seen = {0};
    VEC(struct layer_block *) around = {0};
    before[0].power = 1;
    VEC_EACH (i, &l->each)
        before[i + 1] = (struct running){before[i].hash * base + map_key(l->each.at[i].type), before[i].power * base};
    VEC_EACH (i, blocks) {
        struct layer_block *const b = &blocks->at[i];
        const uint64_t hash = before[b->end].hash - before[b->first].hash * before[b->end - b->first].power;
        const struct layer_block *const twin = map_get(&seen, hash);
        while (around.len && VEC_LAST(&around)->end <= b->first)
            around.len--;
        b->starts_folded = twin && b->end - b->first >= SMALLEST_FOLDED;
        if (b->starts_folded && around.len && twin->first >= VEC_LAST(&around)->first)
            VEC_LAST(&around)->starts_folded = false;
        map_put(&seen, hash, b);
        VEC_PUSH(&around, b);
    }
    VEC_FREE(&around);
    map_free(&seen);
    free(before);
}

layer_blocks layer_blocks_find(const struct layers *l)
{
    layer_blocks found = {0};
    layer_blocks open = {0}; /* the blocks around the current layer, outermost first */
    for (uint32_t i = 1; i <= l->each.len; i++) {
        const uint32_t shared = i < l->each.len ? shared_prefix(l->each.at[i - 1].name, l->each.at[i].name) : 0;
        uint32_t first = i - 1;
        for (; open.len && VEC_LAST(&open).prefix_len > shared; open.len--) {
            const struct layer_block b = {VEC_LAST(&open).first, i, VEC_LAST(&open).prefix_len};
            first = b.first;
            if (b.end - b.first >= SMALLEST_BLOCK && b.prefix_len > l->shared_prefix)
                VEC_PUSH(&found, b);
        }
        if (shared > (open.len ? VEC_LAST(&open).prefix_len : 0))
            VEC_PUSH(&open, (struct layer_block){first, .prefix_len = shared});
    }
    VEC_FREE(&open);
    VEC_SORT(&found, compare_blocks);
    if (l->each.len > LONGEST_UNFOLDED_MODEL)
        mark_repeats(&found, l);
    return found;
}
