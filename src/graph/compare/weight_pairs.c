#include "graph/compare/weight_pairs.h"

#include "base/natural_order.h"
#include "base/words.h"

#include <math.h>

enum { SAMPLED = 64, MOST_PARTS = 24, MOST_SEARCH_STEPS = 16 << 20 };

enum evidence { BY_STEMS = 1, BY_PATH = 2, BY_NAME = 4, BY_SHAPE = 8, BY_CHECKSUM = 16 };

/* The surest first. Keys are numbered by position or by a counter, so they may shift. */
static const struct {
    unsigned evidence;
    enum pair_rule rule;
} passes[] = {
    {BY_STEMS, PAIR_EVEN},
    {BY_STEMS | BY_SHAPE | BY_CHECKSUM, PAIR_UNIQUE},
    {BY_STEMS | BY_SHAPE | BY_NAME, PAIR_UNIQUE},
    {BY_STEMS | BY_SHAPE, PAIR_EVEN},
    {BY_PATH | BY_SHAPE, PAIR_UNIQUE},
    {BY_STEMS | BY_SHAPE, PAIR_ALL},
    {BY_NAME, PAIR_UNIQUE},
    {BY_PATH, PAIR_UNIQUE},
};

static struct bytes own_name(const struct listed_weight *w)
{
    return w->name.len ? w->name : w->path;
}

static int compare_listed(const void *a, const void *b)
{
    const struct listed_weight *const x = a;
    const struct listed_weight *const y = b;
    const int order = natural_compare(own_name(x), own_name(y));
    return order ? order : natural_compare(x->path, y->path);
}

static uint64_t key_of(const struct listed_weight *w, unsigned evidence)
{
    uint64_t key = evidence & BY_STEMS ? hash_mix(hash_stem(w->path), hash_stem(w->name)) : 0;
    key = hash_mix(key, evidence & BY_PATH ? hash_bytes(w->path) : 0);
    key = hash_mix(key, evidence & BY_NAME ? hash_bytes(own_name(w)) : 0);
    key = hash_mix(key, evidence & BY_SHAPE ? hash_shape(w->type.shape) : 0);
    return hash_mix(key, evidence & BY_CHECKSUM ? w->checksum : 0);
}

/* A name such as "kernel" or "Variable" identifies nothing, even if just one is left on each side. */
static bool shares_name(const weight_list *list, size_t i)
{
    return (i > 0 && bytes_equal(own_name(&list->at[i]), own_name(&list->at[i - 1]))) ||
           (i + 1 < list->len && bytes_equal(own_name(&list->at[i]), own_name(&list->at[i + 1])));
}

struct matcher {
    struct pairing *pairing;
    const weight_list *lists;
    offer_list offers;
    struct arena arena;
    struct bytes *names[SIDES]; /* as plain_name gives them */
    double **samples[SIDES];    /* NULL for a tensor that has none */
};

static void pair_by_keys(struct matcher *m)
{
    for (size_t pass = 0; pass < COUNT_OF(passes); pass++) {
        EACH_SIDE (side)
            for (uint32_t i = 0; i < m->lists[side].len; i++)
                if (m->pairing->partner[side][i] == UNPAIRED &&
                    (passes[pass].evidence != BY_NAME || !shares_name(&m->lists[side], i)))
                    VEC_PUSH(&m->offers, (struct offer){key_of(&m->lists[side].at[i], passes[pass].evidence), i, side});
        pairing_settle(m->pairing, &m->offers, passes[pass].rule, NULL, NULL);
    }
}

/* The later passes are looser, and leave the optimizer's many look-alikes alone. */
static bool is_free(const struct matcher *m, enum side side, uint32_t i)
{
    return m->pairing->partner[side][i] == UNPAIRED && role_is_of_model(m->lists[side].at[i].role);
}

#define EACH_FREE(m, side, i)                               \
    for (uint32_t i = 0; (i) < (m)->lists[side].len; (i)++) \
        if (is_free(m, side, i))

/* With dots between its parts, and without those that PyTorch's wrappers put in, at any depth. */
static struct bytes plain_name(struct bytes path, struct arena *arena)
{
    uint8_t *const plain = arena_alloc(arena, path.len + 1);
    size_t len = 0;
    while (path.len) {
        for (struct bytes folder = bytes_cut(&path, '/'); folder.len;) {
            const struct bytes part = bytes_cut(&folder, '.');
            if (word_is_in(part, "module _orig_mod _forward_module _fsdp_wrapped_module _checkpoint_wrapped_module"))
                continue;
            memcpy(plain + len, part.data, part.len);
            len += part.len;
            plain[len++] = '.';
        }
    }
    return bytes_at(plain, len);
}

/* Takes off what the names of all the model's tensors start with, such as the attribute that holds it. */
static void drop_shared_start(struct matcher *m, enum side side)
{
    const struct bytes *first = NULL;
    size_t shared = SIZE_MAX;
    VEC_EACH (i, &m->lists[side]) {
        const struct bytes *const name = &m->names[side][i];
        if (!role_is_of_model(m->lists[side].at[i].role))
            continue;
        first = first ? first : name;
        size_t same = 0;
        for (size_t at = 0; at + 1 < MIN(name->len, first->len) && name->data[at] == first->data[at]; at++)
            same = name->data[at] == '.' ? at + 1 : same;
        shared = MIN(shared, same);
    }
    EACH_FREE(m, side, i)
    m->names[side][i] = bytes_from(m->names[side][i], shared);
}

/* Pairs a name of one side with the only name of the other that ends with it. */
static void pair_by_ending(struct matcher *m, enum side shorter)
{
    const enum side longer = !shorter;
    struct map whole = {0};
    EACH_FREE(m, shorter, i)
    {
        map_put(&whole, hash_bytes(m->names[shorter][i]), m);
        VEC_PUSH(&m->offers, (struct offer){hash_bytes(m->names[shorter][i]), i, shorter});
    }
    EACH_FREE(m, longer, i)
    {
        struct bytes ending = m->names[longer][i];
        for (int parts = 0; parts < MOST_PARTS && ending.len && !map_get(&whole, hash_bytes(ending)); parts++)
            bytes_cut(&ending, '.');
        VEC_PUSH(&m->offers, (struct offer){hash_bytes(ending), i, longer});
    }
    pairing_settle(m->pairing, &m->offers, PAIR_UNIQUE, NULL, NULL);
    map_free(&whole);
}

/* The first elements of each free tensor whose shape the other side has too. */
static void take_samples(struct matcher *m, struct tensor_source *source)
{
    struct map shapes[SIDES] = {0};
    EACH_SIDE (side)
        EACH_FREE(m, side, i)
    map_put(&shapes[side], hash_shape(m->lists[side].at[i].type.shape), m);
    EACH_SIDE (side) {
        m->samples[side] = ARENA_NEW(&m->arena, double *, m->lists[side].len);
        EACH_FREE(m, side, i)
        {
            const struct listed_weight *const w = &m->lists[side].at[i];
            struct tensor t;
            struct error ignored;
            uint8_t raw[SAMPLED * LARGEST_ELEMENT];
            if (!w->type.shape.has_rank || !map_get(&shapes[!side], hash_shape(w->type.shape)) ||
                !dtype_is_real(w->type.dtype) || !source->open(source, side, w->which, &t, &ignored) ||
                !tensor_read(&t, 0, MIN(t.count, SAMPLED), raw, &ignored))
                continue;
            m->samples[side][i] = ARENA_NEW(&m->arena, double, SAMPLED);
            for (size_t j = 0; j < MIN(t.count, SAMPLED); j++)
                m->samples[side][i][j] = number_real(dtype_load(t.dtype, raw + j * dtype_info(t.dtype)->size));
        }
    }
    EACH_SIDE (side)
        map_free(&shapes[side]);
}

/* Of what a renaming mostly keeps: the shape, the last part of the name, and the numbers of the layers. */
static uint64_t hash_likeness(const struct matcher *m, enum side side, uint32_t i)
{
    const struct listed_weight *const w = &m->lists[side].at[i];
    uint64_t hash = hash_mix(hash_shape(w->type.shape), hash_bytes(key_last_part(w->path)));
    for (struct bytes rest = m->names[side][i]; rest.len;) {
        const struct bytes part = bytes_cut(&rest, '.');
        hash = part.len && !hash_stem(part) ? hash_mix(hash, hash_bytes(part)) : hash;
    }
    return hash;
}

/* Tensors that start alike, such as norms that have hardly moved, are first paired within their layers. */
static void pair_equals(struct matcher *m, bool within_layers)
{
    EACH_SIDE (side) {
        EACH_FREE(m, side, i)
        {
            const uint64_t group =
                within_layers ? hash_likeness(m, side, i) : hash_shape(m->lists[side].at[i].type.shape);
            if (m->samples[side][i])
                VEC_PUSH(
                    &m->offers,
                    (struct offer){hash_mix(group, hash_bytes(bytes_at(m->samples[side][i], SAMPLED * sizeof(double)))),
                                   i, side});
        }
    }
    pairing_settle(m->pairing, &m->offers, PAIR_ALL, NULL, NULL);
}

/* The square of their relative difference. */
static double distance_between(const double *a, const double *b)
{
    double moved = 0, size = 0;
    for (size_t i = 0; i < SAMPLED; i++) {
        moved += (a[i] - b[i]) * (a[i] - b[i]);
        size += a[i] * a[i];
    }
    return size > 0 ? moved / size : (double)INFINITY;
}

/* As after a change of type, or a little more training. */
static void pair_nearest(struct matcher *m)
{
    const double farthest = 0.25 * 0.25;
    uint64_t *const likeness = ARENA_NEW(&m->arena, uint64_t, m->lists[SIDE_B].len);
    size_t steps = 0;
    EACH_FREE(m, SIDE_B, b)
    likeness[b] = m->samples[SIDE_B][b] ? hash_likeness(m, SIDE_B, b) : 0;
    EACH_FREE(m, SIDE_A, a)
    {
        if (!m->samples[SIDE_A][a] || (steps += m->lists[SIDE_B].len) > MOST_SEARCH_STEPS)
            continue;
        const uint64_t wanted = hash_likeness(m, SIDE_A, a);
        uint32_t nearest = UNPAIRED;
        double least = farthest;
        EACH_FREE(m, SIDE_B, b)
        {
            const double distance = likeness[b] == wanted && m->samples[SIDE_B][b]
                                        ? distance_between(m->samples[SIDE_A][a], m->samples[SIDE_B][b])
                                        : least;
            nearest = distance < least ? b : nearest;
            least = fmin(least, distance);
        }
        if (nearest != UNPAIRED)
            pairing_join(m->pairing, a, nearest);
    }
}

/* Once a model is known to be renamed, what has changed as well is paired if it has just one match. */
static void pair_the_rest(struct matcher *m)
{
    EACH_SIDE (side)
        EACH_FREE(m, side, i)
    VEC_PUSH(&m->offers, (struct offer){hash_likeness(m, side, i), i, side});
    pairing_settle(m->pairing, &m->offers, PAIR_UNIQUE, NULL, NULL);
}

size_t pair_weights(struct pairing *p, weight_list lists[SIDES], struct tensor_source *source)
{
    struct matcher m = {p, lists};
    pairing_init(p, lists[SIDE_A].len, lists[SIDE_B].len);
    EACH_SIDE (side) {
        VEC_SORT(&lists[side], compare_listed);
        m.names[side] = ARENA_NEW(&m.arena, struct bytes, lists[side].len);
        VEC_EACH (i, &lists[side])
            m.names[side][i] = plain_name(lists[side].at[i].path, &m.arena);
    }
    pair_by_keys(&m);
    EACH_SIDE (side)
        pair_by_ending(&m, side);
    EACH_SIDE (side)
        drop_shared_start(&m, side);
    EACH_SIDE (side)
        pair_by_ending(&m, side);
    /* Names come first, so that two tensors that have changed places are a difference. */
    const size_t named = p->made.len;
    take_samples(&m, source);
    pair_equals(&m, true);
    pair_equals(&m, false);
    pair_nearest(&m);
    const size_t renamed = p->made.len - named;
    if (renamed)
        pair_the_rest(&m);
    VEC_FREE(&m.offers);
    arena_free(&m.arena);
    return renamed;
}
