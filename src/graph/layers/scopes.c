/* Which name scopes are layers, and which are the internals of a composite op, such as batchnorm. */
#include "graph/layers/finder.h"

#include <string.h>

struct tree {
    struct finder *finder;
    struct scope *root;
    struct map by_hash;
};

/* Returns the entry for the whole name. */
static struct scope *enter(struct tree *t, const struct name *name)
{
    enum { DEEPEST = 64 };
    struct scope *s = t->root;
    uint64_t hash = 0xCBF29CE484222325U;
    for (size_t i = 0, depth = 0; i <= name->len; i++) {
        /* PyTorch's exports start every name with a slash. */
        if (i == name->len || (i && name->text[i] == '/' && depth++ < DEEPEST)) {
            struct scope *inner = map_get(&t->by_hash, hash);
            if (!inner || inner->parent != s) {
                inner = ARENA_NEW(&t->finder->scratch, struct scope, 1);
                *inner = (struct scope){s, bytes_at(name->text, i)};
                map_put(&t->by_hash, hash, inner);
            }
            s = inner;
        }
        hash = (hash ^ (uint8_t)name->text[i]) * 0x100000001B3U;
    }
    return s;
}

struct bytes scope_own_name(const struct scope *s)
{
    return bytes_unnumbered(bytes_from(s->path, s->parent && s->parent->parent ? s->parent->path.len + 1 : 0));
}

/* TensorFlow names the last op of most composite functions after their scope. `known` lists the exceptions. */
static bool is_composite(const struct scope *s)
{
    enum { MOST_IN_NAMED = 2, MOST_IN_KNOWN = 8 };
    static const char *const known[] = {"batchnorm",
                                        "moments",
                                        "dropout",
                                        "stateless_dropout",
                                        "Gelu",
                                        "cond",
                                        "while",
                                        "einsum",
                                        "resize",
                                        "convolution",
                                        "embedding_lookup",
                                        "Repeat",
                                        "RepeatFlatten",
                                        "SparseSoftmaxCrossEntropyWithLogits"};
    if (s->anchors <= MOST_IN_KNOWN && BYTES_IS_AMONG(scope_own_name(s), known))
        return true;
    /* A scope with no anchor ops is a helper of its parent scope, provided that the parent has ops of its own. */
    return s->names_op ? s->anchors <= MOST_IN_NAMED : !s->anchors && s->parent->parent && s->parent->has_own_ops;
}

static bool is_anchor(const struct node *n, const struct node_facts *facts)
{
    return facts->kind->role >= ROLE_POOLS || node_has(n, OP_LOOPS);
}

static void place(struct node_facts *facts)
{
    struct scope *const own = facts->scope;
    /* An op with a scope of its own name is the last op of that scope. */
    facts->composite = own->holds_ops && is_composite(own) ? own : NULL;
    for (struct scope *s = own->parent; s->parent; s = s->parent)
        facts->composite = is_composite(s) ? s : facts->composite;
    facts->scope = facts->composite ? facts->composite->parent : own->parent;
    for (struct scope *s = facts->scope->parent; s && !s->has_inner_layers; s = s->parent)
        s->has_inner_layers = true;
}

void scopes_survey(struct finder *f)
{
    struct tree t = {f, ARENA_NEW(&f->scratch, struct scope, 1)};
    VEC_EACH (i, &f->order) {
        struct node_facts *const facts = facts_of(f, f->order.at[i]);
        facts->scope = enter(&t, node_scoped_name(f->order.at[i]));
        facts->scope->names_op = true;
        facts->scope->parent->has_own_ops = true;
        facts->scope->anchors += is_anchor(f->order.at[i], facts);
        for (struct scope *s = facts->scope->parent; s; s = s->parent) {
            s->anchors += is_anchor(f->order.at[i], facts);
            s->holds_ops = true;
        }
    }
    VEC_EACH (i, &f->order) {
        struct node_facts *const facts = facts_of(f, f->order.at[i]);
        place(facts);
        facts->scope->own_anchors +=
            is_anchor(f->order.at[i], facts) && !(facts->composite && facts->composite->is_counted);
        if (facts->composite && is_anchor(f->order.at[i], facts))
            facts->composite->is_counted = true;
    }
    map_free(&t.by_hash);
}

bool scope_is_layer(const struct scope *s)
{
    const struct bytes own = scope_own_name(s);
    /* An unrolled recurrent cell has a product for every step. */
    const bool is_cell = bytes_ends(own, "cell") || bytes_ends(own, "Cell");
    return s->parent && !s->has_inner_layers && (s->own_anchors <= 1 || is_cell);
}
