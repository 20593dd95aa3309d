#include "model/block.h"

#include "base/alloc.h"

#include <math.h>

struct block *block_retain(struct block *b)
{
    b->references++;
    return b;
}

void block_release(struct block *b)
{
    if (--b->references == 0)
        free(b);
}

struct number block_value(const struct block *b, size_t index)
{
    if (b->type == NUMBER_F32)
        return number_f32(load_f32(b->data + index * sizeof(float)));
    return (struct number){.type = (enum number_type)b->type, .natural = load_u64(b->data + index * sizeof(uint64_t))};
}

void block_values(const struct block *b, double values[BLOCK_POINTS])
{
    const size_t count = b->count;
    if (b->type == NUMBER_F32) {
        for (size_t i = 0; i < count; i++)
            values[i] = (double)load_f32(b->data + i * sizeof(float));
    } else {
        for (size_t i = 0; i < count; i++)
            values[i] = number_real(block_value(b, i));
    }
}

size_t block_find(const struct block *b, double wanted)
{
    size_t i = 0;
    if (b->type == NUMBER_F32 && !isnan(wanted)) {
        while (load_f32(b->data + i * sizeof(float)) != (float)wanted)
            i++;
    }
    while (isnan(wanted) ? isfinite(number_real(block_value(b, i))) : number_real(block_value(b, i)) != wanted)
        i++;
    return i;
}

/* A position among a block's steps and times. */
struct walk {
    const uint8_t *deltas;
    uint64_t step, time_bits;
};

static struct walk walk_start(const struct block *b)
{
    return (struct walk){b->data + b->count * block_value_size((enum number_type)b->type), (uint64_t)b->first_step,
                         load_u64(&b->first_time)};
}

static inline unsigned change_len(unsigned first_byte)
{
    return first_byte ? (unsigned)__builtin_ctz(first_byte) + 1 : WIDEST_CHANGE;
}

/* Loads the eight bytes that end where the change ends. The values precede it, so this stays inside the block, whereas
 * loading forwards could overrun it. */
static inline uint64_t next_change(struct walk *w)
{
    const unsigned first = *w->deltas;
    uint64_t coded = first >> 1;
    if (first & 1) {
        w->deltas++;
    } else {
        const unsigned len = change_len(first);
        w->deltas += len;
        coded = load_u64(w->deltas - sizeof coded) >> (first ? 64 - 7 * len : 0);
    }
    return coded >> 1 ^ (0 - (coded & 1));
}

static inline void walk_advance(struct walk *w)
{
    w->step += next_change(w);
    w->time_bits += next_change(w);
}

static bool is_consecutive(const struct block *b)
{
    return b->rising && (uint64_t)b->last_step - (uint64_t)b->first_step == b->count - 1U;
}

void block_steps(const struct block *b, int64_t steps[BLOCK_POINTS])
{
    const size_t count = b->count;
    if (is_consecutive(b)) {
        for (size_t i = 0; i < count; i++)
            steps[i] = b->first_step + (int64_t)i;
        return;
    }
    struct walk w = walk_start(b);
    steps[0] = b->first_step;
    for (size_t i = 1; i < count; i++) {
        walk_advance(&w);
        steps[i] = (int64_t)w.step;
    }
}

void block_unpack(const struct block *b, struct block_points *out)
{
    struct walk w = walk_start(b);
    for (size_t i = 0, count = b->count;; walk_advance(&w)) {
        out->steps[i] = (int64_t)w.step;
        out->times[i] = load_f64(&w.time_bits);
        if (++i >= count)
            break;
    }
    block_values(b, out->values);
}

struct point block_point(const struct block *b, size_t index)
{
    if (index + 1 == b->count)
        return (struct point){b->last_step, b->last_time, block_value(b, index)};
    struct walk w = walk_start(b);
    for (size_t i = 0; i < index; i++)
        walk_advance(&w);
    return (struct point){(int64_t)w.step, load_f64(&w.time_bits), block_value(b, index)};
}

int64_t block_step(const struct block *b, size_t index)
{
    return is_consecutive(b) ? b->first_step + (int64_t)index : block_point(b, index).step;
}

static struct block *seal_and_free(struct block_builder *builder, const struct log_file *file)
{
    struct block *const made = builder_seal(builder, file);
    builder_free(builder);
    return made;
}

struct block *block_without(const struct block *b, const bool flagged[BLOCK_POINTS])
{
    struct block_points points = {0};
    struct block_builder builder = {0};
    block_unpack(b, &points);
    for (size_t i = 0; i < b->count; i++)
        if (!flagged[i])
            builder_add(&builder, points.steps[i], points.times[i], block_value(b, i));
    return seal_and_free(&builder, b->file);
}

static void add_block(struct block_builder *builder, const struct block *b, int64_t shift)
{
    struct block_points points = {0};
    block_unpack(b, &points);
    for (size_t i = 0; i < b->count; i++)
        builder_add(builder, (int64_t)((uint64_t)points.steps[i] + (uint64_t)shift), points.times[i],
                    block_value(b, i));
}

struct block *block_shift(struct block *b, int64_t steps)
{
    struct block_builder builder = {0};
    add_block(&builder, b, steps);
    struct block *const shifted = seal_and_free(&builder, b->file);
    block_release(b);
    return shifted;
}

struct block *block_join(const struct block *a, const struct block *b)
{
    struct block_builder builder = {0};
    add_block(&builder, a, 0);
    add_block(&builder, b, 0);
    return seal_and_free(&builder, a->file);
}

/* The bytes that `count` points take at the start of the data; more than `most` if they do not fit in that. */
static size_t packed_len(const uint8_t *data, size_t most, enum number_type type, size_t count)
{
    size_t len = count * block_value_size(type);
    for (size_t change = 2; change < 2 * count; change++) {
        if (len >= most)
            return SIZE_MAX;
        len += change_len(data[len]);
    }
    return len;
}

struct packed_points block_packed(const struct block *b)
{
    const enum number_type type = (enum number_type)b->type;
    return (struct packed_points){type, b->count, b->first_step, b->first_time,
                                  bytes_at(b->data, packed_len(b->data, SIZE_MAX, type, b->count))};
}

struct block *block_from_packed(struct packed_points p)
{
    if (!p.count || p.count > BLOCK_POINTS || packed_len(p.data.data, p.data.len, p.type, p.count) != p.data.len)
        return NULL;
    /* Fill in only the fields that unpacking needs. block_shift rebuilds the block, which computes its summary. */
    struct block *const bare = xmalloc(sizeof *bare + p.data.len);
    *bare = (struct block){.first_step = p.first_step,
                           .first_time = p.first_time,
                           .count = (uint16_t)p.count,
                           .references = 1,
                           .type = (uint8_t)p.type};
    memcpy(bare->data, p.data.data, p.data.len);
    return block_shift(bare, 0);
}

/* One allocation holds room for `capacity` values and then the deltas. */
static uint8_t *deltas_start(const struct block_builder *b)
{
    return b->values + b->capacity * block_value_size((enum number_type)b->type);
}

void builder_make_room(struct block_builder *b, enum number_type type)
{
    enum { FIRST_CAPACITY = 16, USUAL_DELTA_BYTES = 4, SLACK = 4 * WIDEST_CHANGE };
    if (b->count == 0 && b->values && b->type == type)
        return;
    const struct block_builder old = *b;
    const size_t used = old.count ? (size_t)(old.deltas - deltas_start(&old)) : 0;
    if (b->count == b->capacity)
        b->capacity = (uint16_t)CLAMP(b->capacity * 4, FIRST_CAPACITY, BLOCK_POINTS);
    b->type = (uint8_t)type;
    const size_t room = MAX((size_t)b->capacity * USUAL_DELTA_BYTES, 2 * used) + SLACK;
    b->values = xmalloc(b->capacity * block_value_size(type) + room);
    b->deltas = deltas_start(b) + used;
    b->deltas_end = deltas_start(b) + room;
    if (old.count) {
        memcpy(b->values, old.values, old.count * block_value_size(type));
        memcpy(deltas_start(b), deltas_start(&old), used);
    }
    free(old.values);
}

static void summarize_values(struct block *b)
{
    double values[BLOCK_POINTS];
    double min = INFINITY;
    double max = -INFINITY;
    double min_positive = INFINITY;
    double sum = 0;
    block_values(b, values);
    for (size_t i = 0, count = b->count; i < count; i++) {
        const double value = values[i];
        if (!isfinite(value)) {
            b->nonfinite++;
            continue;
        }
        min = MIN(value, min);
        max = MAX(value, max);
        sum += value;
    }
    for (size_t i = 0; min <= 0 && max > 0 && i < b->count; i++)
        min_positive = MIN(values[i] > 0 ? values[i] : (double)INFINITY, min_positive);
    b->min = min;
    b->max = max;
    b->sum = sum;
    b->min_positive = min > 0 ? min : min_positive;
}

static void summarize_irregular(struct block *b)
{
    struct block_points points;
    block_unpack(b, &points);
    for (size_t i = 0; i < b->count; i++) {
        b->rising = b->rising && (i == 0 || points.steps[i] > points.steps[i - 1]);
        b->ordered = b->ordered && (i == 0 || points.steps[i] >= points.steps[i - 1]);
        b->lowest_step = MIN(b->lowest_step, points.steps[i]);
        b->highest_step = MAX(b->highest_step, points.steps[i]);
        if (isnan(points.times[i]))
            continue;
        b->earliest = fmin(b->earliest, points.times[i]);
        b->latest = fmax(b->latest, points.times[i]);
    }
}

struct block *builder_seal(struct block_builder *b, const struct log_file *file)
{
    if (b->count == 0)
        return NULL;
    const size_t value_bytes = b->count * block_value_size((enum number_type)b->type);
    const size_t delta_bytes = (size_t)(b->deltas - deltas_start(b));
    struct block *const made = xmalloc(sizeof *made + value_bytes + delta_bytes);
    *made = (struct block){
        .file = file, .count = b->count, .references = 1, .type = b->type, .rising = true, .ordered = true};
    made->first_step = made->lowest_step = b->first_step;
    made->last_step = made->highest_step = b->last_step;
    made->first_time = made->earliest = b->first_time;
    made->last_time = made->latest = b->last_time;
    memcpy(made->data, b->values, value_bytes);
    memcpy(made->data + value_bytes, deltas_start(b), delta_bytes);
    summarize_values(made);
    if (b->irregular)
        summarize_irregular(made);
    b->count = 0;
    b->irregular = false;
    b->deltas = deltas_start(b);
    return made;
}

void builder_free(struct block_builder *b)
{
    free(b->values);
    *b = (struct block_builder){0};
}
