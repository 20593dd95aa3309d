/* Compares the code, attributes and assets of two models. A difference shows the first line that differs. */
#include "base/name.h"
#include "graph/compare/compare.h"

#include <math.h>

static const char *const fields[MODEL_TEXT_KINDS] = {
    [TEXT_ASSET] = "asset", [TEXT_CODE] = "code", [TEXT_MODULE] = "module"};

static unsigned kinds_in(const model_texts *texts)
{
    unsigned kinds = 0;
    VEC_EACH (i, texts)
        kinds |= 1U << texts->at[i].kind;
    return kinds;
}

static void compare_pair(struct differences *out, const struct model_text *a, const struct model_text *b)
{
    struct bytes rest[] = {a->text, b->text};
    struct bytes lines[SIDES];
    size_t number = 0;
    if (bytes_equal(a->text, b->text))
        return;
    do {
        number++;
        EACH_SIDE (side)
            lines[side] = bytes_cut(&rest[side], '\n');
    } while (bytes_equal(lines[SIDE_A], lines[SIDE_B]) && (rest[SIDE_A].len || rest[SIDE_B].len));
    struct difference d = {a->kind == TEXT_ASSET                 ? CHANGE_VALUE
                           : a->kind == TEXT_CODE || number == 1 ? CHANGE_OP
                                                                 : CHANGE_ATTR,
                           .name = arena_copy(&out->arena, a->name),
                           .drift = {.changed = 1, .max_abs = NAN, .relative = NAN},
                           .field = a->kind == TEXT_ASSET ? name_format("line %zu", number) : name_of(fields[a->kind])};
    EACH_SIDE (side)
        d.was[side] = difference_text(out, a->kind == TEXT_ASSET ? lines[side] : bytes_trim(lines[side]));
    differences_add(out, d);
}

void compare_texts(struct differences *out, const model_texts *const texts[SIDES], unsigned expected)
{
    struct pairing p;
    offer_list offers = {0};
    const unsigned kinds[] = {kinds_in(texts[SIDE_A]), kinds_in(texts[SIDE_B])};
    const unsigned compared = kinds[SIDE_A] == kinds[SIDE_B] ? kinds[SIDE_A] : expected;
    if ((kinds[SIDE_A] | kinds[SIDE_B]) & ~compared)
        differences_note(out,
                         "the two are saved in different ways, so only their tensors are compared, not code or assets");
    pairing_init(&p, texts[SIDE_A]->len, texts[SIDE_B]->len);
    EACH_SIDE (side)
        for (uint32_t i = 0; i < texts[side]->len; i++)
            VEC_PUSH(&offers,
                     (struct offer){hash_mix(hash_bytes(texts[side]->at[i].name), texts[side]->at[i].kind), i, side});
    pairing_settle(&p, &offers, PAIR_ALL, NULL, NULL);
    EACH_SIDE (side) {
        VEC_EACH (i, texts[side]) {
            const struct model_text *const t = &texts[side]->at[i];
            if (!(compared >> t->kind & 1U))
                continue;
            /* A module that comes or goes is listed once, though it has code too. */
            if (p.partner[side][i] == UNPAIRED)
                differences_add(out, (struct difference){
                                         side == SIDE_A ? CHANGE_REMOVED : CHANGE_ADDED,
                                         .name = arena_copy(&out->arena, t->name), .field = name_of(fields[t->kind]),
                                         .role = t->kind == TEXT_CODE ? DIFFERENCE_CONSEQUENCE : DIFFERENCE_CAUSE});
            else if (side == SIDE_A)
                compare_pair(out, t, &texts[SIDE_B]->at[p.partner[side][i]]);
        }
    }
    VEC_FREE(&offers);
    pairing_free(&p);
}
