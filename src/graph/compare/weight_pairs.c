#include "graph/compare/weight_pairs.h"

#include "base/natural_order.h"
#include "base/words.h"

#include <math.h>

enum { SAMPLED = 64, MOST_PARTS = 24, LEAST_SIGNS = 32 };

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

/* Hashes of a tensor's shape and first elements; 0 if they tell nothing. Signs outlast a change of type. */
struct fingerprint {
    uint64_t values, signs;
};

static struct fingerprint take_fingerprint(const struct listed_weight *w, enum side side, struct tensor_source *source)
{
    struct tensor t;
    struct error ignored;
    uint8_t sample[SAMPLED * LARGEST_ELEMENT];
    if (!dtype_is_real(w->type.dtype) || !source->open(source, side, w->which, &t, &ignored) ||
        !tensor_read(&t, 0, MIN(t.count, SAMPLED), sample, &ignored))
        return (struct fingerprint){0};
    uint64_t values = hash_shape(w->type.shape);
    uint64_t signs = 0;
    for (size_t i = 0; i < MIN(t.count, SAMPLED); i++) {
        const double value = number_real(dtype_load(t.dtype, sample + i * dtype_info(t.dtype)->size));
        values = hash_mix(values, load_u64(&value));
        signs = signs << 1 | (signbit(value) != 0);
    }
    return (struct fingerprint){values,
                                signs && t.count >= LEAST_SIGNS ? hash_mix(hash_shape(w->type.shape), signs) : 0};
}

/* Reads only tensors whose shape the other side has too. */
static void pair_by_values(struct matcher *m, struct tensor_source *source)
{
    struct map shapes[SIDES] = {0};
    offer_list by_signs = {0};
    EACH_SIDE (side)
        EACH_FREE(m, side, i)
    map_put(&shapes[side], hash_shape(m->lists[side].at[i].type.shape), m);
    EACH_SIDE (side) {
        EACH_FREE(m, side, i)
        {
            const struct listed_weight *const w = &m->lists[side].at[i];
            const struct fingerprint print =
                w->type.shape.has_rank && map_get(&shapes[!side], hash_shape(w->type.shape))
                    ? take_fingerprint(w, side, source)
                    : (struct fingerprint){0};
            if (print.values)
                VEC_PUSH(&m->offers, (struct offer){print.values, i, side});
            if (print.signs)
                VEC_PUSH(&by_signs, (struct offer){print.signs, i, side});
        }
    }
    pairing_settle(m->pairing, &m->offers, PAIR_ALL, NULL, NULL);
    pairing_settle(m->pairing, &by_signs, PAIR_UNIQUE, NULL, NULL);
    VEC_FREE(&by_signs);
    EACH_SIDE (side)
        map_free(&shapes[side]);
}

/* Once a model is known to be renamed, what has changed as well is paired by its shape, numbers and last part. */
static void pair_the_rest(struct matcher *m)
{
    EACH_SIDE (side) {
        EACH_FREE(m, side, i)
        {
            const struct listed_weight *const w = &m->lists[side].at[i];
            uint64_t key = hash_mix(hash_shape(w->type.shape), hash_bytes(key_last_part(w->path)));
            for (struct bytes rest = m->names[side][i]; rest.len;) {
                const struct bytes part = bytes_cut(&rest, '.');
                key = part.len && !hash_stem(part) ? hash_mix(key, hash_bytes(part)) : key;
            }
            VEC_PUSH(&m->offers, (struct offer){key, i, side});
        }
    }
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
    pair_by_values(&m, source);
    const size_t renamed = p->made.len - named;
    if (renamed)
        pair_the_rest(&m);
    VEC_FREE(&m.offers);
    arena_free(&m.arena);
    return renamed;
}
