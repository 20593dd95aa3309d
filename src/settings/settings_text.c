#include "settings/settings_text.h"

#include "base/limits.h"
#include "base/number.h"
#include "base/text.h"
#include "base/text_encoding.h"
#include "text/quoting.h"
#include "text/suggest.h"

#include <ctype.h>

struct parser {
    struct settings_file *out;
    enum settings_file_kind kind;
    struct view_settings trial;
    struct buffer key, value;
};

/* A line ends at LF, CR LF or CR. */
static struct bytes take_line(struct bytes *text, bool *ended)
{
    size_t len = 0;
    while (len < text->len && text->data[len] != '\n' && text->data[len] != '\r')
        len++;
    const struct bytes line = bytes_at(text->data, len);
    *ended = len < text->len;
    *text = bytes_from(*text, len);
    *text = bytes_from(*text, bytes_starts(*text, "\r\n") ? 2 : *ended);
    return bytes_trim(line);
}

/* Takes the key as an option's name, however it is written: --log-y, log_y or Log-Y. */
static void take_key(struct bytes *line, struct buffer *key)
{
    *line = bytes_from(*line, bytes_starts(*line, "--") ? 2 : 0);
    for (; line->len && (isalnum(line->data[0]) || line->data[0] == '_' || (key->len && line->data[0] == '-'));
         *line = bytes_from(*line, 1))
        buffer_putc(key, (char)(line->data[0] == '_' ? '-' : tolower(line->data[0])));
}

/* Without quotes, a value ends at a # that follows a space. */
static struct bytes before_comment(struct bytes text)
{
    for (size_t i = 0; i < text.len; i++)
        if (text.data[i] == '#' && (i == 0 || isspace(text.data[i - 1])))
            return bytes_trim(bytes_at(text.data, i));
    return text;
}

static bool take_value(struct bytes text, struct buffer *value, struct error *err)
{
    const uint8_t quote = text.len ? text.data[0] : 0;
    if (quote != '"' && quote != '\'') {
        buffer_add(value, before_comment(text));
        return true;
    }
    text = bytes_from(text, 1);
    if (quote == '"' && !unescape(&text, quote, value))
        return FAIL(err, "a bad escape; to keep backslashes, use single quotes or none");
    for (; text.len && text.data[0] != quote; text = bytes_from(text, 1))
        buffer_putc(value, (char)text.data[0]);
    if (!text.len)
        return FAIL(err, "the quotes are not closed");
    return !before_comment(bytes_trim(bytes_from(text, 1))).len || FAIL(err, "there is more after the quotes");
}

static bool split_line(struct parser *p, struct bytes line, struct error *err)
{
    buffer_truncate(&p->key, 0);
    buffer_truncate(&p->value, 0);
    take_key(&line, &p->key);
    const struct bytes rest = bytes_trim(line);
    const bool has_sign = bytes_starts(rest, "=") || bytes_starts(rest, ":");
    if (!p->key.len || (!has_sign && (p->kind == FILE_SAVED_VIEW || (rest.len && rest.len == line.len))))
        return FAIL(err, "not of the form name = value");
    if (has_sign || before_comment(rest).len)
        return take_value(bytes_trim(bytes_from(rest, has_sign)), &p->value, err);
    const struct setting *const s = setting_find(buffer_bytes(&p->key));
    buffer_puts(&p->value, "yes");
    return !s || setting_is_flag(s) || FAIL(err, "%s needs a value", s->name);
}

static bool refuse_unknown(struct bytes key, struct error *err)
{
    struct suggestions near = {.wanted = key};
    struct buffer text = {0};
    for (size_t i = 0; setting_at(i); i++)
        suggest_offer(&near, bytes_of(setting_at(i)->name));
    buffer_repeat(&text, "; try ", near.count > 0);
    suggest_describe(&text, &near);
    error_set(err, "%.*s is not a setting of the screen%s", (int)key.len, key.data, buffer_text(&text));
    buffer_free(&text);
    return false;
}

static bool take_format(struct parser *p, struct error *err)
{
    int64_t format;
    if (!bytes_is(buffer_bytes(&p->key), "format") ||
        !number_parse_whole(buffer_bytes(&p->value), 1, INT64_MAX, &format))
        return FAIL(err, "it does not start with its format");
    p->out->format = format;
    return true;
}

static bool take_assignment(struct parser *p, struct error *err)
{
    const struct bytes key = buffer_bytes(&p->key);
    const struct setting *const s = setting_find(key);
    if (p->kind == FILE_CONFIGURATION && !s)
        return p->out->faults ? false : refuse_unknown(key, err);
    if (p->kind == FILE_CONFIGURATION && s->uses & SETTING_NAMES_RUNS)
        return FAIL(err, "%s names a run, so it cannot be a default for every PATH", s->name);
    if (p->kind == FILE_SAVED_VIEW && (bytes_is(key, "format") || bytes_is(key, "path") || bytes_is(key, "view") ||
                                       (s && s->uses & SETTING_AT_START)))
        return true;
    if (s && !setting_parse(s, &p->trial, buffer_bytes(&p->value), err))
        return false;
    assignment_list *const list = s ? &p->out->known : &p->out->unknown;
    VEC_PUSH(list, (struct assignment){name_intern(key), name_intern(buffer_bytes(&p->value))});
    return true;
}

static bool take_setting(struct parser *p, struct bytes line, bool ended, struct error *err)
{
    if (p->kind == FILE_SAVED_VIEW && !ended)
        return FAIL(err, "it is cut short");
    if (!split_line(p, line, err))
        return false;
    if (MAX(p->key.len, p->value.len) > LIMIT_SETTING_VALUE_BYTES)
        return FAIL(err, "longer than %d bytes", LIMIT_SETTING_VALUE_BYTES);
    return p->kind == FILE_SAVED_VIEW && !p->out->format ? take_format(p, err) : take_assignment(p, err);
}

void settings_file_parse(struct settings_file *out, struct bytes text, enum settings_file_kind kind)
{
    struct parser p = {out, kind, view_settings_default()};
    struct buffer converted = {0};
    *out = (struct settings_file){0};
    text = text_to_utf8(text, &converted);
    for (size_t number = 1; text.len; number++) {
        struct error err;
        bool ended;
        const struct bytes line = take_line(&text, &ended);
        if (!line.len || line.data[0] == '#' || line.data[0] == ';')
            continue;
        if (!take_setting(&p, line, ended, &err) && out->faults++ == 0)
            error_set(&out->first_fault, "line %zu: %s", number, err.text);
        if (kind == FILE_SAVED_VIEW && out->format != VIEW_FORMAT)
            break;
    }
    if (kind == FILE_SAVED_VIEW && !out->format && !out->faults++)
        error_set(&out->first_fault, "it is empty");
    view_settings_free(&p.trial);
    buffer_free(&p.key);
    buffer_free(&p.value);
    buffer_free(&converted);
}

void settings_file_free(struct settings_file *file)
{
    VEC_FREE(&file->known);
    VEC_FREE(&file->unknown);
}

static void print_line(struct buffer *out, const char *key, struct bytes value)
{
    const bool bare = value.len && value.data[0] != '"' && value.data[0] != '\'' && is_printable(value) &&
                      before_comment(bytes_trim(value)).len == value.len;
    buffer_printf(out, "%s = ", key);
    if (bare)
        buffer_add(out, value);
    else
        quote_with_escapes(out, value, '"');
    buffer_putc(out, '\n');
}

void saved_view_print(struct buffer *out, const char *name, const name_list *paths, const assignment_list *settings)
{
    buffer_printf(out, "# A view saved by tftop. See FILES in `man tftop`.\nformat = %d\n", VIEW_FORMAT);
    if (name)
        print_line(out, "view", bytes_of(name));
    VEC_EACH (i, paths)
        print_line(out, "path", name_bytes(paths->at[i]));
    buffer_putc(out, '\n');
    VEC_EACH (i, settings)
        print_line(out, settings->at[i].key->text, name_bytes(settings->at[i].value));
}
