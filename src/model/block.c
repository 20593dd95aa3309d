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
    uint64_t pace;
    size_t paced_left;
};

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

static const uint8_t *changes_start(const struct block *b)
{
    return b->data + b->count * block_value_size((enum number_type)b->type);
}

static inline struct walk walk_start(const struct block *b)
{
    struct walk w = {changes_start(b), (uint64_t)b->first_step, load_u64(&b->first_time), .paced_left = b->paced};
    w.pace = b->paced ? next_change(&w) : 0;
    return w;
}

static inline void walk_advance_step(struct walk *w)
{
    w->step += w->paced_left ? w->pace : next_change(w);
    w->paced_left -= w->paced_left > 0;
}

static inline void walk_advance(struct walk *w)
{
    walk_advance_step(w);
    w->time_bits += next_change(w);
}

void block_steps(const struct block *b, int64_t steps[BLOCK_POINTS])
{
    const size_t count = b->count;
    struct walk w = walk_start(b);
    if (b->paced == count - 1) {
        for (size_t i = 0; i < count; i++)
            steps[i] = (int64_t)(w.step + i * w.pace);
        return;
    }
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
    return index <= b->paced ? (int64_t)((uint64_t)b->first_step + index * walk_start(b).pace)
                             : block_point(b, index).step;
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

struct value_summary {
    double min, max, sum;
};

static inline struct value_summary summary_join(struct value_summary a, struct value_summary b)
{
    return (struct value_summary){MIN(b.min, a.min), MAX(b.max, a.max), a.sum + b.sum};
}

/* In four lanes, so that no addition waits for the one before. */
static struct value_summary summary_of(const double *values, size_t count)
{
    const struct value_summary none = {INFINITY, -INFINITY};
    struct value_summary lanes[] = {none, none, none, none};
    size_t i = 0;
    for (; i + COUNT_OF(lanes) <= count; i += COUNT_OF(lanes)) {
#pragma GCC unroll 4
        for (size_t j = 0; j < COUNT_OF(lanes); j++)
            lanes[j] = summary_join(lanes[j], (struct value_summary){values[i + j], values[i + j], values[i + j]});
    }
    for (; i < count; i++)
        lanes[0] = summary_join(lanes[0], (struct value_summary){values[i], values[i], values[i]});
    return summary_join(summary_join(lanes[0], lanes[1]), summary_join(lanes[2], lanes[3]));
}

static void summarize_values(struct block *b)
{
    double values[BLOCK_POINTS];
    size_t count = b->count;
    block_values(b, values);
    struct value_summary all = summary_of(values, count);
    if (!isfinite(all.sum)) {
        count = 0;
        for (size_t i = 0; i < b->count; i++)
            if (isfinite(values[i]))
                values[count++] = values[i];
        all = summary_of(values, count);
    }
    double min_positive = all.min > 0 ? all.min : (double)INFINITY;
    for (size_t i = 0; all.min <= 0 && all.max > 0 && i < count; i++)
        min_positive = MIN(values[i] > 0 ? values[i] : (double)INFINITY, min_positive);
    b->nonfinite = (uint16_t)(b->count - count);
    b->min = all.min;
    b->max = all.max;
    b->sum = all.sum;
    b->min_positive = min_positive;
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

/* The caller fills in the data, and then summarizes it. */
static struct block *allocate(enum number_type type, size_t count, size_t data_len)
{
    struct block *const b = xmalloc(MAX(offsetof(struct block, data) + data_len, sizeof *b));
    *b = (struct block){.count = (uint16_t)count,
                        .references = 1,
                        .type = (uint8_t)type,
                        .rising = true,
                        .ordered = true,
                        .data_len = (uint16_t)data_len};
    return b;
}

/* Once its first and last steps and times are set. */
static void summarize(struct block *b, bool is_irregular)
{
    b->lowest_step = b->first_step;
    b->highest_step = b->last_step;
    b->earliest = b->first_time;
    b->latest = b->last_time;
    summarize_values(b);
    if (is_irregular)
        summarize_irregular(b);
}

struct block *builder_seal(struct block_builder *b, const struct log_file *file)
{
    if (b->count == 0)
        return NULL;
    const size_t value_bytes = b->count * block_value_size((enum number_type)b->type);
    const size_t delta_bytes = (size_t)(b->deltas - deltas_start(b));
    struct block *const made = allocate((enum number_type)b->type, b->count, value_bytes + delta_bytes);
    made->file = file;
    made->paced = b->paced;
    made->first_step = b->first_step;
    made->last_step = b->last_step;
    made->first_time = b->first_time;
    made->last_time = b->last_time;
    memcpy(made->data, b->values, value_bytes);
    memcpy(made->data + value_bytes, deltas_start(b), delta_bytes);
    summarize(made, b->irregular);
    b->count = b->paced = 0;
    b->irregular = false;
    b->deltas = deltas_start(b);
    return made;
}

struct packed_points block_packed(const struct block *b)
{
    return (struct packed_points){(enum number_type)b->type,     b->count, b->paced, b->first_step, b->first_time,
                                  bytes_at(b->data, b->data_len)};
}

static inline bool has_change(const struct walk *w, const uint8_t *end)
{
    return w->deltas < end && change_len(*w->deltas) <= (size_t)(end - w->deltas);
}

/* Finds the last step and time. False unless the changes fill the data exactly. */
static bool walk_untrusted(struct block *b, bool *is_irregular)
{
    const uint8_t *const end = b->data + b->data_len;
    if (b->paced && !has_change(&(struct walk){changes_start(b)}, end))
        return false;
    struct walk w = walk_start(b);
    size_t left = b->count - 1U;
    for (; left && (w.paced_left || has_change(&w, end)); left--) {
        const struct walk before = w;
        walk_advance_step(&w);
        if (!has_change(&w, end))
            break;
        w.time_bits += next_change(&w);
        if (!point_advances((int64_t)before.step, load_f64(&before.time_bits), (int64_t)w.step, load_f64(&w.time_bits)))
            *is_irregular = true;
    }
    b->last_step = (int64_t)w.step;
    b->last_time = load_f64(&w.time_bits);
    return !left && w.deltas == end;
}

struct block *block_from_packed(struct packed_points p)
{
    if (p.paced >= p.count || p.count > BLOCK_POINTS || p.data.len < p.count * block_value_size(p.type) ||
        p.data.len > UINT16_MAX)
        return NULL;
    struct block *const b = allocate(p.type, p.count, p.data.len);
    bool is_irregular = false;
    b->paced = (uint16_t)p.paced;
    b->first_step = p.first_step;
    b->first_time = p.first_time;
    memcpy(b->data, p.data.data, p.data.len);
    if (!walk_untrusted(b, &is_irregular)) {
        free(b);
        return NULL;
    }
    summarize(b, is_irregular);
    return b;
}

void builder_free(struct block_builder *b)
{
    free(b->values);
    *b = (struct block_builder){0};
}
