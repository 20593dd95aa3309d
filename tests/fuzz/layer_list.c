/* Layers as they are listed: blocks, folds and the gutter. A line of input is a layer: its name, then after a space a
 * byte for each input, which says how far back it is. */
#include "fuzz/fuzz.h"
#include "graph/layers/layer_rows.h"
#include "support/gutter_reader.h"

static void add_layer(struct layers *l, struct bytes line)
{
    enum { MOST_INPUTS = 40 };
    const struct bytes name = bytes_cut(&line, ' ');
    const uint32_t place = (uint32_t)l->each.len;
    const uint32_t count = place ? (uint32_t)MIN(line.len, MOST_INPUTS) : 0;
    uint32_t *const inputs = ARENA_NEW(&l->arena, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        inputs[i] = place - 1 - (uint8_t)(line.data[i] - '1') % place;
    VEC_PUSH(&l->each, (struct layer){.name = name_intern(name),
                                      .type = name_intern(bytes_from(name, name.len - (name.len > 0))),
                                      .parameters = name.len,
                                      .multiply_adds = UNKNOWN_COUNT >> name.len % 4,
                                      .inputs = inputs,
                                      .input_count = count});
}

static void check_rows(struct layer_rows *r, int lanes)
{
    struct arena arena = {0};
    uint64_t parameters = 0;
    uint32_t end = 0;
    layer_rows_build(r);
    VEC_EACH (i, &r->each) {
        const struct layer_row *const row = &r->each.at[i];
        INSIST(row->first == end && row->end > end);
        for (; end < row->end; end++) {
            const struct bytes prefix = row->block ? layer_block_prefix(r->layers, row->block) : bytes_of("");
            const struct name *const name = r->layers->each.at[end].name;
            INSIST(r->row_of.at[end] == i && row->name_at <= name->len);
            INSIST(prefix.len <= name->len && memcmp(name->text, prefix.data, prefix.len) == 0);
        }
        parameters += row->costs[MEASURE_PARAMETERS].known;
    }
    INSIST(end == r->layers->each.len && parameters == r->totals[MEASURE_PARAMETERS].known);
    INSIST(!gutter_fault(layer_rows_inputs(r, &arena), r->each.len, lanes));
    layer_rows_sort(r, MEASURE_MULTIPLY_ADDS);
    arena_free(&arena);
}

static void run(struct bytes input)
{
    const int lanes = GUTTER_FEWEST_LANES + (int)(input.len % (GUTTER_MOST_LANES - GUTTER_FEWEST_LANES + 1));
    struct layers l = {0};
    while (input.len)
        add_layer(&l, bytes_cut(&input, '\n'));
    layer_blocks blocks = layer_blocks_find(&l);
    struct layer_rows rows = {&l, &blocks};
    layer_rows_reset(&rows, true);
    check_rows(&rows, lanes);
    layer_rows_fold_level(&rows);
    check_rows(&rows, lanes);
    if (rows.each.len)
        layer_rows_fold(&rows, &rows.each.at[0]);
    check_rows(&rows, lanes);
    layer_rows_unfold_level(&rows);
    check_rows(&rows, lanes);
    layer_rows_free(&rows);
    VEC_FREE(&blocks);
    VEC_FREE(&l.each);
    arena_free(&l.arena);
}

static void sow(seed_list *out, const char *path, struct bytes content)
{
    static const char *const models[] = {
        "in\nb_1_a 1\nb_1_b 1\nb_1_c 13\nout 1",
        "mask\nx\ne/0/q 1\ne/0/k 2\ne/0/v 3\ne/0/o 1235\ne/1/q 1\ne/1/k 2\ne/1/v 3\ne/1/o 1239",
        "x\nf.0.a 1\nf.0.b 12\nf.0.c 123\nf.1.a 1234\nf.1.b 12345\nf.1.c 123456",
        "dense\ndense_1 1\ndense_2 1",
        "x\nd0 1\nd1 1\nd2 1\nmiddle 1\nu2 12\nu1 14\nu0 16",
        "/\n// 1\n/// 1\n_\n\n\xff_1_ 9"};
    (void)path;
    (void)content;
    for (size_t i = 0; i < COUNT_OF(models); i++)
        seed_add(out, bytes_of(models[i]));
}

const struct target layer_list_target = {"layer_list", run, sow};
