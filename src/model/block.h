/* A few hundred consecutive points of one series from one file, packed, with the summary that lets most queries skip
 * them without unpacking. A reader builds a block and hands it over; from then on it never changes, and only the main
 * thread counts references to it. */
#pragma once

#include "base/alloc.h"
#include "base/hash.h"
#include "base/number.h"

enum { BLOCK_POINTS = 512 };

struct point {
    int64_t step;
    double wall_time;
    struct number value; /* for kinds other than scalars, the entry's position in its file: see entry.h */
};

/* Bit for bit. */
static inline bool point_same(struct point a, struct point b)
{
    return a.step == b.step && load_u64(&a.wall_time) == load_u64(&b.wall_time) && a.value.natural == b.value.natural;
}

static inline uint64_t point_hash(struct point p)
{
    return hash_mix(hash_mix(hash_mix(0, (uint64_t)p.step), load_u64(&p.wall_time)), p.value.natural);
}

struct block {
    const struct log_file *file;
    int64_t first_step, last_step, lowest_step, highest_step;
    double first_time, last_time, earliest, latest;
    double min, max, sum; /* over finite values; min > max if there are none */
    double min_positive;  /* infinite if there is none */
    uint16_t count, nonfinite, references;
    uint8_t type;     /* enum number_type */
    bool rising : 1;  /* each step is above the one before */
    bool ordered : 1; /* none is below the one before */
    uint16_t data_len;
    uint16_t paced; /* so many points after the first are as many steps after the one before as the second is */
    /* The values, then for each later point the change in step and in the time's bit pattern: see put_change. Of the
     * paced points, only the first has its change in step. */
    uint8_t data[];
};

/* A block unpacked. */
struct block_points {
    int64_t steps[BLOCK_POINTS];
    double times[BLOCK_POINTS], values[BLOCK_POINTS];
};

struct block *block_retain(struct block *b);
void block_release(struct block *b);

struct number block_value(const struct block *b, size_t index);
void block_values(const struct block *b, double values[BLOCK_POINTS]);
/* Its summary and its first values. */
PREFETCHES void block_prefetch(const struct block *b)
{
    prefetch(b, sizeof *b + 64 * sizeof(float));
}

/* Cheaper than block_unpack. */
void block_steps(const struct block *b, int64_t steps[BLOCK_POINTS]);
void block_unpack(const struct block *b, struct block_points *out);
/* The position of the first value that equals `wanted`, or that is not finite if `wanted` is NaN. There must be one. */
size_t block_find(const struct block *b, double wanted);
/* Cheaper than block_point. */
int64_t block_step(const struct block *b, size_t index);
struct point block_point(const struct block *b, size_t index);

/* A new block of the points that are not flagged. At least one must be unflagged. */
struct block *block_without(const struct block *b, const bool flagged[BLOCK_POINTS]);
/* Takes over one reference, and returns a block with `steps` added to every step. */
struct block *block_shift(struct block *b, int64_t steps);
/* The blocks must be of one file and type, and fit in one. */
struct block *block_join(const struct block *a, const struct block *b);

/* A block's points without its summary, which is all that another process needs to make the block again. */
struct packed_points {
    enum number_type type;
    uint32_t count, paced;
    int64_t first_step;
    double first_time;
    struct bytes data;
};

/* Borrows from the block. */
struct packed_points block_packed(const struct block *b);
/* The points are untrusted. NULL unless the data holds exactly `count` of them, from 1 to BLOCK_POINTS. */
struct block *block_from_packed(struct packed_points p);

/* Collects points for a block. A zeroed one is empty. */
struct block_builder {
    uint8_t *values, *deltas, *deltas_end;
    int64_t first_step, last_step;
    double first_time, last_time;
    uint64_t pace;
    uint16_t count, capacity, paced;
    uint8_t type;
    bool irregular; /* steps or times do not simply advance */
};

static inline size_t block_value_size(enum number_type type)
{
    return type == NUMBER_F32 ? sizeof(float) : sizeof(uint64_t);
}

static inline bool builder_accepts(const struct block_builder *b, enum number_type type)
{
    return b->count == 0 || (b->count < BLOCK_POINTS && b->type == type);
}

void builder_make_room(struct block_builder *b, enum number_type type);

enum { WIDEST_CHANGE = 1 + sizeof(uint64_t), WIDEST_STEP_AND_TIME = 2 * WIDEST_CHANGE };

/* A zigzag number in 7 bits a byte. The zeros at the low end of its first byte count the bytes that follow, so that
 * neither writing nor reading branches on a length, which for times is unpredictable. May write up to WIDEST_CHANGE
 * bytes. */
static inline uint8_t *put_change(uint8_t *out, uint64_t change)
{
    const uint64_t coded = change << 1 ^ (0 - (change >> 63));
    if (coded >> 56) {
        *out = 0;
        memcpy(out + 1, &coded, sizeof coded);
        return out + WIDEST_CHANGE;
    }
    const unsigned more = (63U ^ (unsigned)__builtin_clzll(coded | 1)) * 37 >> 8; /* divided by 7 */
    memcpy(out, &(uint64_t){(coded << 1 | 1) << more}, sizeof coded);
    return out + 1 + more;
}

static inline bool point_advances(int64_t last_step, double last_time, int64_t step, double wall_time)
{
    return step > last_step && (wall_time >= last_time || load_u64(&wall_time) == load_u64(&last_time));
}

/* Only if builder_accepts. */
__attribute__((always_inline)) static inline void builder_add(struct block_builder *b, int64_t step, double wall_time,
                                                              struct number value)
{
    if (b->count == 0 || b->count == b->capacity || b->deltas_end - b->deltas < WIDEST_STEP_AND_TIME)
        builder_make_room(b, value.type);
    /* Load the fields first: the compiler must assume that a store through a byte pointer aliases them. */
    const size_t index = b->count++;
    uint8_t *const values = b->values;
    uint8_t *const deltas = b->deltas;
    const int64_t last_step = b->last_step;
    const double last_time = b->last_time;
    b->last_step = step;
    b->last_time = wall_time;
    if (index == 0) {
        b->first_step = step;
        b->first_time = wall_time;
    } else {
        if (!point_advances(last_step, last_time, step, wall_time))
            b->irregular = true;
        const uint64_t advance = (uint64_t)step - (uint64_t)last_step;
        b->pace = index == 1 ? advance : b->pace;
        const bool is_paced = b->paced == index - 1 && advance == b->pace;
        b->paced += is_paced;
        uint8_t *const time_at = is_paced && index > 1 ? deltas : put_change(deltas, advance);
        b->deltas = put_change(time_at, load_u64(&wall_time) - load_u64(&last_time));
    }
    if (value.type == NUMBER_F32)
        memcpy(values + index * sizeof(float), &(float){(float)value.real}, sizeof(float));
    else
        memcpy(values + index * sizeof(uint64_t), &value.natural, sizeof(uint64_t));
}

/* Prefetches the memory to which the next float32 point will be written. */
PREFETCHES void builder_prefetch(const struct block_builder *b)
{
    if (b->values) {
        __builtin_prefetch(b->values + b->count * sizeof(float), 1);
        __builtin_prefetch(b->deltas, 1);
    }
}

/* Makes a block of the points so far, with one reference, and starts afresh. NULL if there are none. */
struct block *builder_seal(struct block_builder *b, const struct log_file *file);
void builder_free(struct block_builder *b);
