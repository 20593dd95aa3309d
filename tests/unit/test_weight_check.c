#include "graph/compare/drift.h"
#include "load/fetch/checkpoint.h"
#include "load/fetch/checkpoint_order.h"
#include "load/fetch/weight_check.h"
#include "query/tensor/tensor_stats.h"
#include "support/checkpoints.h"
#include "support/files.h"
#include "support/random.h"
#include "support/test.h"

#include <math.h>
#include <unistd.h>

#define SHARD "c.data-00000-of-00001"

static struct tensor tensor_of(enum dtype type, struct bytes data)
{
    const uint64_t count = data.len / dtype_info(type)->size;
    return (struct tensor){type, .count = count, .stored = count, .data = data.data};
}

static void compare_with_plain_search(const struct tensor *t)
{
    const struct dtype_info *const info = dtype_info(t->dtype);
    const size_t parts = info->class == CLASS_COMPLEX ? 2 : 1;
    struct nonfinite expected = {0};
    struct nonfinite found;
    for (size_t i = 0; i < t->count * parts; i++) {
        const double x = dtype_load(t->dtype, t->data + i * info->size / parts).real;
        expected.first = !isfinite(x) && !expected.nan && !expected.infinite ? i / parts : expected.first;
        expected.nan += isnan(x) != 0;
        expected.infinite += isinf(x) != 0;
    }
    assert_true(nonfinite_find(&found, t, NULL, &(struct error){0}));
    assert_that(found.nan == expected.nan && found.infinite == expected.infinite && found.first == expected.first,
                "%s, %zu elements", info->name, (size_t)t->count);
}

TEST(every_float_type_agrees_with_a_plain_search)
{
    struct random random = {1};
    for (int64_t number = 1; dtype_from_number(number); number++) {
        const enum dtype type = dtype_from_number(number);
        const struct dtype_info *const info = dtype_info(type);
        const size_t width = info->class == CLASS_COMPLEX ? info->size / 2U : info->size;
        for (int round = 0; (info->class == CLASS_FLOAT || info->class == CLASS_COMPLEX) && round < 40; round++) {
            struct buffer data = {0};
            random_append(&random, &data, info->size * (1 + random_below(&random, round < 4 ? 150000 : 40)));
            if (round % 4 == 1)
                memset(data.at, 0xFF, data.len);
            if (round % 4 > 1)
                memset(data.at, 0, data.len);
            /* An infinity, the NaN just above it, or the largest finite number. */
            const uint64_t edge = dtype_exponent_mask(type) + random_below(&random, 3) - 1;
            memcpy(data.at + width * random_below(&random, data.len / width), &edge, width);
            const struct tensor t = tensor_of(type, buffer_bytes(&data));
            compare_with_plain_search(&t);
            buffer_free(&data);
        }
    }
}

TEST(a_repeated_element_is_counted_and_not_read)
{
    const float values[] = {1, -INFINITY};
    struct tensor t = tensor_of(DTYPE_FLOAT32, bytes_at(values, sizeof values));
    struct nonfinite found;
    struct error err;
    t.count = 1ULL << 50;
    assert_true(nonfinite_find(&found, &t, NULL, &err));
    assert_true(found.infinite == t.count - 1 && found.first == 1 && found.first_value < 0);
    atomic_bool cancelled = true;
    assert_false(nonfinite_find(&found, &t, &cancelled, &err));
}

static void write_three_tensors(struct weights *w)
{
    static float values[100000];
    struct checkpoint_writer writer = checkpoint_begin("c");
    values[70000] = 0;
    checkpoint_add(&writer, "a", DTYPE_FLOAT32, bytes_at(values, sizeof values));
    values[70000] = NAN;
    checkpoint_add(&writer, "b", DTYPE_FLOAT32, bytes_at(values, sizeof values));
    checkpoint_add(&writer, "c", DTYPE_INT32, bytes_at(values, sizeof values));
    checkpoint_end(&writer);
    assert_true(checkpoint_open(w, "c.index", &(struct error){0}));
}

/* A letter for each verdict: sound, nonfinite or failed. */
static void assert_verdicts(const struct weights *w, const char *expected)
{
    struct weight_result results[3] = {{WEIGHT_WANTED}, {WEIGHT_WANTED}, {WEIGHT_WANTED}};
    weights_check(w, results, 2);
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        assert_int_equal("--snf-"[results[i].verdict], expected[i]);
        free(results[i].error);
    }
}

TEST(damage_is_told_from_divergence_and_from_a_file_that_is_not_whole)
{
    struct weights w = {0};
    write_three_tensors(&w);
    assert_verdicts(&w, "sns");
    const struct weights_files before = weights_look_at_files(&w);
    file_overwrite(SHARD, 399996, bytes_of("\xff\xff\xff\xff"));
    file_overwrite(SHARD, 900000, bytes_of("x"));
    assert_verdicts(&w, "fnf");
    assert_int_equal(weights_diagnose(&w, &w.entries.at[2]).failure, WEIGHTS_CORRUPT);
    assert_int_equal(weights_diagnose(&w, &w.entries.at[2]).offset, 800000);
    assert_int_equal(truncate(SHARD, 799999), 0);
    assert_int_equal(weights_diagnose(&w, &w.entries.at[1]).failure, WEIGHTS_CUT_SHORT);
    assert_true(before.are_whole && !weights_look_at_files(&w).are_whole);
    assert_int_not_equal(before.fingerprint, weights_look_at_files(&w).fingerprint);
    remove_tree(SHARD);
    assert_int_equal(weights_diagnose(&w, &w.entries.at[0]).failure, WEIGHTS_NO_FILE);
    weights_free(&w);
}

TEST(what_was_read_in_order_is_verified_without_being_read_again)
{
    struct weights w = {0};
    struct error err;
    struct nonfinite found;
    write_three_tensors(&w);
    struct weights_reader *const r = weights_open(&w, &w.entries.at[1], bytes_of(""), &err);
    assert_true(isnan(tensor_number(&r->tensor, 70000).real));
    assert_true(nonfinite_find(&found, &r->tensor, NULL, &err));
    assert_int_equal(truncate(SHARD, 0), 0);
    assert_true(weights_verify(r, NULL, &err));
    weights_close(r);
    weights_free(&w);
}

TEST(a_step_is_a_number_that_the_name_gives_as_one)
{
    static const struct {
        const char *path;
        int64_t step;
    } cases[] = {{"a/ckpt-3.index", 3},
                 {"model.ckpt-1000.index", 1000},
                 {"cp-0005.ckpt.index", 5},
                 {"12.index", 12},
                 {"epoch=3-step=1200.ckpt", 1200},
                 {"ckpt_7.index", 7},
                 {"checkpoint-500/model.index", 500},
                 {"step_9/variables/variables.index", 9},
                 {"resnet_v1_50.ckpt.index", -1},
                 {"run-3/model.index", -1},
                 {"part-00000-of-00002.index", -1},
                 {"lr1e-05.index", -1},
                 {"ckpt-0.25.index", -1},
                 {"ckpt-99999999999999999999.index", -1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct listed_checkpoint c = checkpoint_describe(&(struct asset){name_of(cases[i].path), name_of(".")});
        assert_that((c.has_step ? c.step : -1) == cases[i].step, "%s", cases[i].path);
    }
}

TEST(a_norm_survives_squares_that_a_double_cannot_hold)
{
    static const double scales[] = {1, 1e200, 1e-200};
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        const double values[] = {3 * scales[i], (double)NAN, -4 * scales[i]};
        const struct tensor t = tensor_of(DTYPE_FLOAT64, bytes_at(values, sizeof values));
        struct tensor_stats stats;
        assert_true(tensor_stats_range(&stats, &t, NULL, &(struct error){0}));
        assert_true(fabs(stats.norm / scales[i] - 5) < 1e-12);
    }
}

TEST(a_large_tensor_of_narrow_floats_drifts_by_its_values)
{
    enum { COUNT = 90000, ONE_AS_BFLOAT16 = 0x3F80, ONE_AS_FLOAT16 = 0x3C00, FOUR_AS_FLOAT16 = 0x4400 };
    static uint16_t a[COUNT];
    static uint16_t b[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        a[i] = ONE_AS_BFLOAT16;
        b[i] = i == 50000 ? FOUR_AS_FLOAT16 : ONE_AS_FLOAT16;
    }
    const struct tensor t[] = {tensor_of(DTYPE_BFLOAT16, bytes_at(a, sizeof a)),
                               tensor_of(DTYPE_FLOAT16, bytes_at(b, sizeof b))};
    struct drift d;
    assert_true(drift_measure(&d, t, NULL, &(struct error){0}));
    assert_true(d.changed == 1 && d.distance == 3 && d.size == 300);
}
