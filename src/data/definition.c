#include "data/definition.h"

#include "base/limits.h"
#include "base/text.h"

#include <ctype.h>
#include <math.h>

struct parser {
    struct definition *out;
    struct bytes rest;
    int depth;
    struct error *err;
};

static const struct {
    const char *name;
    enum operation one, two; /* with that many arguments; DO_NUMBER if it does not take them */
} functions[] = {{"exp", DO_EXP},
                 {"log", DO_LOG},
                 {"sqrt", DO_SQRT},
                 {"abs", DO_ABS},
                 {"min", DO_LOWEST, DO_MIN},
                 {"max", DO_HIGHEST, DO_MAX},
                 {"mean", DO_NUMBER, DO_MEAN},
                 {"best", DO_LOWEST},
                 {"diff", DO_DIFF},
                 {"rate", DO_RATE}};

void definition_point_at(const struct definition *d, size_t at, struct error *err)
{
    enum { QUOTED = 16 };
    const struct bytes rest = bytes_from(name_bytes(d->text), at);
    const size_t len = text_fit(rest, QUOTED);
    if (rest.len)
        error_prefix(err, "column %d, at '%.*s%s': ", text_width(bytes_at(d->text->text, at)) + 1, (int)len, rest.data,
                     len < rest.len ? "..." : "");
    else
        error_prefix(err, "at the end: ");
}

static uint32_t place(struct parser *p)
{
    p->rest = bytes_trim(p->rest);
    return p->out->text->len - (uint32_t)p->rest.len;
}

static bool refuse(const struct parser *p, size_t at, const char *reason)
{
    error_set(p->err, "%s", reason);
    definition_point_at(p->out, at, p->err);
    return false;
}

static bool take(struct parser *p, const char *sign)
{
    place(p);
    const bool found = bytes_starts(p->rest, sign);
    p->rest = bytes_from(p->rest, found ? strlen(sign) : 0);
    return found;
}

static uint32_t latest(const struct parser *p)
{
    return (uint32_t)p->out->nodes.len - 1;
}

static bool add(struct parser *p, struct term_node node)
{
    VEC_PUSH(&p->out->nodes, node);
    return p->out->nodes.len <= LIMIT_DEFINITION_TERMS || refuse(p, node.at, "the expression has too many terms");
}

/* A word may hold / and -, as tags do, and the + of 1e+3. */
static struct bytes take_word(struct parser *p)
{
    const uint8_t *const text = p->rest.data;
    size_t len = 0;
    while (len < p->rest.len && !isspace(text[len]) &&
           (!strchr("(),*^+'\"", text[len]) ||
            (text[len] == '+' && len && isdigit(text[0]) && tolower(text[len - 1]) == 'e')))
        len++;
    p->rest = bytes_from(p->rest, len);
    return bytes_at(text, len);
}

static enum direction reversed(enum direction d)
{
    return d == DIRECTION_LOWER ? DIRECTION_HIGHER : d == DIRECTION_HIGHER ? DIRECTION_LOWER : d;
}

static bool is_held_out(const struct term_node *nodes, uint32_t index)
{
    const struct term_node *const n = &nodes[index];
    if (n->operation <= DO_HPARAM)
        return n->operation == DO_NAME && phase_in_name(name_bytes(n->name)) >= PHASE_VALIDATION;
    return is_held_out(nodes, n->left) || (n->operation >= DO_ADD && is_held_out(nodes, n->right));
}

/* Which values of a term are better, by the names in it. */
static enum direction direction_of(const struct term_node *nodes, uint32_t index)
{
    const struct term_node *const n = &nodes[index];
    const bool is_left_constant = n->operation >= DO_ADD && nodes[n->left].operation == DO_NUMBER;
    const bool is_right_constant = n->operation >= DO_ADD && nodes[n->right].operation == DO_NUMBER;
    if (n->operation <= DO_HPARAM)
        return n->operation == DO_NAME ? metric_direction_by_name(name_bytes(n->name)) : DIRECTION_UNKNOWN;
    if (n->operation == DO_ABS || n->operation == DO_DIFF || n->operation == DO_RATE)
        return DIRECTION_UNKNOWN;
    const enum direction left = direction_of(nodes, n->left);
    if (n->operation < DO_ADD || is_right_constant)
        return n->operation == DO_NEGATE ? reversed(left) : left;
    const bool reverses = n->operation == DO_SUBTRACT || n->operation == DO_DIVIDE;
    const enum direction right = reverses ? reversed(direction_of(nodes, n->right)) : direction_of(nodes, n->right);
    if (is_left_constant || left == right)
        return right;
    /* In a gap between validation and training, it is validation that should improve. */
    const bool is_left_held_out = is_held_out(nodes, n->left);
    return is_left_held_out == is_held_out(nodes, n->right) ? DIRECTION_UNKNOWN : is_left_held_out ? left : right;
}

enum direction definition_direction(const struct definition *d)
{
    return direction_of(d->nodes.at, (uint32_t)d->nodes.len - 1);
}

static bool parse_sum(struct parser *p);

static bool parse_closing(struct parser *p)
{
    return take(p, ")") || refuse(p, place(p), p->rest.len ? "an operator or a ) is missing" : "a ) is missing");
}

static bool add_mean(struct parser *p, struct term_node node)
{
    const struct term_node window = p->out->nodes.at[--p->out->nodes.len];
    node.number = window.number;
    if (window.operation == DO_NUMBER && window.number >= 1 && window.number <= LIMIT_MEAN_POINTS &&
        window.number == floor(window.number))
        return add(p, node);
    error_set(p->err, "mean takes a whole number of points, from 1 to %d", LIMIT_MEAN_POINTS);
    definition_point_at(p->out, window.at, p->err);
    return false;
}

static bool parse_call(struct parser *p, struct bytes name, uint32_t at)
{
    size_t f = 0;
    while (f < COUNT_OF(functions) && !bytes_is_any_case(name, functions[f].name))
        f++;
    if (f == COUNT_OF(functions))
        return refuse(p, at, "the functions are exp, log, sqrt, abs, min, max, mean, best, diff and rate");
    if (!parse_sum(p))
        return false;
    const uint32_t first = latest(p);
    const bool has_second = take(p, ",");
    if ((has_second && !parse_sum(p)) || !parse_closing(p))
        return false;
    struct term_node node = {has_second ? functions[f].two : functions[f].one, first, latest(p), at};
    if (node.operation == DO_NUMBER)
        return refuse(p, at, has_second ? "it takes one argument" : "write mean(x, N), for the last N points");
    if (bytes_is_any_case(name, "best")) {
        const enum direction better = direction_of(p->out->nodes.at, first);
        if (!better)
            return refuse(p, at, "the names do not say which way is better; write min(x) or max(x)");
        node.operation = better == DIRECTION_HIGHER ? DO_HIGHEST : DO_LOWEST;
    }
    return node.operation == DO_MEAN ? add_mean(p, node) : add(p, node);
}

static bool parse_name(struct parser *p, uint32_t at)
{
    const enum operation operation = take(p, "hparam:") ? DO_HPARAM : DO_NAME;
    const char quote = (char)(take(p, "'") ? '\'' : take(p, "\"") ? '"' : 0);
    if (!quote && (bytes_starts(p->rest, "“") || bytes_starts(p->rest, "‘")))
        return refuse(p, at, "these quotes are curly; write straight ones");
    if (quote && !memchr(p->rest.data, quote, p->rest.len))
        return refuse(p, at, "the quotes are not closed");
    const struct bytes word = quote ? bytes_cut(&p->rest, quote) : take_word(p);
    if (!word.len || (!quote && bytes_is(word, "/")))
        return refuse(p, at, "a tag, a number or a ( is missing");
    if (!quote && operation == DO_NAME && take(p, "("))
        return parse_call(p, word, at);
    const struct name *const name = name_intern(word);
    char *end;
    const double number = strtod(name->text, &end);
    const bool is_number = !quote && operation == DO_NAME && end == name->text + name->len && !isalpha(word.data[0]);
    return add(p, is_number ? (struct term_node){DO_NUMBER, .at = at, .number = number}
                            : (struct term_node){operation, .at = at, .name = name});
}

static bool add_binary(struct parser *p, enum operation operation, uint32_t left)
{
    return add(p, (struct term_node){operation, left, latest(p), p->out->nodes.at[left].at});
}

/* A power binds more tightly than a minus before it. */
static bool parse_factor(struct parser *p)
{
    const uint32_t at = place(p);
    bool parsed = ++p->depth <= LIMIT_DEFINITION_TERMS || refuse(p, at, "the expression is nested too deeply");
    if (parsed && take(p, "-")) {
        parsed = parse_factor(p) && add(p, (struct term_node){DO_NEGATE, latest(p), .at = at});
    } else if (parsed) {
        parsed = take(p, "(") ? parse_sum(p) && parse_closing(p) : parse_name(p, at);
        const uint32_t base = latest(p);
        if (parsed && (take(p, "^") || take(p, "**")))
            parsed = parse_factor(p) && add_binary(p, DO_POWER, base);
    }
    p->depth--;
    return parsed;
}

static bool parse_product(struct parser *p)
{
    bool parsed = parse_factor(p);
    for (bool divides; parsed && ((divides = take(p, "/")) || take(p, "*"));) {
        const uint32_t left = latest(p);
        parsed = parse_factor(p) && add_binary(p, divides ? DO_DIVIDE : DO_MULTIPLY, left);
    }
    return parsed;
}

static bool parse_sum(struct parser *p)
{
    bool parsed = parse_product(p);
    for (bool subtracts; parsed && ((subtracts = take(p, "-")) || take(p, "+"));) {
        const uint32_t left = latest(p);
        parsed = parse_product(p) && add_binary(p, subtracts ? DO_SUBTRACT : DO_ADD, left);
    }
    return parsed;
}

static bool parse_end(struct parser *p)
{
    const uint32_t at = place(p);
    if (take(p, ")"))
        return refuse(p, at, "there is no ( for this");
    return !p->rest.len || refuse(p, at, "an operator is missing; a tag with spaces goes in quotes");
}

const struct name *definition_name_in(const struct name *text)
{
    struct bytes rest = name_bytes(text);
    return name_intern(bytes_trim(bytes_cut(&rest, '=')));
}

bool definition_parse(struct definition *out, struct bytes text, struct error *err)
{
    *out = (struct definition){name_intern(bytes_trim(text))};
    struct parser p = {out, name_bytes(out->text), 0, err};
    out->name = definition_name_in(out->text);
    bytes_cut(&p.rest, '=');
    if (!out->name->len || !bytes_has(text, "="))
        return FAIL(err, "write NAME=EXPRESSION, as in ppl=exp(val/loss)");
    if (!p.rest.len)
        return true;
    const bool parsed = parse_sum(&p) && parse_end(&p);
    if (!parsed)
        definition_free(out);
    return parsed;
}

void definition_free(struct definition *d)
{
    VEC_FREE(&d->nodes);
}
