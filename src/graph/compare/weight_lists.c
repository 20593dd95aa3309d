/* Matches the tensors of two checkpoints. Keys are numbered by position or by a counter, so they may shift. */
#include "base/natural_order.h"
#include "graph/compare/compare.h"

enum evidence { BY_STEMS = 1, BY_PATH = 2, BY_NAME = 4, BY_SHAPE = 8, BY_CHECKSUM = 16 };

/* The surest first. */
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

static void pair_weights(struct pairing *p, weight_list lists[SIDES])
{
    offer_list offers = {0};
    EACH_SIDE (side)
        VEC_SORT(&lists[side], compare_listed);
    pairing_init(p, lists[SIDE_A].len, lists[SIDE_B].len);
    for (size_t pass = 0; pass < COUNT_OF(passes); pass++) {
        EACH_SIDE (side)
            for (uint32_t i = 0; i < lists[side].len; i++)
                if (p->partner[side][i] == UNPAIRED &&
                    (passes[pass].evidence != BY_NAME || !shares_name(&lists[side], i)))
                    VEC_PUSH(&offers, (struct offer){key_of(&lists[side].at[i], passes[pass].evidence), i, side});
        pairing_settle(p, &offers, passes[pass].rule, NULL, NULL);
    }
    VEC_FREE(&offers);
}

static void compare_pair(struct differences *out, const struct listed_weight *a, const struct listed_weight *b,
                         struct tensor_source *source)
{
    struct difference about = {.name = a->path, .name_in_b = b->path, .keys = {a->key, b->key}};
    if (!compare_types(out, about, (struct handle[]){a->type, b->type}))
        return;
    about.group = IN_WEIGHTS;
    compare_values(out, about, source, (const void *[]){a->which, b->which});
}

void compare_weight_lists(struct differences *out, weight_list lists[SIDES], struct tensor_source *source)
{
    struct pairing p;
    pair_weights(&p, lists);
    EACH_SIDE (side) {
        for (size_t i = 0; i < lists[side].len && !differences_stopped(out); i++) {
            const struct listed_weight *const w = &lists[side].at[i];
            if (p.partner[side][i] == UNPAIRED) {
                struct difference lone = {side == SIDE_A ? CHANGE_REMOVED : CHANGE_ADDED, .name = w->path,
                                          .keys = {w->key}};
                lone.was[side] = difference_type(out, w->type);
                differences_add(out, lone);
            } else if (side == SIDE_A) {
                compare_pair(out, w, &lists[SIDE_B].at[p.partner[side][i]], source);
            }
        }
    }
    pairing_free(&p);
    differences_sort(out);
}
