#include "query/runs/definition_check.h"

#include "model/defined/defined.h"
#include "model/run_relations.h"
#include "text/suggest.h"

static bool any_run_has(const struct model *m, enum operation operation, const struct name *name)
{
    VEC_EACH (i, &m->runs)
        if ((operation == DO_NAME && run_scalars(m->runs.at[i], name)) || run_hparam(m->runs.at[i], name).kind)
            return true;
    return operation == DO_NAME && name_is(name, "step");
}

static bool is_operand(const struct model *m, struct bytes text)
{
    const struct name *const name = name_intern(text);
    return text.len && (strspn(name->text, "0123456789.") == text.len || any_run_has(m, DO_NAME, name));
}

/* The position of a / or a - with an operand on each side; 0 if there is none. */
static size_t unspaced_operator(const struct model *m, struct bytes name)
{
    enum { LONGEST_TRIED = 200 };
    for (size_t i = 1; i < name.len && name.len < LONGEST_TRIED; i++)
        if ((name.data[i] == '/' || name.data[i] == '-') && is_operand(m, bytes_at(name.data, i)) &&
            (i + 1 == name.len || is_operand(m, bytes_from(name, i + 1))))
            return i;
    return 0;
}

static void put_suggestions(struct buffer *out, const struct model *m, const struct name *wanted)
{
    enum { MOST_OFFERED = 20000 };
    struct suggestions near = {.wanted = name_bytes(wanted)};
    struct map offered = {0};
    for (size_t i = 0; i < m->runs.len && offered.len < MOST_OFFERED; i++) {
        VEC_EACH (j, &m->runs.at[i]->series) {
            const struct series *const s = m->runs.at[i]->series.at[j];
            if ((s->kind != KIND_SCALAR && s->kind != KIND_HPARAMS) || map_get(&offered, map_key(s->tag)))
                continue;
            map_put_const(&offered, map_key(s->tag), s);
            suggest_offer(&near, name_bytes(s->tag));
        }
    }
    near.count = MIN(near.count, 2);
    buffer_repeat(out, "; try ", near.count > 0);
    suggest_describe(out, &near);
    map_free(&offered);
}

static void explain_unknown(const struct model *m, const struct term_node *n, struct error *err)
{
    const size_t at = unspaced_operator(m, name_bytes(n->name));
    struct buffer advice = {0};
    if (model_definition_of(m, n->name))
        buffer_puts(&advice, "; its own definition fails, or uses this one");
    else if (at)
        buffer_printf(&advice, "; an operator needs spaces, as in %.*s %c %s", (int)at, n->name->text,
                      n->name->text[at], n->name->text + at + 1);
    else
        put_suggestions(&advice, m, n->name);
    error_set(err, "no run has %s%s%s", n->operation == DO_HPARAM ? "the hyperparameter " : "", n->name->text,
              buffer_text(&advice));
    buffer_free(&advice);
}

struct holders {
    size_t logging, deriving;
};

static struct holders holders_of(const struct model *m, const struct name *tag)
{
    struct holders h = {0};
    VEC_EACH (i, &m->runs) {
        const struct series *const s = run_scalars(m->runs.at[i], tag);
        h.logging += s && !s->is_defined;
        h.deriving += s && s->is_defined;
    }
    return h;
}

bool definition_check_names(const struct model *m, const struct name *text, struct error *err)
{
    struct definition d;
    bool is_valid = definition_parse(&d, name_bytes(text), err);
    for (size_t i = 0; is_valid && i < d.nodes.len; i++) {
        const struct term_node *const n = &d.nodes.at[i];
        const bool is_itself = n->operation == DO_NAME && n->name == d.name && !any_run_has(m, DO_HPARAM, n->name);
        is_valid = !n->name || (!is_itself && any_run_has(m, n->operation, n->name));
        if (is_itself)
            error_set(err, "a series cannot be defined by itself; give it a new name");
        else if (!is_valid)
            explain_unknown(m, n, err);
        if (!is_valid)
            definition_point_at(&d, n->at, err);
    }
    definition_free(&d);
    return is_valid;
}

size_t definition_count_logged(const struct model *m, const struct name *text)
{
    return holders_of(m, definition_name_in(text)).logging;
}

bool definition_check_result(const struct model *m, const struct name *text, struct error *err)
{
    const struct name *const name = definition_name_in(text);
    const struct holders h = holders_of(m, name);
    if (h.deriving)
        return true;
    if (!definition_check_names(m, text, err))
        return false;
    if (h.logging)
        return FAIL(err, "%s is logged already; give it a new name", name->text);
    return FAIL(err, "no run has all that it needs%s",
                bytes_has(name_bytes(text), "rate(") ? "; rate needs wall times"
                                                     : "; a hyperparameter must be a number");
}
