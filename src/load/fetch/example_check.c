#include "load/fetch/example_check.h"

#include "base/human.h"
#include "base/natural_order.h"
#include "format/tfrecord/record.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

size_t example_rules_add(example_rules *out, const struct example_spec *spec)
{
    size_t unknown = spec->cut_short;
    VEC_EACH (i, &spec->features) {
        const struct feature_spec *const f = &spec->features.at[i];
        const bool is_open = f->shape.rank && f->shape.sizes[0] < 0;
        const struct shape item = is_open ? (struct shape){f->shape.sizes + 1, f->shape.rank - 1, true} : f->shape;
        struct example_rule rule = {name_intern(f->key), feature_type_for(f->dtype), f->in_sequence,
                                    f->presence == PRESENCE_REQUIRED,
                                    .forgives_untyped = !strstr(spec->message, "Sequence")};
        if (shape_count(item, &rule.length))
            rule.measure = is_open && rule.length ? MULTIPLE_OF_LENGTH : EXACT_LENGTH;
        unknown += !f->has_key || !rule.type || f->presence == PRESENCE_UNKNOWN;
        if (f->has_key)
            VEC_PUSH(out, rule);
    }
    return unknown;
}

PRINTF_LIKE(3, 4) static void add_fault(example_faults *out, struct example_fault fault, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(fault.detail, sizeof fault.detail, format, args);
    va_end(args);
    VEC_PUSH(out, fault);
}

static void check_finite(struct feature f, example_faults *out)
{
    struct example_fault fault = {f.name, true};
    struct number first = {0};
    uint64_t seen = 0;
    uint64_t bad = 0;
    for (struct value_list values; f.type == FEATURE_FLOAT && feature_take(&f, &values);) {
        for (; values.type == FEATURE_FLOAT && values.left; seen++) {
            const struct number value = value_take_number(&values);
            if (!isfinite(number_real(value)) && !bad++) {
                fault.index = seen;
                first = value;
            }
        }
    }
    if (bad)
        add_fault(out, fault, "%s; %s of %s not finite", human_exact(first).text, human_grouped(bad).text,
                  human_plural(seen, "value").text);
}

/* Returns whether the values suit the rule. `place` says which step they are. */
static bool check_values(const struct example_rule *rule, const struct value_list *v, const char *place,
                         example_faults *out)
{
    const struct example_fault fault = {name_bytes(rule->key)};
    const size_t before = out->len;
    if (v->type && rule->type && v->type != rule->type)
        add_fault(out, fault, "%s%s, but the model expects %s", place, feature_type_name(v->type),
                  feature_type_name(rule->type));
    else if (rule->measure == EXACT_LENGTH ? v->left != rule->length : rule->measure && v->left % rule->length)
        add_fault(out, fault, "%s%s, but the model expects %s%s", place, human_plural(v->left, "value").text,
                  rule->measure == EXACT_LENGTH ? "" : "a multiple of ", human_grouped(rule->length).text);
    return out->len == before;
}

static void check_feature(const struct example_rule *rule, const struct feature *found, example_faults *out)
{

    if (!found || (rule->forgives_untyped && !found->type)) {
        if (rule->is_required)
            add_fault(out, (struct example_fault){name_bytes(rule->key)}, "missing, and the model has no default");
        return;
    }
    struct feature f = *found;
    struct value_list values;
    char place[32] = "";
    for (uint64_t step = 0; feature_take(&f, &values); step++) {
        if (f.is_sequence)
            snprintf(place, sizeof place, "at step %" PRIu64 ": ", step);
        if (!check_values(rule, &values, place, out))
            return;
    }
    check_finite(*found, out);
}

static int compare_to_feature(const void *rule, const void *feature)
{
    const struct example_rule *const r = rule;
    const struct feature *const f = feature;
    return r->in_sequence != f->is_sequence ? ORDER(r->in_sequence, f->is_sequence)
                                            : natural_compare(name_bytes(r->key), f->name);
}

void example_check_parsed(const example_rules *rules, feature_set *features, example_faults *out)
{
    out->len = 0;
    if (!features) {
        if (rules->len)
            add_fault(out, (struct example_fault){0}, "not an Example or a SequenceExample");
        return;
    }
    example_sort(features);
    for (size_t i = 0; i < features->len && !rules->len; i++)
        check_finite(features->at[i], out);
    VEC_EACH (i, rules)
        check_feature(&rules->at[i],
                      features->len ? bsearch(&rules->at[i], features->at, features->len, sizeof *features->at,
                                              compare_to_feature)
                                    : NULL,
                      out);
}

void example_check(const example_rules *rules, struct bytes record, feature_set *features, example_faults *out)
{
    example_check_parsed(rules, example_parse(record, features) ? features : NULL, out);
}

bool example_check_file(const example_rules *rules, const char *path,
                        void (*visit)(void *context, const struct checked_record *record), void *context,
                        struct error *err)
{
    struct source source;
    struct record_reader reader = {.source = &source};
    struct checked_record checked = {0};
    feature_set features = {0};
    enum record_result result = source_open(&source, path) ? RECORD_OK : RECORD_END;
    if (result == RECORD_OK)
        record_detect(&source);
    while (result != RECORD_END) {
        struct record record = {0};
        result = record_next(&reader, &record);
        /* Unlike a log, a data set that stops in mid-record has been cut short. */
        if (result == RECORD_END && !source.error.text[0] && reader.offset < source.size)
            record = (struct record){.place = {reader.offset, source.size - reader.offset},
                                     .cause = record.cause ? record.cause : RECORD_UNFINISHED};
        checked.place = record.place;
        checked.damage = result == RECORD_OK ? NULL : record.cause;
        if (result == RECORD_OK)
            example_check(rules, record.payload, &features, &checked.faults);
        if (result == RECORD_OK || checked.damage)
            visit(context, &checked);
        checked.number += result == RECORD_OK;
    }
    *err = source.error;
    source_close(&source);
    VEC_FREE(&features);
    VEC_FREE(&checked.faults);
    return !err->text[0];
}
