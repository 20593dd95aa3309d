/* The rule that is driven by a pattern string in its table row: see by_pattern in rule.h. */
#include "graph/shapes/rule.h"

struct bindings {
    int64_t letters['z' - 'a' + 1];
    struct dims star, plus;
};

static bool is_letter(uint8_t c)
{
    return c >= 'a' && c <= 'z';
}

static bool match(struct bindings *b, struct bytes term, struct dims d)
{
    const bool has_group = memchr(term.data, '*', term.len) || memchr(term.data, '+', term.len);
    const int spare = d.rank - ((int)term.len - has_group);
    if (!d.has_rank)
        return true;
    if (has_group ? spare < 0 : spare != 0)
        return false;
    int axis = 0;
    for (const uint8_t *c = term.data; c < term.data + term.len; c++) {
        if (*c == '*' || *c == '+') {
            struct dims *const group = *c == '*' ? &b->star : &b->plus;
            *group = dims_both(*group, dims_before(dims_from(d, axis), spare));
            axis += spare;
        } else if (is_letter(*c)) {
            b->letters[*c - 'a'] = size_both(b->letters[*c - 'a'], d.at[axis++]);
        } else {
            axis++;
        }
    }
    return true;
}

static bool bind_input(const struct step *s, struct bindings *b, struct bytes term, size_t slot)
{
    if (bytes_starts(term, "="))
        return match(b, bytes_from(term, 1), in_sizes(s, slot));
    if (bytes_starts(term, "@"))
        return match(b, bytes_from(term, 1), contents_dims(in_fact(s, slot)->contents));
    return bytes_is(term, "_") || match(b, term, in_dims(s, slot));
}

static struct dims spell(const struct step *s, const struct bindings *b, struct bytes term)
{
    struct dims d = bytes_is(term, "_") ? NO_DIMS : SCALAR_DIMS;
    while (term.len) {
        const uint8_t c = *term.data;
        term = bytes_from(term, 1);
        if (c == '*' || c == '+') {
            d = dims_chain(d, c == '*' ? b->star : b->plus);
        } else if (c == '{') {
            const char *const key = (const char *)arena_copy(s->arena, bytes_cut(&term, '}')).data;
            d = dims_append(d, size_from(attr_integer(s->node, key, SIZE_UNKNOWN)));
        } else {
            d = dims_append(d, is_letter(c) ? b->letters[c - 'a'] : c == '.' ? SIZE_UNKNOWN : c - '0');
        }
    }
    return d;
}

void by_pattern(const struct step *s)
{
    struct bindings b = {0};
    for (size_t i = 0; i < COUNT_OF(b.letters); i++)
        b.letters[i] = SIZE_UNKNOWN;
    struct bytes outputs = bytes_of(s->rule->text);
    struct bytes inputs = bytes_cut(&outputs, '>');
    for (size_t slot = 0; inputs.len; slot++)
        if (!bind_input(s, &b, bytes_cut(&inputs, ','), slot))
            return;
    size_t index = 0;
    while (memchr(outputs.data, ',', outputs.len))
        give(s, index++, spell(s, &b, bytes_cut(&outputs, ',')));
    give_rest(s, index, spell(s, &b, outputs));
}
