#include "graph/layers/layer_rows.h"

#include <ctype.h>

void layer_rows_reset(struct layer_rows *r, bool fold_repeats)
{
    r->folded.len = 0;
    VEC_EACH (i, r->blocks)
        VEC_PUSH(&r->folded, fold_repeats && r->blocks->at[i].starts_folded);
}

static bool surrounds(const struct layer_block *b, uint32_t first, uint32_t end)
{
    return b->first <= first && end <= b->end && b->end - b->first > end - first;
}

void layer_rows_fold(struct layer_rows *r, const struct layer_row *row)
{
    for (size_t i = r->blocks->len; i-- > 0;) {
        if (surrounds(&r->blocks->at[i], row->first, row->end)) {
            r->folded.at[i] = true;
            return;
        }
    }
}

void layer_rows_unfold(struct layer_rows *r, const struct layer_row *row)
{
    if (row->block)
        r->folded.at[row->block - r->blocks->at] = false;
}

void layer_rows_fold_level(struct layer_rows *r)
{
    const struct layer_block *unfolded = NULL; /* the last visible one */
    uint32_t hidden_until = 0;
    VEC_EACH (i, r->blocks) {
        const struct layer_block *const b = &r->blocks->at[i];
        if (b->first < hidden_until)
            continue;
        if (r->folded.at[i]) {
            hidden_until = b->end;
            continue;
        }
        if (unfolded && b->first < unfolded->end)
            r->folded.at[unfolded - r->blocks->at] = false;
        r->folded.at[i] = true;
        unfolded = b;
    }
}

void layer_rows_unfold_level(struct layer_rows *r)
{
    VEC_EACH (i, &r->each)
        layer_rows_unfold(r, &r->each.at[i]);
}

void layer_rows_reveal(struct layer_rows *r, uint32_t first, uint32_t end)
{
    VEC_EACH (i, r->blocks)
        r->folded.at[i] = r->folded.at[i] && !surrounds(&r->blocks->at[i], first, end);
}

struct layer_cost layers_cost(const struct layers *l, uint32_t first, uint32_t end, enum layer_measure measure)
{
    struct layer_cost cost = {0};
    for (const struct layer *layer = l->each.at + first; layer < l->each.at + end; layer++) {
        const uint64_t count = measure == MEASURE_PARAMETERS ? layer->parameters : layer->multiply_adds;
        if (count < UNKNOWN_COUNT - cost.known)
            cost.known += count;
        else
            cost.is_partial = true;
    }
    return cost;
}

static void add_row(struct layer_rows *r, struct layer_row row)
{
    for (enum layer_measure m = 0; m < MEASURES; m++) {
        row.costs[m] = layers_cost(r->layers, row.first, row.end, m);
        r->largest[m] = MAX(r->largest[m], row.costs[m].known);
    }
    while (r->row_of.len < row.end)
        VEC_PUSH(&r->row_of, (uint32_t)r->each.len);
    VEC_PUSH(&r->each, row);
}

void layer_rows_build(struct layer_rows *r)
{
    const uint32_t count = (uint32_t)r->layers->each.len;
    layer_blocks around = {0};
    r->each.len = r->row_of.len = 0;
    for (enum layer_measure m = 0; m < MEASURES; m++) {
        r->largest[m] = 0;
        r->totals[m] = count ? layers_cost(r->layers, 0, count, m) : (struct layer_cost){0};
    }
    for (uint32_t first = 0, next = 0; first < count; first = VEC_LAST(&r->each).end) {
        const struct layer_block *folded = NULL;
        while (around.len && VEC_LAST(&around).end <= first)
            around.len--;
        for (; !folded && next < r->blocks->len && r->blocks->at[next].first <= first; next++) {
            const struct layer_block *const b = &r->blocks->at[next];
            if (b->first == first && r->folded.at[next])
                folded = b;
            else if (b->first == first)
                VEC_PUSH(&around, *b);
        }
        add_row(r, (struct layer_row){folded, first, folded ? folded->end : first + 1,
                                      around.len ? VEC_LAST(&around).prefix_len : 0});
    }
    VEC_FREE(&around);
}

struct row_inputs *layer_rows_inputs(const struct layer_rows *r, struct arena *arena)
{
    struct row_inputs *const rows = ARENA_NEW(arena, struct row_inputs, r->each.len);
    size_t count = 0;
    VEC_EACH (i, &r->layers->each)
        count += r->layers->each.at[i].input_count;
    uint32_t *next = ARENA_NEW(arena, uint32_t, count);
    VEC_EACH (i, &r->layers->each) {
        const struct layer *const layer = &r->layers->each.at[i];
        struct row_inputs *const row = &rows[r->row_of.at[i]];
        row->inputs = row->inputs ? row->inputs : next;
        for (size_t j = 0; j < layer->input_count; j++)
            if (r->row_of.at[layer->inputs[j]] < r->row_of.at[i])
                *next++ = r->row_of.at[layer->inputs[j]];
        row->input_count = (uint32_t)(next - row->inputs);
    }
    return rows;
}

static int compare_costs(const struct layer_row *a, const struct layer_row *b, enum layer_measure by)
{
    return a->costs[by].known != b->costs[by].known ? ORDER(b->costs[by].known, a->costs[by].known)
                                                    : ORDER(a->first, b->first);
}

static int compare_parameters(const void *a, const void *b)
{
    return compare_costs(a, b, MEASURE_PARAMETERS);
}

static int compare_multiply_adds(const void *a, const void *b)
{
    return compare_costs(a, b, MEASURE_MULTIPLY_ADDS);
}

void layer_rows_sort(struct layer_rows *r, enum layer_measure by)
{
    VEC_SORT(&r->each, by == MEASURE_PARAMETERS ? compare_parameters : compare_multiply_adds);
    VEC_EACH (i, &r->each)
        for (uint32_t layer = r->each.at[i].first; layer < r->each.at[i].end; layer++)
            r->row_of.at[layer] = (uint32_t)i;
}

void layer_rows_free(struct layer_rows *r)
{
    VEC_FREE(&r->folded);
    VEC_FREE(&r->each);
    VEC_FREE(&r->row_of);
}

struct bytes layers_shared_prefix(const struct layers *l)
{
    VEC_EACH (i, &l->each)
        if (!l->each.at[i].is_input && !l->each.at[i].is_output)
            return bytes_at(l->each.at[i].name->text, MIN(l->shared_prefix, l->each.at[i].name->len));
    return bytes_of("");
}

struct bytes name_without(struct bytes name, struct bytes prefix)
{
    const bool has_it = name.len > prefix.len && memcmp(name.data, prefix.data, prefix.len) == 0;
    return bytes_from(name, has_it ? prefix.len : 0);
}

void layer_kind_text(struct buffer *out, const struct layer *layer)
{
    buffer_add(out, name_bytes(layer->type));
    if (!layer->details || !layer->details->len)
        return;
    const char *const text = layer->details->text;
    buffer_putc(out, ' ');
    for (size_t i = 0; i < layer->details->len; i++) {
        const bool is_times = i && text[i] == 'x' && isdigit((uint8_t)text[i - 1]) && isdigit((uint8_t)text[i + 1]);
        buffer_add(out, is_times ? bytes_of("×") : bytes_at(&text[i], 1));
    }
}
