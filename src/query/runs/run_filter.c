#include "query/runs/run_filter.h"

#include "base/human.h"
#include "query/runs/finding_text.h"
#include "query/runs/run_state.h"

#include <math.h>

enum { ALL_FINDINGS = (1U << FINDING_KINDS) - 1 };
enum outcome { LESS = 1, EQUAL = 2, GREATER = 4 };

struct term {
    bool negated;
    struct regex *regex; /* may be NULL in a comparison */
    const struct name *key, *text;
    uint8_t accepted;  /* a set of enum outcome; empty if the term is not a comparison */
    double number;     /* NaN if the text is not a number */
    unsigned findings; /* the kinds that it asks for */
    struct run_field field;
};

struct run_filter {
    VEC(struct term) terms;
};

static double number_in(const char *text)
{
    char *end;
    const double number = strtod(text, &end);
    if (end != text && !*end)
        return number;
    return strcasecmp(text, "true") == 0 ? 1 : strcasecmp(text, "false") == 0 ? 0 : (double)NAN;
}

static bool is_quote(uint8_t c)
{
    return c == '"' || c == '\'';
}

/* Up to the next space that is not within a quoted value. */
static struct bytes next_term(struct bytes *text)
{
    size_t len = 0;
    for (uint8_t quote = 0; len < text->len && (quote || text->data[len] != ' '); len++) {
        const uint8_t c = text->data[len];
        quote = quote ? (c == quote ? 0 : quote) : len && text->data[len - 1] == '=' && is_quote(c) ? c : 0;
    }
    const struct bytes term = bytes_at(text->data, len);
    *text = bytes_from(*text, MIN(len + 1, text->len));
    return term;
}

static void parse_comparison(struct term *t, struct bytes text)
{
    static const struct {
        const char *sign;
        uint8_t accepted;
    } signs[] = {{"<=", LESS | EQUAL},
                 {">=", GREATER | EQUAL},
                 {"!=", LESS | GREATER},
                 {"==", EQUAL},
                 {"<", LESS},
                 {">", GREATER},
                 {"=", EQUAL}};
    size_t at = 0;
    /* A bracket before the sign makes it part of a regex, as in (?<!val). */
    while (at < text.len && !strchr("<>=!([", text.data[at]))
        at++;
    for (size_t i = 0; at && !t->accepted && i < COUNT_OF(signs); i++) {
        if (!bytes_starts(bytes_from(text, at), signs[i].sign))
            continue;
        t->accepted = signs[i].accepted;
        t->key = name_intern(bytes_at(text.data, at));
        const struct bytes value = bytes_from(text, at + strlen(signs[i].sign));
        const bool quoted = value.len >= 2 && is_quote(value.data[0]) && value.data[value.len - 1] == value.data[0];
        t->text = name_intern(quoted ? bytes_at(value.data + 1, value.len - 2) : value);
        t->number = number_in(t->text->text);
    }
}

/* A rule that could never hold would leave a job unguarded. */
static bool parse_findings(struct term *t, struct error *err)
{
    t->findings = name_is(t->text, "any") ? ALL_FINDINGS : 0;
    for (struct bytes rest = name_bytes(t->text); t->findings != ALL_FINDINGS && rest.len;) {
        const unsigned kind = finding_kind_named(bytes_cut(&rest, ','));
        t->findings = kind ? t->findings | kind : 0;
        rest.len = kind ? rest.len : 0;
    }
    return (t->findings && (t->accepted == EQUAL || t->accepted == (LESS | GREATER))) ||
           FAIL(err, "findings takes = or !=, and then any, or some of %s", finding_kinds_name(ALL_FINDINGS)->text);
}

static bool parse_term(struct term *t, struct bytes text, struct error *err)
{
    struct error regex_error;
    t->negated = text.len > 1 && text.data[0] == '!';
    text = bytes_from(text, t->negated);
    if (strchr("<>", text.data[0]) || bytes_is(text, "="))
        return FAIL(err, "write a comparison without spaces, as in lr<0.01");
    parse_comparison(t, text);
    if (t->accepted && name_is(t->key, "findings") && !parse_findings(t, err))
        return false;
    t->regex = regex_compile(text, t->accepted ? &regex_error : err);
    if (t->accepted && t->accepted != EQUAL && !t->text->len)
        return FAIL(err, "%.*s needs a value", (int)text.len, text.data);
    return t->regex || t->accepted;
}

struct run_filter *run_filter_parse(struct bytes text, struct error *err)
{
    struct run_filter *const f = xcalloc(1, sizeof *f);
    while (text.len) {
        const struct bytes word = next_term(&text);
        if (!word.len)
            continue;
        VEC_PUSH(&f->terms, (struct term){0});
        if (!parse_term(&VEC_LAST(&f->terms), word, err)) {
            run_filter_free(f);
            return NULL;
        }
    }
    return f;
}

void run_filter_free(struct run_filter *f)
{
    if (!f)
        return;
    VEC_EACH (i, &f->terms)
        regex_free(f->terms.at[i].regex);
    VEC_FREE(&f->terms);
    free(f);
}

static bool bind_term(struct term *t, const struct model *m, struct error *err)
{
    t->field = run_field_find(m, name_bytes(t->key));
    if (!t->field.kind && t->accepted == EQUAL && t->regex)
        return true;
    if (!t->field.kind)
        return FAIL(err, "no run has a hyperparameter or a tag named %s", t->key->text);
    if (t->field.kind == FIELD_AGE || t->field.kind == FIELD_DURATION || t->field.kind == FIELD_SECONDS_LEFT)
        t->number = human_parse_duration(t->text->text);
    const bool orders = t->accepted != EQUAL && t->accepted != (LESS | GREATER);
    return !orders || !isnan(t->number) || FAIL(err, "%s is not a number", t->text->text);
}

bool run_filter_bind(struct run_filter *f, const struct model *m, struct error *err)
{
    bool valid = true;
    for (size_t i = 0; f && i < f->terms.len; i++)
        valid = (!f->terms.at[i].accepted || bind_term(&f->terms.at[i], m, err)) && valid;
    return valid;
}

void run_filter_set_basis(struct run_filter *f, struct comparison_basis basis)
{
    for (size_t i = 0; f && i < f->terms.len; i++)
        f->terms.at[i].field.basis = basis;
}

static bool comparison_holds(const struct term *t, struct datum value)
{
    if (value.kind == DATUM_NONE)
        return false;
    const double real = value.kind == DATUM_TEXT ? number_in(value.text->text) : number_real(value.number);
    if (isnan(real) || isnan(t->number)) {
        const char *const text = value.kind == DATUM_TEXT ? value.text->text : isnan(real) ? "NaN" : NULL;
        return t->accepted == (text && strcasecmp(text, t->text->text) == 0 ? EQUAL : LESS | GREATER);
    }
    /* What was logged as float32 equals the decimal that it prints as. */
    const bool single = value.kind == DATUM_NUMBER && value.number.type == NUMBER_F32 && fabs(t->number) < 1e38;
    const double wanted = single ? (double)(float)t->number : t->number;
    return t->accepted & (real < wanted ? LESS : real > wanted ? GREATER : EQUAL);
}

static bool term_holds(const struct term *t, const struct run *run, double now)
{
    if (t->findings)
        return ((finding_kinds(run_findings(run)) & t->findings) != 0) == (t->accepted == EQUAL);
    if (t->field.kind)
        return comparison_holds(t, run_read(run, t->field, now));
    return t->regex && (!t->accepted || t->accepted == EQUAL) && run_matches(run, t->regex);
}

bool run_filter_matches(const struct run_filter *f, const struct run *run, double now)
{
    for (size_t i = 0; f && i < f->terms.len; i++)
        if (term_holds(&f->terms.at[i], run, now) == f->terms.at[i].negated)
            return false;
    return true;
}

bool run_filter_is_volatile(const struct run_filter *f)
{
    for (size_t i = 0; f && i < f->terms.len; i++)
        if (f->terms.at[i].field.kind)
            return true;
    return false;
}

struct regex *run_filter_regex(const struct run_filter *f)
{
    for (size_t i = 0; f && i < f->terms.len; i++)
        if (!f->terms.at[i].field.kind && !f->terms.at[i].negated)
            return f->terms.at[i].regex;
    return NULL;
}

bool run_filter_gave_up(const struct run_filter *f, struct error *err)
{
    for (size_t i = 0; f && i < f->terms.len; i++)
        if (regex_gave_up(f->terms.at[i].regex, err))
            return true;
    return false;
}
