#include "graph/node_query.h"

#include "base/clock.h"

/* Cheapest first, which is the order in which terms are tried. */
enum test { IS_OP, IS_TENSOR, IS_VARIABLE, IS_TRAINABLE, IS_INPUT, IS_OUTPUT, TEST_DTYPE, TEST_OP, TEST_NAME };

struct term {
    enum test test;
    bool negated;
    struct regex *regex;
    struct map verdicts; /* cached by op or dtype, of which there are few */
};

struct node_query {
    VEC(struct term) terms;
    struct buffer name;
    bool minds_index; /* a pattern could tell `x` from `x:0` */
};

static bool take_prefix(struct bytes *word, const char *prefix)
{
    const bool starts = bytes_starts(*word, prefix);
    *word = bytes_from(*word, starts ? strlen(prefix) : 0);
    return starts;
}

static bool parse_term(struct bytes word, struct term *t, struct error *err)
{
    static const char *const kinds[] = {"op", "tensor", "variable", "trainable", "input", "output"};
    *t = (struct term){.negated = take_prefix(&word, "!")};
    if (take_prefix(&word, "is=")) {
        while (t->test < COUNT_OF(kinds) && !bytes_is(word, kinds[t->test]))
            t->test++;
        return t->test < COUNT_OF(kinds) || FAIL(err, "is= takes op, tensor, variable, trainable, input or output");
    }
    t->test = take_prefix(&word, "op=") ? TEST_OP : take_prefix(&word, "dtype=") ? TEST_DTYPE : TEST_NAME;
    if (t->negated && !word.len)
        return FAIL(err, "! needs something to leave out");
    t->regex = regex_compile(word, err);
    return t->regex != NULL;
}

struct node_query *node_query_parse(struct bytes text, struct error *err)
{
    struct node_query *const q = xcalloc(1, sizeof *q);
    while (text.len) {
        const struct bytes word = bytes_cut(&text, ' ');
        struct term term;
        if (!word.len)
            continue;
        if (!parse_term(word, &term, err)) {
            node_query_free(q);
            return NULL;
        }
        q->minds_index = q->minds_index || memchr(word.data, '$', word.len) || memchr(word.data, ':', word.len);
        size_t at = q->terms.len;
        VEC_PUSH(&q->terms, term);
        for (; at > 0 && q->terms.at[at - 1].test > term.test; at--)
            q->terms.at[at] = q->terms.at[at - 1];
        q->terms.at[at] = term;
    }
    return q;
}

void node_query_free(struct node_query *q)
{
    if (!q)
        return;
    VEC_EACH (i, &q->terms) {
        regex_free(q->terms.at[i].regex);
        map_free(&q->terms.at[i].verdicts);
    }
    VEC_FREE(&q->terms);
    buffer_free(&q->name);
    free(q);
}

/* `text` has static lifetime, so its address serves as the cache key. */
static bool matches_word(struct term *t, const char *text)
{
    static const bool verdicts[] = {false, true};
    const bool *verdict = map_get(&t->verdicts, map_key(text));
    if (!verdict) {
        verdict = &verdicts[text && regex_matches(t->regex, bytes_of(text))];
        map_put_const(&t->verdicts, map_key(text), verdict);
    }
    return *verdict;
}

static bool passes(struct node_query *q, struct term *t, struct item item)
{
    switch (t->test) {
    case IS_OP:
        return !item.tensor;
    case IS_TENSOR:
        return item.tensor != NULL;
    case IS_VARIABLE:
        return !item.tensor && item.node->is_variable;
    case IS_TRAINABLE:
        return !item.tensor && item.node->is_trainable;
    case IS_INPUT:
        return item.tensor && item.tensor->is_input;
    case IS_OUTPUT:
        return item.tensor && item.tensor->is_output;
    case TEST_DTYPE:
        return matches_word(t, dtype_name(item_type(item).dtype));
    case TEST_OP:
        return matches_word(t, item.node->op ? item.node->op->text : NULL);
    default:
        if (!q->name.len)
            item_name(&q->name, item);
        return regex_matches(t->regex, buffer_bytes(&q->name));
    }
}

/* A NULL query matches everything. */
static bool node_query_matches(struct node_query *q, struct item item)
{
    if (!q)
        return true;
    buffer_truncate(&q->name, 0);
    VEC_EACH (i, &q->terms)
        if (passes(q, &q->terms.at[i], item) == q->terms.at[i].negated)
            return false;
    return true;
}

/* Whether the item would match if `x` and `x:0` were treated as the same name. */
static bool nearly_matches(struct node_query *q, struct item item)
{
    const struct output *const tensor = item_tensor(item);
    if (!tensor || tensor->name)
        return false;
    const struct item other = {item.node, item.tensor ? NULL : tensor};
    VEC_EACH (i, &q->terms) {
        struct term *const t = &q->terms.at[i];
        buffer_truncate(&q->name, 0);
        if (passes(q, t, item) != t->negated)
            continue;
        buffer_truncate(&q->name, 0);
        if (t->test != TEST_NAME || t->negated || !passes(q, t, other))
            return false;
    }
    return true;
}

void near_miss_explain(struct buffer *out, struct item near_miss)
{
    item_name(out, near_miss);
    if (near_miss.tensor)
        buffer_printf(out, " would, but a tensor's name ends in :%u", near_miss.tensor->index);
    else
        buffer_puts(out, " would, but an op's name has no :0");
}

static void try_item(struct node_search *s, struct node_query *q, struct item item)
{
    if (node_query_matches(q, item))
        VEC_PUSH(&s->hits, item);
    else if (q->minds_index && !s->hits.len && !s->near_miss.node && nearly_matches(q, item))
        s->near_miss = item;
}

bool node_query_find(const struct node_query *q, struct bytes name, struct span *found)
{
    for (size_t i = 0; q && i < q->terms.len; i++)
        if (q->terms.at[i].test == TEST_NAME && !q->terms.at[i].negated)
            return regex_find(q->terms.at[i].regex, name, false, found);
    return false;
}

bool node_query_gave_up(const struct node_query *q, struct error *err)
{
    for (size_t i = 0; q && i < q->terms.len; i++)
        if (regex_gave_up(q->terms.at[i].regex, err))
            return true;
    return false;
}

bool node_search_continue(struct node_search *s, struct node_query *q, double deadline)
{
    enum { NODES_PER_LOOK_AT_CLOCK = 32 };
    for (; s->body < s->end; s->body++, s->next_node = 0) {
        while (s->next_node < s->body->node_count) {
            const struct node *const n = &s->body->nodes[s->next_node++];
            if (n->def)
                try_item(s, q, (struct item){n, NULL});
            for (size_t i = 0; i < n->output_count; i++)
                try_item(s, q, (struct item){n, &n->outputs[i]});
            if (s->next_node % NODES_PER_LOOK_AT_CLOCK == 0 && clock_steady() > deadline)
                return false;
        }
    }
    return true;
}
