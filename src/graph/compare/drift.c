#include "graph/compare/drift.h"

#include "base/human.h"
#include "graph/attr_text.h"

#include <math.h>

enum { PIECE_ELEMENTS = 16384 };

/* A long double holds the difference of two 64-bit integers, and the square of any double. */
struct sums {
    long double largest, moved, size; /* squares: of the largest move, of all the moves, and of A */
    uint64_t finite;
};

struct element {
    long double real, imaginary;
};

static long double widen(struct number n)
{
    if (n.type == NUMBER_I64)
        return (long double)n.integer;
    return n.type == NUMBER_U64 ? (long double)n.natural : (long double)n.real;
}

static struct element element_at(enum dtype type, const uint8_t *piece, size_t index)
{
    const struct dtype_info *const info = dtype_info(type);
    const uint8_t *const at = piece + index * info->size;
    return (struct element){widen(dtype_load(type, at)),
                            info->class == CLASS_COMPLEX ? widen(dtype_load(type, at + info->size / 2)) : 0};
}

static bool is_same(long double a, long double b)
{
    return a == b || (isnan(a) && isnan(b));
}

static void add_pair(struct drift *d, struct sums *s, struct element a, struct element b, uint64_t times)
{
    const bool finite_a = isfinite(a.real) && isfinite(a.imaginary);
    const bool finite_b = isfinite(b.real) && isfinite(b.imaginary);
    const bool changed = !is_same(a.real, b.real) || !is_same(a.imaginary, b.imaginary);
    d->changed += changed ? times : 0;
    d->nonfinite[SIDE_A] += finite_a ? 0 : times;
    d->nonfinite[SIDE_B] += finite_b ? 0 : times;
    if (!finite_a || !finite_b) {
        d->nonfinite_changed = d->nonfinite_changed || changed;
        return;
    }
    const struct element move = {b.real - a.real, b.imaginary - a.imaginary};
    const long double square = move.real * move.real + move.imaginary * move.imaginary;
    s->largest = MAX(s->largest, square);
    s->moved += square * (long double)times;
    s->size += (a.real * a.real + a.imaginary * a.imaginary) * (long double)times;
    s->finite += times;
}

/* The usual case, many times faster. Adds nothing, and is false, if an element is not finite. */
static bool add_floats(struct drift *d, struct sums *s, uint8_t *const pieces[SIDES], size_t count)
{
    double largest = 0;
    double moved = 0;
    double size = 0;
    uint64_t changed = 0;
    for (size_t i = 0; i < count; i++) {
        const double a = (double)load_f32(pieces[SIDE_A] + i * sizeof(float));
        const double move = (double)load_f32(pieces[SIDE_B] + i * sizeof(float)) - a;
        largest = MAX(largest, move * move);
        moved += move * move;
        size += a * a;
        changed += move != 0;
    }
    if (!isfinite(moved))
        return false;
    d->changed += changed;
    *s = (struct sums){MAX(s->largest, (long double)largest), s->moved + (long double)moved,
                       s->size + (long double)size, s->finite + count};
    return true;
}

/* The number of elements to compare one by one. The rest of both tensors only repeat their last stored element. */
static uint64_t varied_count(const struct tensor t[SIDES])
{
    return MIN(t[SIDE_A].count, MAX(MAX(t[SIDE_A].stored, t[SIDE_B].stored), 1));
}

struct scan {
    const struct tensor *t;
    const atomic_bool *cancelled;
    uint8_t *pieces[SIDES];
    size_t count;         /* in the pieces */
    float *narrow[SIDES]; /* from dtype_tabulate, for a narrow float */
};

static bool read_pieces(struct scan *s, uint64_t first, struct error *err)
{
    s->count = MIN(varied_count(s->t) - first, PIECE_ELEMENTS);
    if (s->cancelled && *s->cancelled)
        return FAIL(err, "cancelled");
    return tensor_read(&s->t[SIDE_A], first, s->count, s->pieces[SIDE_A], err) &&
           tensor_read(&s->t[SIDE_B], first, s->count, s->pieces[SIDE_B], err);
}

static bool scan_bytes(struct scan *s, bool *same, struct error *err)
{
    *same = s->t[SIDE_A].dtype == s->t[SIDE_B].dtype;
    for (uint64_t first = 0; *same && first < varied_count(s->t); first += s->count) {
        if (!read_pieces(s, first, err))
            return false;
        *same = memcmp(s->pieces[SIDE_A], s->pieces[SIDE_B], s->count * dtype_info(s->t->dtype)->size) == 0;
    }
    return true;
}

/* Turns a piece of narrow floats into float32, in place. */
static void widen_piece(const struct scan *s, enum side side)
{
    const size_t size = dtype_info(s->t[side].dtype)->size;
    uint8_t *const piece = s->pieces[side];
    for (size_t i = s->narrow[side] ? s->count : 0; i-- > 0;)
        memcpy(piece + i * sizeof(float), &s->narrow[side][size == 1 ? piece[i] : load_u16(piece + 2 * i)],
               sizeof(float));
}

static bool scan_numbers(struct scan *s, struct drift *d, struct error *err)
{
    const struct tensor *const t = s->t;
    const uint64_t varied = varied_count(t);
    enum dtype types[SIDES];
    EACH_SIDE (side) {
        const struct dtype_info *const info = dtype_info(t[side].dtype);
        s->narrow[side] = info->class == CLASS_FLOAT ? dtype_tabulate(t[side].dtype, varied) : NULL;
        const bool is_single = s->narrow[side] || (info->class == CLASS_FLOAT && info->size == sizeof(float));
        types[side] = is_single ? DTYPE_FLOAT32 : t[side].dtype;
    }
    const bool are_floats = types[SIDE_A] == DTYPE_FLOAT32 && types[SIDE_B] == DTYPE_FLOAT32 && varied == t->count;
    struct sums sums = {0};
    for (uint64_t first = 0; first < varied; first += s->count) {
        if (!read_pieces(s, first, err))
            return false;
        EACH_SIDE (side)
            widen_piece(s, side);
        if (are_floats && add_floats(d, &sums, s->pieces, s->count))
            continue;
        for (size_t i = 0; i < s->count; i++)
            add_pair(d, &sums, element_at(types[SIDE_A], s->pieces[SIDE_A], i),
                     element_at(types[SIDE_B], s->pieces[SIDE_B], i),
                     first + i + 1 == varied ? t->count - varied + 1 : 1);
    }
    if (sums.finite) {
        d->max_abs = (double)sqrtl(sums.largest);
        d->distance = (double)sqrtl(sums.moved);
        d->size = (double)sqrtl(sums.size);
        d->relative = sums.size > 0 ? (double)sqrtl(sums.moved / sums.size) : sums.moved > 0 ? (double)INFINITY : 0;
    }
    return true;
}

static void scan_strings(struct drift *d, const struct tensor t[SIDES])
{
    const uint64_t varied = varied_count(t);
    for (uint64_t i = 0; i < varied; i++)
        if (!bytes_equal(tensor_string(&t[SIDE_A], i), tensor_string(&t[SIDE_B], i)))
            d->changed += i + 1 == varied ? t->count - i : 1;
}

bool drift_measure(struct drift *out, const struct tensor t[SIDES], const atomic_bool *cancelled, struct error *err)
{
    *out = (struct drift){.count = t->count, .max_abs = NAN, .relative = NAN};
    out->is_of_floats =
        dtype_info(t[SIDE_A].dtype)->class == CLASS_FLOAT && dtype_info(t[SIDE_B].dtype)->class == CLASS_FLOAT;
    if (t[SIDE_A].dtype == DTYPE_STRING && t[SIDE_B].dtype == DTYPE_STRING) {
        scan_strings(out, t);
        return true;
    }
    EACH_SIDE (side)
        if (!dtype_info(t[side].dtype)->size)
            return FAIL(err, "its elements are not numbers");

    struct scan s = {t, cancelled};
    bool same;
    EACH_SIDE (side)
        s.pieces[side] = xmalloc(CLAMP(t->count, 1, PIECE_ELEMENTS) * LARGEST_ELEMENT);
    const bool read = scan_bytes(&s, &same, err) && (same || scan_numbers(&s, out, err));
    EACH_SIDE (side) {
        free(s.pieces[side]);
        free(s.narrow[side]);
    }
    return read;
}

const struct attr *difference_type(struct differences *d, struct handle type)
{
    struct buffer text = {0};
    type_describe(&text, type, "?");
    const struct attr *const attr = difference_text(d, buffer_bytes(&text));
    buffer_free(&text);
    return attr;
}

static struct shape keep_shape(struct shape shape, struct arena *arena)
{
    shape.sizes = (const void *)arena_copy(arena, bytes_at(shape.sizes, shape.rank * sizeof *shape.sizes)).data;
    return shape;
}

bool compare_types(struct differences *d, struct difference about, const struct handle types[SIDES])
{
    const enum dtype a = dtype_base(types[SIDE_A].dtype);
    const enum dtype b = dtype_base(types[SIDE_B].dtype);
    const bool reshaped = types[SIDE_A].shape.has_rank && types[SIDE_B].shape.has_rank &&
                          !shape_equal(types[SIDE_A].shape, types[SIDE_B].shape);
    if (a != b) {
        about.change = CHANGE_DTYPE;
        EACH_SIDE (side)
            about.was[side] = difference_item(d, ATTR_TYPE, (union attr_item){.type = side == SIDE_A ? a : b});
        differences_add(d, about);
    }
    if (reshaped) {
        about.change = CHANGE_SHAPE;
        EACH_SIDE (side)
            about.was[side] =
                difference_item(d, ATTR_SHAPE, (union attr_item){.shape = keep_shape(types[side].shape, &d->arena)});
        differences_add(d, about);
    }
    return !reshaped && (a == b || (dtype_info(a)->size && dtype_info(b)->size));
}

/* The elements of a small tensor; NULL for a larger one, or if an attribute could not hold them exactly. */
static const struct attr *elements_of(struct differences *d, const struct tensor *t)
{
    if (t->count > SHOWN_ELEMENTS || (t->dtype != DTYPE_STRING && !dtype_is_real(t->dtype)))
        return NULL;
    union attr_item *const items = ARENA_NEW(&d->arena, union attr_item, t->count);
    struct attr *const attr = ARENA_NEW(&d->arena, struct attr, 1);
    *attr = (struct attr){.items = items, .count = (uint32_t)t->count, .is_list = t->shape.rank > 0};
    for (size_t i = 0; i < t->count; i++) {
        const struct number n = tensor_number(t, i);
        if (t->dtype == DTYPE_STRING) {
            enum { LONGEST = 1000 };
            if (tensor_string(t, i).len > LONGEST)
                return NULL;
            attr->kind = ATTR_STRING;
            items[i].text = arena_copy(&d->arena, tensor_string(t, i));
        } else if (n.type == NUMBER_F32) {
            attr->kind = ATTR_FLOAT;
            items[i].real = (float)n.real;
        } else if (n.type == NUMBER_I64 || (n.type == NUMBER_U64 && n.natural <= INT64_MAX)) {
            attr->kind = t->dtype == DTYPE_BOOL ? ATTR_BOOL : ATTR_INT;
            items[i].integer = n.integer;
        } else {
            return t->count == 1 ? difference_text(d, bytes_of(human_exact(n).text)) : NULL;
        }
    }
    return attr;
}

static bool measure(struct differences *d, struct difference *about, struct tensor_source *source,
                    const void *const which[SIDES], struct error *err)
{
    struct tensor t[SIDES];
    EACH_SIDE (side)
        if (!source->open(source, side, which[side], &t[side], err))
            return false;
    /* What is stored may be more exact than what a graph declares. */
    if (!shape_equal(t[SIDE_A].shape, t[SIDE_B].shape) || t[SIDE_A].count != t[SIDE_B].count) {
        about->group = IN_MODEL;
        compare_types(d, *about, (struct handle[]){{.shape = t[SIDE_A].shape}, {.shape = t[SIDE_B].shape}});
        return false;
    }
    if (!drift_measure(&about->drift, t, d->cancelled, err))
        return false;
    /* Verify the checksums, so that corruption is not reported as a changed weight. */
    for (enum side side = SIDE_A; about->drift.changed && side < SIDES; side++) {
        if (!source->verify(source, side, err))
            return false;
        about->was[side] = elements_of(d, &t[side]);
    }
    return true;
}

/* Integers are sizes, indices and counters, which must be exact. */
static bool is_tolerated(const struct differences *d, const struct drift *drift)
{
    return d->has_tolerance && drift->is_of_floats && !drift->nonfinite_changed &&
           (!drift->changed || drift->relative <= d->tolerance);
}

/* Takes back the change of type, which was listed last. */
static void tolerate(struct differences *d, const struct difference *about)
{
    const bool is_retyped =
        d->list.len && VEC_LAST(&d->list).change == CHANGE_DTYPE && VEC_LAST(&d->list).name.data == about->name.data;
    d->list.len -= is_retyped;
    d->tolerated += is_retyped || about->drift.changed;
    d->most_tolerated = fmax(d->most_tolerated, about->drift.relative);
}

void compare_values(struct differences *d, struct difference about, struct tensor_source *source,
                    const void *const which[SIDES])
{
    struct error err;
    err.text[0] = '\0';
    const bool measured = measure(d, &about, source, which, &err);
    d->tensors += measured;
    if (!measured && err.text[0]) {
        error_prefix(&err, "%.*s: ", (int)MIN(about.name.len, sizeof err.text / 2), about.name.data);
        differences_gap(d, err.text);
    }
    const bool is_accepted = measured && is_tolerated(d, &about.drift);
    if (is_accepted)
        tolerate(d, &about);
    if (!measured || !about.drift.changed || is_accepted)
        return;
    about.change = CHANGE_VALUE;
    if (about.drift.nonfinite_changed && about.drift.count > 1) {
        about.field = name_of("nonfinite");
        EACH_SIDE (side)
            about.was[side] =
                difference_item(d, ATTR_INT, (union attr_item){.integer = (int64_t)about.drift.nonfinite[side]});
    }
    differences_add(d, about);
}
