#include "graph/shapes/fact.h"

static bool contents_equal(const struct contents *a, const struct contents *b)
{
    if (!a || !b || a == b)
        return a == b;
    return shape_equal(a->declared, b->declared) && shape_equal(a->written, b->written) && a->is_empty == b->is_empty &&
           a->length == b->length && a->maker == b->maker;
}

bool fact_equal(const struct fact *a, const struct fact *b)
{
    return shape_equal(a->shape, b->shape) && array_equal(a->value, b->value) &&
           contents_equal(a->contents, b->contents);
}

static struct shape shape_either(struct shape a, struct shape b, struct arena *arena)
{
    return shape_equal(a, b) ? a : dims_keep(dims_either(dims_of(a), dims_of(b)), arena);
}

static const struct contents *contents_either(const struct contents *a, const struct contents *b, struct arena *arena)
{
    if (!a || !b || contents_equal(a, b))
        return b ? a : NULL;
    const struct shape written = a->is_empty   ? b->written
                                 : b->is_empty ? a->written
                                               : shape_either(a->written, b->written, arena);
    return contents_keep((struct contents){shape_either(a->declared, b->declared, arena), written,
                                           a->is_empty && b->is_empty, size_either(a->length, b->length),
                                           a->maker == b->maker ? a->maker : NULL},
                         arena);
}

struct fact fact_either(const struct fact *a, const struct fact *b, struct arena *arena)
{
    return (struct fact){shape_either(a->shape, b->shape, arena), array_equal(a->value, b->value) ? a->value : NULL,
                         contents_either(a->contents, b->contents, arena)};
}

bool facts_widen(struct fact *state, const struct fact *next, size_t count, struct arena *arena)
{
    bool changed = false;
    for (size_t i = 0; i < count; i++) {
        const struct fact either = fact_either(&state[i], &next[i], arena);
        changed = changed || !fact_equal(&either, &state[i]);
        state[i] = either;
    }
    return changed;
}

void fact_add_stated(struct fact *f, struct shape stated, struct arena *arena)
{
    if (!stated.has_rank || shape_equal(f->shape, stated))
        return;
    const struct dims ours = dims_of(f->shape);
    const struct dims theirs = dims_of(stated);
    if (dims_conflict(ours, theirs)) {
        *f = (struct fact){.shape = dims_keep(dims_either(ours, theirs), arena)};
        return;
    }
    const struct dims both = dims_both(ours, theirs);
    if (!shape_equal(dims_view(&both), f->shape))
        f->shape = dims_keep(both, arena);
}

const struct contents *contents_keep(struct contents c, struct arena *arena)
{
    return memcpy(arena_alloc(arena, sizeof c), &c, sizeof c);
}

struct dims contents_dims(const struct contents *c)
{
    return !c ? NO_DIMS : dims_both(dims_of(c->declared), c->is_empty ? NO_DIMS : dims_of(c->written));
}

const struct contents *contents_declared(struct dims d, const struct node *maker, struct arena *arena)
{
    return contents_keep((struct contents){.declared = dims_keep(d, arena), .length = SIZE_UNKNOWN, .maker = maker},
                         arena);
}
