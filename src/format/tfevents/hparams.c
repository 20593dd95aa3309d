#include "format/tfevents/hparams.h"

#include "base/limits.h"
#include "format/proto/message.h"
#include "hparams.pb-c.h"

static struct datum value_of(const Pb__Hparam *s);

static void put_value(struct buffer *out, const Pb__Hparam *s);

static void put_list(struct buffer *out, const Pb__Hparam__List *list)
{
    buffer_putc(out, '[');
    for (size_t i = 0; i < list->n_values; i++) {
        buffer_puts(out, i ? ", " : "");
        put_value(out, list->values[i]);
    }
    buffer_putc(out, ']');
}

static void put_structure(struct buffer *out, const Pb__Hparams *fields)
{
    buffer_putc(out, '{');
    for (size_t i = 0; i < fields->n_entries; i++) {
        buffer_puts(out, i ? ", " : "");
        buffer_add(out, message_bytes(fields->entries[i]->key));
        buffer_puts(out, ": ");
        put_value(out, fields->entries[i]->value);
    }
    buffer_putc(out, '}');
}

static void put_value(struct buffer *out, const Pb__Hparam *s)
{
    switch (s ? s->kind_case : PB__HPARAM__KIND__NOT_SET) {
    case PB__HPARAM__KIND_NUMBER_VALUE:
    case PB__HPARAM__KIND_BOOL_VALUE:
        datum_format(out, value_of(s));
        break;
    case PB__HPARAM__KIND_STRING_VALUE:
        buffer_add(out, message_bytes(s->string_value));
        break;
    case PB__HPARAM__KIND_LIST_VALUE:
        put_list(out, s->list_value);
        break;
    case PB__HPARAM__KIND_STRUCT_VALUE:
        put_structure(out, s->struct_value);
        break;
    default:
        buffer_puts(out, "None");
    }
}

static struct datum value_of(const Pb__Hparam *s)
{
    if (s && s->kind_case == PB__HPARAM__KIND_NUMBER_VALUE)
        return datum_number(number_f64(s->number_value));
    if (s && s->kind_case == PB__HPARAM__KIND_BOOL_VALUE)
        return datum_bool(s->bool_value);
    struct buffer text = {0};
    put_value(&text, s);
    return datum_text(name_of_buffer(&text));
}

bool hparams_decode(struct bytes content, hparam_list *out)
{
    struct arena arena = {0};
    const Pb__HparamsContent *const message =
        message_unpack(&pb__hparams_content__descriptor, content, &arena, &(struct error){0});
    const Pb__Hparams *const hparams = message ? message->session_start_info : NULL;
    bool valid = message != NULL;
    for (size_t i = 0; hparams && i < hparams->n_entries; i++) {
        const Pb__Hparams__Entry *const e = hparams->entries[i];
        if (e->key.len <= LIMIT_NAME_BYTES)
            VEC_PUSH(out, (struct hparam){name_intern(message_bytes(e->key)), value_of(e->value)});
        else
            valid = false;
    }
    arena_free(&arena);
    return valid;
}
