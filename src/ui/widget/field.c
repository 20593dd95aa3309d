#include "ui/widget/field.h"

static void changed(struct field *f)
{
    f->error.text[0] = '\0';
    if (!f->apply || f->apply(f, &f->error))
        f->version++;
}

static void replace(struct field *f, size_t from, size_t to, struct bytes with)
{
    struct buffer text = {0};
    buffer_add(&text, bytes_at(buffer_text(&f->text), from));
    buffer_add(&text, with);
    f->caret = text.len;
    buffer_add(&text, bytes_from(buffer_bytes(&f->text), to));
    buffer_free(&f->text);
    f->text = text;
    changed(f);
}

void field_set(struct field *f, const char *text)
{
    replace(f, 0, f->text.len, bytes_of(text));
}

bool field_clear(struct field *f)
{
    const bool had_text = f->text.len > 0;
    if (had_text)
        field_set(f, "");
    return had_text;
}

static bool continues_character(const struct field *f, size_t at)
{
    return at > 0 && at < f->text.len && (f->text.at[at] & 0xC0) == 0x80;
}

static size_t before_caret(const struct field *f)
{
    size_t at = f->caret - (f->caret > 0);
    while (continues_character(f, at))
        at--;
    return at;
}

static size_t after_caret(const struct field *f)
{
    size_t at = f->caret + (f->caret < f->text.len);
    while (continues_character(f, at))
        at++;
    return at;
}

static size_t word_start(const struct field *f)
{
    size_t at = before_caret(f);
    while (at > 0 && f->text.at[at - 1] != ' ')
        at--;
    return at;
}

bool field_edit(struct field *f, const struct input *key)
{
    const struct {
        const char *key;
        size_t to;
        bool erases;
    } edits[] = {
        {"Backspace", before_caret(f), true},
        {"Delete", after_caret(f), true},
        {"Ctrl-W", word_start(f), true},
        {"Ctrl-U", 0, true},
        {"Left", before_caret(f), false},
        {"Right", after_caret(f), false},
        {"Home", 0, false},
        {"Ctrl-A", 0, false},
        {"End", f->text.len, false},
        {"Ctrl-E", f->text.len, false},
    };
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        if (strcmp(key->key, edits[i].key) != 0)
            continue;
        if (edits[i].erases)
            replace(f, MIN(f->caret, edits[i].to), MAX(f->caret, edits[i].to), bytes_of(""));
        else
            f->caret = edits[i].to;
        return true;
    }
    if (f->recalled && strcmp(key->key, "Up") == 0) {
        field_set(f, f->recalled);
        return true;
    }
    if (key->character) {
        struct buffer typed = {0};
        text_put(&typed, key->character);
        replace(f, f->caret, f->caret, buffer_bytes(&typed));
        buffer_free(&typed);
    }
    return key->character != 0;
}

struct area field_draw(const struct field *f, struct area row)
{
    const struct bytes text = buffer_bytes(&f->text);
    const size_t after = after_caret(f);
    struct bytes head = bytes_at(text.data, f->caret);
    pen_printf(&row, ACCENT, f->is_number || f->enter ? " %s: " : " %s /", f->label);
    while (head.len && text_width(head) >= row.width)
        text_next(&head);
    pen_text(&row, PLAIN, head);
    pen_text(&row, (struct style){.attributes = REVERSE},
             after > f->caret ? bytes_at(text.data + f->caret, after - f->caret) : bytes_of(" "));
    pen_text(&row, PLAIN, bytes_from(text, after));
    if (!f->error.text[0] && !text.len && f->example)
        pen_printf(&row, FAINT, " %s", f->example);
    return row;
}

void field_draw_in_title(const struct field *f, struct area *title)
{
    if (f->text.len)
        pen_printf(title, WARNING, "/%s ", buffer_text(&f->text));
    if (f->error.text[0])
        pen_printf(title, BAD, "%s ", f->error.text);
}

static bool compile(struct field *field, struct error *err)
{
    struct regex_field *const f = (struct regex_field *)field;
    struct regex *const compiled = field->text.len ? regex_compile(buffer_bytes(&field->text), err) : NULL;
    if (field->text.len && !compiled)
        return false;
    regex_free(f->regex);
    f->regex = compiled;
    return true;
}

void regex_field_init(struct regex_field *f, const char *label)
{
    *f = (struct regex_field){.field = {.label = label, .example = "a regex", .apply = compile}};
}

void regex_field_check(struct regex_field *f)
{
    regex_gave_up(f->regex, &f->field.error);
}
