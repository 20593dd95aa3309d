#include "graph/compare/pairing.h"

uint64_t hash_stem(struct bytes name)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < name.len; i++) {
        const uint8_t c = name.data[i];
        if (!is_digit(byte_at(name, i)) && !((c == '_' || c == '.' || c == '-') && is_digit(byte_at(name, i + 1))))
            hash = hash_mix(hash, c);
    }
    return hash;
}

void pairing_init(struct pairing *p, size_t count_a, size_t count_b)
{
    *p = (struct pairing){0};
    EACH_SIDE (side) {
        const size_t count = (side == SIDE_A ? count_a : count_b) + 1;
        p->partner[side] = xcalloc(count, sizeof(uint32_t));
        memset(p->partner[side], UINT8_MAX, count * sizeof(uint32_t));
    }
}

void pairing_free(struct pairing *p)
{
    EACH_SIDE (side)
        free(p->partner[side]);
    VEC_FREE(&p->made);
}

void pairing_join(struct pairing *p, uint32_t a, uint32_t b)
{
    if (p->partner[SIDE_A][a] != UNPAIRED || p->partner[SIDE_B][b] != UNPAIRED)
        return;
    p->partner[SIDE_A][a] = b;
    p->partner[SIDE_B][b] = a;
    VEC_PUSH(&p->made, a);
}

void pairing_offer(const struct pairing *p, offer_list *offers, struct offer offer)
{
    if (p->partner[offer.side][offer.position] == UNPAIRED)
        VEC_PUSH(offers, offer);
}

static int compare_offers(const void *a, const void *b)
{
    const struct offer *const x = a;
    const struct offer *const y = b;
    if (x->key != y->key)
        return ORDER(x->key, y->key);
    return x->side != y->side ? ORDER(x->side, y->side) : ORDER(x->position, y->position);
}

static size_t end_of_group(const offer_list *offers, size_t at, uint64_t key, enum side side)
{
    while (at < offers->len && offers->at[at].key == key && offers->at[at].side == side)
        at++;
    return at;
}

void pairing_settle(struct pairing *p, offer_list *offers, enum pair_rule rule, void (*joined)(void *), void *context)
{
    VEC_SORT(offers, compare_offers);
    for (size_t a = 0, end; a < offers->len; a = end) {
        const size_t middle = end_of_group(offers, a, offers->at[a].key, SIDE_A);
        end = end_of_group(offers, middle, offers->at[a].key, SIDE_B);
        if ((rule != PAIR_ALL && middle - a != end - middle) || (rule == PAIR_UNIQUE && middle - a != 1))
            continue;
        for (size_t b = middle; a < middle && b < end;) {
            if (p->partner[SIDE_A][offers->at[a].position] != UNPAIRED) {
                a++;
            } else if (p->partner[SIDE_B][offers->at[b].position] != UNPAIRED) {
                b++;
            } else {
                pairing_join(p, offers->at[a].position, offers->at[b].position);
                if (joined)
                    joined(context);
            }
        }
    }
    offers->len = 0;
}
