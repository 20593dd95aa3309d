#include "support/points.h"
#include "support/test.h"

#include <math.h>

static struct number random_value(struct random *r, enum number_type type)
{
    static const double odd[] = {NAN, INFINITY, -INFINITY, 0, -0.0};
    const double real = random_one_in(r, 20) ? RANDOM_PICK(r, odd) : random_real(r) - 0.1;
    if (type == NUMBER_F32 || type == NUMBER_F64)
        return type == NUMBER_F32 ? number_f32((float)real) : number_f64(real);
    return (struct number){.type = type, .natural = random_bits(r)};
}

static struct point wild_point(struct random *r, struct number value)
{
    static const int64_t steps[] = {INT64_MIN, INT64_MAX, -1, 0};
    static const double times[] = {NAN, INFINITY, -INFINITY, -1, 0};
    return (struct point){random_one_in(r, 4) ? RANDOM_PICK(r, steps) : (int64_t)random_bits(r),
                          random_one_in(r, 4) ? RANDOM_PICK(r, times) : load_f64(&(uint64_t){random_bits(r) >> 2}),
                          value};
}

static void assert_summary(const struct block *b, const struct point *given)
{
    struct block sum = {.lowest_step = INT64_MAX,
                        .highest_step = INT64_MIN,
                        .earliest = NAN,
                        .latest = NAN,
                        .min = INFINITY,
                        .max = -INFINITY,
                        .min_positive = INFINITY,
                        .rising = true};
    double magnitude = 0;
    for (size_t i = 0; i < b->count; i++) {
        const double value = number_real(given[i].value);
        sum.rising = sum.rising && (i == 0 || given[i].step > given[i - 1].step);
        sum.lowest_step = MIN(sum.lowest_step, given[i].step);
        sum.highest_step = MAX(sum.highest_step, given[i].step);
        sum.earliest = fmin(sum.earliest, given[i].wall_time);
        sum.latest = fmax(sum.latest, given[i].wall_time);
        if (!isfinite(value)) {
            sum.nonfinite++;
            continue;
        }
        sum.min = fmin(sum.min, value);
        sum.max = fmax(sum.max, value);
        sum.min_positive = value > 0 ? fmin(sum.min_positive, value) : sum.min_positive;
        sum.sum += value;
        magnitude += fabs(value);
    }
    assert_true(b->rising == sum.rising && b->lowest_step == sum.lowest_step && b->highest_step == sum.highest_step);
    assert_true(isnan(sum.earliest) ? isnan(b->earliest) : b->earliest == sum.earliest && b->latest == sum.latest);
    assert_true(b->min == sum.min && b->max == sum.max && b->min_positive == sum.min_positive);
    assert_true(isinf(magnitude) || fabs(b->sum - sum.sum) <= magnitude * 1e-13);
    assert_int_equal(b->nonfinite, sum.nonfinite);
}

TEST(points_come_back_bit_for_bit_with_a_true_summary)
{
    struct random r = {1};
    struct block_builder builder = {0};
    for (int round = 0; round < 400; round++) {
        struct point given[BLOCK_POINTS];
        const enum number_type type = (enum number_type)random_below(&r, NUMBER_U64 + 1);
        const size_t count = round % 8 ? 1 + random_below(&r, round % 2 ? 4 : BLOCK_POINTS) : BLOCK_POINTS;
        const size_t wildness = 1 + random_below(&r, 3) * 400;
        for (size_t i = 0; i < count; i++) {
            given[i] = (struct point){(int64_t)i * 10, 1.7e9 + (double)i + random_real(&r), random_value(&r, type)};
            if (random_one_in(&r, wildness))
                given[i] = wild_point(&r, given[i].value);
            assert_true(builder_accepts(&builder, type));
            builder_add(&builder, given[i].step, given[i].wall_time, given[i].value);
        }
        assert_int_equal(builder_accepts(&builder, type), count < BLOCK_POINTS);
        assert_false(builder_accepts(&builder, type == NUMBER_F32 ? NUMBER_F64 : NUMBER_F32));
        struct block *const b = builder_seal(&builder, NULL);
        struct block_points unpacked;
        block_unpack(b, &unpacked);
        assert_int_equal(b->count, count);
        for (size_t i = 0; i < count; i++) {
            assert_true(point_equal(block_point(b, i), given[i]));
            assert_true(point_equal((struct point){unpacked.steps[i], unpacked.times[i], given[i].value}, given[i]));
            assert_true(unpacked.values[i] == number_real(given[i].value) || isnan(number_real(given[i].value)));
        }
        assert_summary(b, given);
        struct block *const sent = block_from_packed(block_packed(b));
        assert_summary(sent, given);
        assert_true(point_equal(block_point(sent, b->count - 1U), given[b->count - 1]));
        block_release(sent);
        block_release(b);
    }
    assert_null(builder_seal(&builder, NULL));
    builder_free(&builder);
}

TEST(changes_of_every_width_come_back)
{
    struct block_builder builder = {0};
    for (unsigned bits = 0; bits < 64; bits++) {
        const uint64_t power = UINT64_C(1) << bits;
        const uint64_t sums[] = {0, power, 0, power - 1, 0, power + 1, 0};
        for (size_t i = 0; i < COUNT_OF(sums); i++)
            builder_add(&builder, (int64_t)sums[i], load_f64(&sums[i]), number_f32(1));
        struct block *const b = builder_seal(&builder, NULL);
        int64_t steps[BLOCK_POINTS];
        struct block_points unpacked;
        block_steps(b, steps);
        block_unpack(b, &unpacked);
        assert_memory_equal(steps, sums, sizeof sums);
        assert_memory_equal(unpacked.steps, sums, sizeof sums);
        assert_memory_equal(unpacked.times, sums, sizeof sums);
        block_release(b);
    }
    builder_free(&builder);
}
