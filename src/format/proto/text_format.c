#include "format/proto/text_format.h"

#include "base/limits.h"
#include "base/text_encoding.h"
#include "data/dtype.h"
#include "format/proto/text_lexer.h"
#include "format/proto/wire.h"

#include <ctype.h>
#include <errno.h>
#include <strings.h>

struct parser {
    struct lexer lexer;
    struct buffer *out;
    struct buffer word; /* the last one taken, with a NUL */
    int depth;
};

static bool take_word(struct parser *p, const char *what)
{
    const struct bytes word = lexer_word(&p->lexer);
    buffer_truncate(&p->word, 0);
    buffer_add(&p->word, word);
    return word.len || lexer_expected(&p->lexer, what);
}

static bool put_real(struct parser *p, const ProtobufCFieldDescriptor *field, bool negative)
{
    const char *const text = buffer_text(&p->word);
    char *end;
    const double value = (negative ? -1 : 1) * strtod(text, &end);
    const float narrow = (float)value;
    const bool is_double = field->type == PROTOBUF_C_TYPE_DOUBLE;
    wire_put_key(p->out, field->id, is_double ? WIRE_FIXED64 : WIRE_FIXED32);
    buffer_add(p->out, is_double ? bytes_at(&value, sizeof value) : bytes_at(&narrow, sizeof narrow));
    return end != text && (!*end || strcasecmp(end, "f") == 0);
}

static bool put_integer(struct parser *p, const ProtobufCFieldDescriptor *field, bool negative)
{
    const ProtobufCType type = field->type;
    const bool is_signed =
        type == PROTOBUF_C_TYPE_INT32 || type == PROTOBUF_C_TYPE_INT64 || type == PROTOBUF_C_TYPE_ENUM;
    const bool is_wide = type == PROTOBUF_C_TYPE_INT64 || type == PROTOBUF_C_TYPE_UINT64;
    const uint64_t most = (is_wide ? UINT64_MAX : UINT32_MAX) >> is_signed;
    char *end;
    errno = 0;
    const uint64_t magnitude = strtoull(buffer_text(&p->word), &end, 0);
    const bool fits = negative ? is_signed && magnitude <= most + 1 : magnitude <= most;
    const bool valid = !*end && !errno && fits;
    wire_put_number(p->out, field->id, negative ? 0 - magnitude : magnitude);
    return valid;
}

static bool put_bool(struct parser *p, const ProtobufCFieldDescriptor *field)
{
    static const char *const spellings[] = {"false", "true", "f", "t", "0", "1"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (strcasecmp(buffer_text(&p->word), spellings[i]) == 0) {
            wire_put_number(p->out, field->id, i % 2);
            return true;
        }
    }
    return false;
}

static void put_enum(struct parser *p, const ProtobufCFieldDescriptor *field, const uint8_t *at)
{
    const bool is_ref = bytes_ends(buffer_bytes(&p->word), "_REF");
    buffer_truncate(&p->word, p->word.len - (is_ref ? strlen("_REF") : 0));
    const ProtobufCEnumValue *const value =
        protobuf_c_enum_descriptor_get_value_by_name(field->descriptor, buffer_text(&p->word));
    /* Zero rather than nothing, so that the rest of a list keeps its places. */
    wire_put_number(p->out, field->id, value ? (uint64_t)value->value + (is_ref ? DTYPE_REF : 0) : 0);
    if (!value && !p->lexer.err->text[0])
        lexer_fail(&p->lexer, at, "unknown %s %s", field->name, buffer_text(&p->word));
}

static bool parse_scalar(struct parser *p, const ProtobufCFieldDescriptor *field)
{
    const uint8_t *const at = p->lexer.rest.data;
    const bool negative = lexer_take(&p->lexer, '-');
    if (!negative)
        lexer_take(&p->lexer, '+');
    if (!take_word(p, "a value"))
        return false;
    if (!field)
        return true;
    const char *const word = buffer_text(&p->word);
    if (field->type == PROTOBUF_C_TYPE_ENUM && !isdigit((uint8_t)word[0])) {
        put_enum(p, field, at);
        return true;
    }
    const bool is_real = field->type == PROTOBUF_C_TYPE_FLOAT || field->type == PROTOBUF_C_TYPE_DOUBLE;
    const bool is_bool = field->type == PROTOBUF_C_TYPE_BOOL;
    if (is_real ? put_real(p, field, negative) : is_bool ? put_bool(p, field) : put_integer(p, field, negative))
        return true;
    return lexer_fail(&p->lexer, at, "%s takes %s, not '%s%s'", field->name,
                      is_real   ? "a number"
                      : is_bool ? "true or false"
                                : "a whole number in its range",
                      negative ? "-" : "", word);
}

static bool parse_fields(struct parser *p, const ProtobufCMessageDescriptor *type, char closer);

static bool parse_message(struct parser *p, const ProtobufCMessageDescriptor *type)
{
    const uint8_t *const at = p->lexer.rest.data;
    const char closer = lexer_peek(&p->lexer) == '<' ? '>' : '}';
    if (!lexer_take(&p->lexer, '{') && !lexer_take(&p->lexer, '<'))
        return lexer_expected(&p->lexer, "{");
    if (++p->depth > LIMIT_NESTING)
        return lexer_fail(&p->lexer, at, "messages nest deeper than the limit of %d", LIMIT_NESTING);
    if (!parse_fields(p, type, closer))
        return false;
    p->depth--;
    return lexer_take(&p->lexer, closer) || lexer_fail(&p->lexer, at, "this %c is never closed", *at);
}

/* `field` is NULL for one that is dropped. */
static bool parse_value(struct parser *p, const ProtobufCFieldDescriptor *field)
{
    const uint8_t next = lexer_peek(&p->lexer);
    const bool is_message = field ? field->type == PROTOBUF_C_TYPE_MESSAGE : next == '{' || next == '<';
    const bool is_string = field ? field->type == PROTOBUF_C_TYPE_BYTES || field->type == PROTOBUF_C_TYPE_STRING
                                 : next == '"' || next == '\'';
    if (!is_message && !is_string)
        return parse_scalar(p, field);
    const size_t before = p->out->len;
    const size_t begun = wire_begin(p->out, field ? field->id : 1);
    const bool parsed =
        is_string ? lexer_string(&p->lexer, p->out) : parse_message(p, field ? field->descriptor : NULL);
    /* Half a node would be a wrong one, but half a MetaGraph still has its whole nodes. */
    if (field && (parsed || field->label != PROTOBUF_C_LABEL_REPEATED || strcmp(field->name, "meta_graphs") == 0))
        wire_end(p->out, begun);
    else
        buffer_truncate(p->out, before);
    return parsed;
}

static bool parse_list(struct parser *p, const ProtobufCFieldDescriptor *field)
{
    while (!lexer_take(&p->lexer, ']')) {
        if (!parse_value(p, field))
            return false;
        if (!lexer_take(&p->lexer, ',') && lexer_peek(&p->lexer) != ']')
            return lexer_expected(&p->lexer, "a comma or ]");
    }
    return true;
}

static bool skip_extension_name(struct parser *p)
{
    while (lexer_word(&p->lexer).len || lexer_take(&p->lexer, '/') || lexer_take(&p->lexer, '-')) {
    }
    return lexer_take(&p->lexer, ']') || lexer_expected(&p->lexer, "]");
}

static bool parse_field(struct parser *p, const ProtobufCMessageDescriptor *type)
{
    const ProtobufCFieldDescriptor *field = NULL;
    if (lexer_take(&p->lexer, '[')) {
        if (!skip_extension_name(p))
            return false;
    } else if (!take_word(p, "a field name")) {
        return false;
    } else if (type) {
        field = protobuf_c_message_descriptor_get_field_by_name(type, buffer_text(&p->word));
    }
    const uint8_t next = lexer_peek(&p->lexer);
    /* Without this, a stray word would swallow the name of the field after it. */
    if (!lexer_take(&p->lexer, ':') && (isalnum(next) || !field) && next != '{' && next != '<' && next != '[')
        return lexer_expected(&p->lexer, "a colon or {");
    return lexer_take(&p->lexer, '[') ? parse_list(p, field) : parse_value(p, field);
}

static bool parse_fields(struct parser *p, const ProtobufCMessageDescriptor *type, char closer)
{
    while (p->lexer.rest.len && (!closer || lexer_peek(&p->lexer) != (uint8_t)closer)) {
        if (!parse_field(p, type))
            return false;
        if (!lexer_take(&p->lexer, ','))
            lexer_take(&p->lexer, ';');
    }
    return true;
}

bool text_format_parse(struct bytes file, const ProtobufCMessageDescriptor *type, struct buffer *out, struct error *err)
{
    struct buffer spare = {0};
    struct parser p = {.lexer = lexer_start(text_to_utf8(file, &spare), err), .out = out};
    err->text[0] = '\0';
    const size_t before = out->len;
    const bool parsed = parse_fields(&p, type, 0);
    if (!parsed && p.lexer.rest.len)
        buffer_truncate(out, before);
    buffer_free(&p.word);
    buffer_free(&spare);
    return parsed;
}
