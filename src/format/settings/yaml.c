#include "format/settings/yaml.h"

#include "base/alloc.h"
#include "base/limits.h"
#include "base/map.h"

#include <yaml.h>

struct reader {
    yaml_parser_t parser;
    yaml_event_t event;
    int depth;
    struct buffer key;
    struct map anchors; /* a name -> the datum of its scalar */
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

static struct bytes scalar_text(const struct reader *r)
{
    return bytes_at(r->event.data.scalar.value, r->event.data.scalar.length);
}

static struct datum scalar_datum(struct reader *r)
{
    const struct bytes text = scalar_text(r);
    const bool is_plain = r->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    const bool is_null = is_plain && (!text.len || bytes_is(text, "null") || bytes_is(text, "~"));
    const struct datum d = is_null    ? datum_text(name_of("None"))
                           : is_plain ? hparam_from_text(text)
                                      : datum_text(name_intern(text));
    if (r->event.data.scalar.anchor) {
        const uint64_t key = map_key(name_of((const char *)r->event.data.scalar.anchor));
        struct datum *const kept = map_get(&r->anchors, key) ? map_get(&r->anchors, key) : xmalloc(sizeof *kept);
        *kept = d;
        map_put(&r->anchors, key, kept);
    }
    return d;
}

/* Passes a list, or an object of Python's. Returns a list of scalars as text, and nothing for anything else. */
static struct datum pass_collection(struct reader *r)
{
    struct buffer text = {0};
    bool is_flat = r->event.type == YAML_SEQUENCE_START_EVENT;
    buffer_putc(&text, '[');
    for (const int inside = r->depth; advance(r) && r->depth >= inside;) {
        is_flat = is_flat && r->event.type == YAML_SCALAR_EVENT;
        buffer_repeat(&text, ", ", is_flat && text.len > 1);
        buffer_add(&text, is_flat ? scalar_text(r) : bytes_of(""));
    }
    buffer_putc(&text, ']');
    is_flat = is_flat && r->event.type == YAML_SEQUENCE_END_EVENT;
    const struct datum d = is_flat ? datum_text(name_intern(buffer_bytes(&text))) : (struct datum){0};
    buffer_free(&text);
    return d;
}

static void read_mapping(struct reader *r);

static struct datum read_value(struct reader *r)
{
    if (r->event.type == YAML_SCALAR_EVENT)
        return scalar_datum(r);
    if (r->event.type == YAML_ALIAS_EVENT) {
        const struct datum *const known =
            map_get(&r->anchors, map_key(name_find(bytes_of((const char *)r->event.data.alias.anchor))));
        return known ? *known : (struct datum){0};
    }
    if (r->event.type != YAML_MAPPING_START_EVENT || r->event.data.mapping_start.tag)
        return pass_collection(r);
    buffer_putc(&r->key, '/');
    read_mapping(r);
    return (struct datum){0};
}

static void read_mapping(struct reader *r)
{
    const size_t start = r->key.len;
    while (advance(r) && r->event.type != YAML_MAPPING_END_EVENT) {
        const bool has_key = r->event.type == YAML_SCALAR_EVENT;
        buffer_truncate(&r->key, start);
        if (has_key)
            buffer_add(&r->key, scalar_text(r));
        else if (r->event.type != YAML_ALIAS_EVENT)
            pass_collection(r);
        const struct datum value = advance(r) ? read_value(r) : (struct datum){0};
        if (has_key && value.kind && r->key.len <= LIMIT_SETTING_NAME_BYTES && r->out->len < LIMIT_SETTINGS)
            VEC_PUSH(r->out, (struct hparam){name_intern(buffer_bytes(&r->key)), value});
    }
}

bool yaml_settings(struct bytes text, hparam_list *out, uint64_t *offset, struct error *err)
{
    struct reader r = {.out = out};
    if (!yaml_parser_initialize(&r.parser))
        out_of_memory();
    yaml_parser_set_input_string(&r.parser, text.len ? text.data : (const uint8_t *)"", text.len);
    while (advance(&r) && r.depth == 0)
        continue;
    if (r.event.type == YAML_MAPPING_START_EVENT)
        read_mapping(&r);
    const bool is_sound = !r.parser.error && r.depth <= LIMIT_YAML_DEPTH;
    const yaml_mark_t place = r.parser.error ? r.parser.problem_mark : r.parser.mark;
    *offset = MIN(r.parser.error == YAML_READER_ERROR ? r.parser.problem_offset : place.index, text.len);
    if (!is_sound)
        error_set(err, "line %zu: %s", place.line + 1,
                  r.parser.problem ? r.parser.problem : "nested past the limit of 32");
    yaml_event_delete(&r.event);
    yaml_parser_delete(&r.parser);
    buffer_free(&r.key);
    map_free_values(&r.anchors);
    return is_sound;
}
