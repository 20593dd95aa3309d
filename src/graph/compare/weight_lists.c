/* Lists the differences between two checkpoints, and sets aside those that leave the model the same. */
#include "base/human.h"
#include "graph/compare/weight_pairs.h"

struct listing {
    struct differences *out;
    const weight_list *lists;
    struct tensor_source *source;
    struct pairing pairing;
    struct map partners; /* a listed weight's `tie` -> what one that has it is paired with */
    bool compares_training;
    size_t tied; /* the keys that one side has for a weight, beyond those of the other */
};

/* A training's state is compared only with one that is laid out alike, and not with an exported model, or with what
 * another trainer saved. */
static bool are_laid_out_alike(const struct listing *l)
{
    unsigned roles[SIDES] = {0};
    unsigned with_shared_key = 0;
    EACH_SIDE (side) {
        VEC_EACH (i, &l->lists[side]) {
            const struct listed_weight *const w = &l->lists[side].at[i];
            const uint32_t partner = l->pairing.partner[side][i];
            const unsigned role = 1U << (role_is_of_model(w->role) ? AS_PARAMETER : w->role);
            roles[side] |= role;
            with_shared_key |=
                partner != UNPAIRED && hash_stem(w->path) == hash_stem(l->lists[!side].at[partner].path) ? role : 0;
        }
    }
    const bool both_have_models = roles[SIDE_A] & roles[SIDE_B] & 1U << AS_PARAMETER;
    return !both_have_models || (roles[SIDE_A] == roles[SIDE_B] &&
                                 (with_shared_key | 1U << AS_PLAIN_VALUE) == (roles[SIDE_A] | 1U << AS_PLAIN_VALUE));
}

static void compare_pair(struct listing *l, const struct listed_weight *const w[SIDES], enum difference_role role)
{
    struct difference about = {
        .name = w[SIDE_A]->path, .name_in_b = w[SIDE_B]->path, .keys = {w[SIDE_A]->key, w[SIDE_B]->key}, .role = role};
    if (!compare_types(l->out, about, (struct handle[]){w[SIDE_A]->type, w[SIDE_B]->type}))
        return;
    about.group = IN_WEIGHTS;
    about.is_training_state = !role_is_of_model(w[SIDE_A]->role);
    const size_t gaps = l->out->gaps;
    compare_values(l->out, about, l->source, (const void *[]){w[SIDE_A]->which, w[SIDE_B]->which});
    l->out->gaps = role == DIFFERENCE_INCIDENTAL ? gaps : l->out->gaps;
}

static bool is_set_aside(const struct listing *l, const struct listed_weight *w)
{
    return !role_is_of_model(w->role) && !l->compares_training;
}

static void list_unpaired(struct listing *l, enum side side, const struct listed_weight *w)
{
    const struct listed_weight *pair[SIDES];
    pair[side] = w;
    pair[!side] = w->tie ? map_get(&l->partners, map_key(w->tie)) : NULL;
    if (pair[!side]) {
        l->tied++;
        compare_pair(l, pair, DIFFERENCE_CONSEQUENCE);
        return;
    }
    struct difference lone = {side == SIDE_A ? CHANGE_REMOVED : CHANGE_ADDED, .name = w->path, .keys = {w->key},
                              .role = w->role == AS_CONSTANT || is_set_aside(l, w) ? DIFFERENCE_INCIDENTAL
                                                                                   : DIFFERENCE_CAUSE};
    lone.was[side] = difference_type(l->out, w->type);
    differences_add(l->out, lone);
}

void compare_weight_lists(struct differences *out, weight_list lists[SIDES], struct tensor_source *source)
{
    struct listing l = {out, lists, source};
    const size_t renamed = pair_weights(&l.pairing, lists, source);
    if (renamed)
        differences_note(out, "paired %s of different names by their values", human_plural(renamed, "tensor").text);
    l.compares_training = are_laid_out_alike(&l);
    EACH_SIDE (side) {
        const uint32_t *const partner = l.pairing.partner[side];
        VEC_EACH (i, &lists[side])
            if (partner[i] != UNPAIRED && lists[side].at[i].tie)
                map_put_const(&l.partners, map_key(lists[side].at[i].tie), &lists[!side].at[partner[i]]);
        for (size_t i = 0; i < lists[side].len && !differences_stopped(out); i++) {
            const struct listed_weight *const w = &lists[side].at[i];
            if (partner[i] == UNPAIRED) {
                list_unpaired(&l, side, w);
            } else if (side == SIDE_A) {
                const struct listed_weight *const other = &lists[SIDE_B].at[partner[i]];
                compare_pair(&l, (const struct listed_weight *[]){w, other},
                             is_set_aside(&l, w) && is_set_aside(&l, other) ? DIFFERENCE_INCIDENTAL : DIFFERENCE_CAUSE);
            }
        }
        map_free(&l.partners);
    }
    if (l.tied)
        differences_note(out, "only one side has %s for a weight that is tied", human_plural(l.tied, "more key").text);
    pairing_free(&l.pairing);
}
