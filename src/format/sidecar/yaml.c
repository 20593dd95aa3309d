#include "format/sidecar/yaml.h"

#include "base/alloc.h"
#include "base/arena.h"
#include "base/hash.h"
#include "base/limits.h"
#include "base/map.h"

#include <ctype.h>
#include <yaml.h>

enum node_kind { NODE_SCALAR, NODE_LIST, NODE_MAPPING };

/* An alias shares its anchor's node. libyaml can build such a tree too, but keeps nothing of a file with a fault. */
struct node {
    enum node_kind kind;
    struct bytes text;
    bool is_plain, is_cut_short;
    struct member *members, *last;
};

struct member {
    const struct node *key, *value; /* a list's members have no key */
    struct member *next;
};

struct reader {
    yaml_parser_t parser;
    yaml_event_t event;
    int depth;
    struct map anchors; /* the hash of a name -> its node */
    struct arena arena;

    struct buffer key;
    size_t steps; /* aliases can make a few lines expand to any number of values */
    hparam_list *out;
};

/* False at the end, at a fault, or when nested too deeply, which libyaml takes quadratic time to scan. */
static bool advance(struct reader *r)
{
    yaml_event_delete(&r->event);
    if (r->depth > LIMIT_YAML_DEPTH || !yaml_parser_parse(&r->parser, &r->event))
        return false;
    const yaml_event_type_t type = r->event.type;
    r->depth += type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT;
    r->depth -= type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT;
    return type != YAML_NO_EVENT && type != YAML_STREAM_END_EVENT;
}

static uint64_t anchor_key(const yaml_char_t *anchor)
{
    return anchor ? hash_bytes(bytes_of((const char *)anchor)) : 0;
}

static const struct node *read_node(struct reader *r);

static void read_members(struct reader *r, struct node *n)
{
    n->is_cut_short = true;
    while (advance(r)) {
        if (r->event.type == YAML_MAPPING_END_EVENT || r->event.type == YAML_SEQUENCE_END_EVENT) {
            n->is_cut_short = false;
            return;
        }
        struct member *const m = ARENA_NEW(&r->arena, struct member, 1);
        m->key = n->kind == NODE_MAPPING ? read_node(r) : NULL;
        m->value = n->kind != NODE_MAPPING || advance(r) ? read_node(r) : NULL;
        if (!m->value || (n->kind == NODE_MAPPING && (!m->key || m->key->kind != NODE_SCALAR)))
            continue;
        *(n->last ? &n->last->next : &n->members) = m;
        n->last = m;
    }
}

/* NULL for an alias of something unknown or unfinished, so that nothing holds itself. */
static const struct node *read_node(struct reader *r)
{
    const yaml_event_t *const e = &r->event;
    if (e->type == YAML_ALIAS_EVENT)
        return map_get(&r->anchors, anchor_key(e->data.alias.anchor));
    struct node *const n = ARENA_NEW(&r->arena, struct node, 1);
    const uint64_t anchor = anchor_key(e->type == YAML_SCALAR_EVENT          ? e->data.scalar.anchor
                                       : e->type == YAML_MAPPING_START_EVENT ? e->data.mapping_start.anchor
                                                                             : e->data.sequence_start.anchor);
    if (e->type == YAML_SCALAR_EVENT) {
        n->text = arena_copy(&r->arena, bytes_at(e->data.scalar.value, e->data.scalar.length));
        n->is_plain = e->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    } else {
        n->kind = e->type == YAML_MAPPING_START_EVENT ? NODE_MAPPING : NODE_LIST;
        read_members(r, n);
    }
    if (anchor)
        map_put(&r->anchors, anchor, n);
    return n;
}

static struct datum scalar_datum(const struct node *n)
{
    if (!n->is_plain)
        return datum_text(name_intern(n->text));
    if (!n->text.len || bytes_is(n->text, "null") || bytes_is(n->text, "~"))
        return datum_text(name_of("None"));
    /* As in 10_000, but not in the name 2025_06_15. */
    char digits[32];
    size_t len = 0;
    for (size_t i = 0; i < n->text.len && n->text.len < sizeof digits; i++) {
        const char *const rest = (const char *)n->text.data + i;
        if (*rest != '_' || !i || !isdigit((uint8_t)rest[-1]) || strspn(rest + 1, "0123456789") != 3)
            digits[len++] = *rest;
    }
    const struct datum number = len < n->text.len ? hparam_from_text(bytes_at(digits, len)) : (struct datum){0};
    return number.kind == DATUM_NUMBER ? number : hparam_from_text(n->text);
}

static bool take_steps(struct reader *r, size_t steps, int depth)
{
    r->steps += steps;
    return r->steps <= LIMIT_YAML_STEPS && depth <= LIMIT_YAML_DEPTH;
}

static void describe(struct reader *r, const struct node *n, struct buffer *out, int depth)
{
    if (!take_steps(r, 1 + n->text.len, depth))
        return;
    buffer_add(out, n->kind == NODE_SCALAR ? n->text : bytes_of(n->kind == NODE_LIST ? "[" : "{"));
    for (const struct member *m = n->members; m && take_steps(r, 1, depth); m = m->next) {
        if (m->key) {
            describe(r, m->key, out, depth);
            buffer_puts(out, ": ");
        }
        describe(r, m->value, out, depth + 1);
        buffer_repeat(out, ", ", m->next != NULL);
    }
    buffer_puts(out, n->kind == NODE_SCALAR ? "" : n->kind == NODE_LIST ? "]" : "}");
}

static void add_value(struct reader *r, const struct node *n, int depth);

static bool is_merge(const struct member *m)
{
    return m->key && m->key->is_plain && bytes_is(m->key->text, "<<");
}

/* A mapping's own keys come before those that it merges, and an earlier merge before a later one. */
static void add_members(struct reader *r, const struct node *n, struct map *taken, int depth)
{
    const size_t start = r->key.len;
    const bool is_merged = taken->len > 0;
    for (const struct member *m = n->members; m && m->key && take_steps(r, 1 + m->key->text.len, depth); m = m->next) {
        if (is_merge(m) || (is_merged && map_get(taken, hash_bytes(m->key->text))))
            continue;
        map_put_const(taken, hash_bytes(m->key->text), m);
        buffer_add(&r->key, m->key->text);
        add_value(r, m->value, depth + 1);
        buffer_truncate(&r->key, start);
    }
    for (const struct member *m = n->members; m && take_steps(r, 1, depth); m = m->next)
        if (!m->key || is_merge(m))
            add_members(r, m->value, taken, depth + 1);
}

static void add_mapping(struct reader *r, const struct node *n, int depth)
{
    struct map taken = {0};
    /* Python keeps the items of a subclass of dict under this key. */
    const bool is_subclass = n->members && bytes_is(n->members->key->text, "dictitems");
    add_members(r, is_subclass ? n->members->value : n, &taken, depth);
    map_free(&taken);
}

static void add_value(struct reader *r, const struct node *n, int depth)
{
    if (r->out->len >= LIMIT_HPARAMS || !take_steps(r, n->text.len, depth))
        return;
    if (r->key.len > LIMIT_KEY_BYTES) {
        VEC_PUSH(r->out, hparam_past_limit(buffer_bytes(&r->key)));
    } else if (n->kind == NODE_MAPPING) {
        buffer_putc(&r->key, '/');
        add_mapping(r, n, depth);
    } else if (n->kind == NODE_SCALAR) {
        VEC_PUSH(r->out, (struct hparam){name_intern(buffer_bytes(&r->key)), scalar_datum(n)});
    } else if (!n->is_cut_short) {
        struct buffer text = {0};
        describe(r, n, &text, depth);
        if (take_steps(r, 0, depth))
            VEC_PUSH(r->out,
                     (struct hparam){name_intern(buffer_bytes(&r->key)), datum_text(name_intern(buffer_bytes(&text)))});
        buffer_free(&text);
    }
}

/* The items are assignments, as in "- optim.lr=0.1". */
static void add_assignments(struct reader *r, const struct node *list)
{
    for (const struct member *m = list ? list->members : NULL; m; m = m->next) {
        struct bytes value = m->value && m->value->kind == NODE_SCALAR ? m->value->text : bytes_of("");
        const struct bytes key = bytes_cut(&value, '=');
        if (key.len && r->out->len < LIMIT_OVERRIDES)
            VEC_PUSH(r->out, (struct hparam){name_intern(key), datum_text(name_intern(value))});
    }
}

static void read_document(struct bytes text, bool is_list, hparam_list *out, uint64_t *offset, struct error *err)
{
    struct reader r = {.out = out};
    if (!yaml_parser_initialize(&r.parser))
        out_of_memory();
    yaml_parser_set_input_string(&r.parser, text.len ? text.data : (const uint8_t *)"", text.len);
    while (advance(&r) && r.depth == 0)
        continue;
    if (r.event.type == YAML_MAPPING_START_EVENT && !is_list)
        add_mapping(&r, read_node(&r), 0);
    else if (r.event.type == YAML_SEQUENCE_START_EVENT && is_list)
        add_assignments(&r, read_node(&r));
    const bool is_sound = !r.parser.error && r.depth <= LIMIT_YAML_DEPTH && r.steps <= LIMIT_YAML_STEPS;
    const yaml_mark_t place = r.parser.error ? r.parser.problem_mark : r.parser.mark;
    *offset = MIN(r.parser.error == YAML_READER_ERROR ? r.parser.problem_offset : place.index, text.len);
    if (!is_sound)
        error_set(err, "line %zu: %s", place.line + 1,
                  r.parser.problem             ? r.parser.problem
                  : r.depth > LIMIT_YAML_DEPTH ? "nested past the limit of 32"
                                               : "its aliases expand past the limit of 4 MiB");
    yaml_event_delete(&r.event);
    yaml_parser_delete(&r.parser);
    buffer_free(&r.key);
    map_free(&r.anchors);
    arena_free(&r.arena);
}

void yaml_hparams(struct bytes text, hparam_list *out, uint64_t *offset, struct error *err)
{
    read_document(text, false, out, offset, err);
}

void yaml_assignments(struct bytes text, hparam_list *out)
{
    read_document(text, true, out, &(uint64_t){0}, &(struct error){0});
}
