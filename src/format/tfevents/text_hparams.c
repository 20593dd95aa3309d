#include "format/tfevents/text_hparams.h"

#include "base/limits.h"
#include "base/words.h"
#include "data/secrets.h"
#include "format/json/json_hparams.h"

bool text_hparams_has_tag(struct bytes tag)
{
    static const char ending[] = "/text_summary"; /* which PyTorch's writer adds */
    tag.len -= bytes_ends(tag, ending) ? strlen(ending) : 0;
    return bytes_is(tag, "args") || bytes_is(tag, "hyperparameters");
}

/* Takes a line, and is false unless that is |name|value|. Writers do not escape a | in the value. */
static bool take_row(struct bytes *text, struct bytes *name, struct bytes *value)
{
    struct bytes line = bytes_trim(bytes_cut(text, '\n'));
    if (line.len < 2 || !bytes_starts(line, "|") || !bytes_ends(line, "|"))
        return false;
    line = bytes_at(line.data + 1, line.len - 2);
    const bool has_two = memchr(line.data, '|', line.len) != NULL;
    *name = bytes_trim(bytes_cut(&line, '|'));
    *value = bytes_trim(line);
    return has_two && name->len;
}

static void parse_table(struct bytes text, hparam_list *out)
{
    struct bytes name;
    struct bytes value;
    const bool is_headed = take_row(&text, &name, &value) && bytes_is_any_case(value, "value");
    if (!is_headed || !take_row(&text, &name, &value) || !memchr(name.data, '-', name.len))
        return;
    while (text.len && out->len < LIMIT_HPARAMS)
        if (take_row(&text, &name, &value) && name.len <= LIMIT_KEY_BYTES)
            VEC_PUSH(out, (struct hparam){name_intern(name), hparam_from_text(value)});
}

void text_hparams_parse(struct bytes text, hparam_list *out)
{
    if (text.len > LIMIT_HPARAMS_BYTES)
        return;
    json_object *json;
    if (json_read(bytes_trim(text), &json, &(struct error){0}))
        json_hparams(json, out);
    else
        parse_table(bytes_trim(text), out);
    json_object_put(json);
}

void text_hparams_decode(struct bytes summary, hparam_list *out)
{
    struct arena arena = {0};
    struct logged_values values = {0};
    const struct tensor *const t =
        summary_decode(summary, &arena, &values, &(struct error){0}) && values.len ? &values.at[0].tensor : NULL;
    if (t && t->dtype == DTYPE_STRING && !t->fault && t->count == 1)
        text_hparams_parse(tensor_string(t, 0), out);
    arena_free(&arena);
}

void text_hparams_mask(struct logged_value *value, struct arena *arena)
{
    struct tensor *const t = &value->tensor;
    if (!t->strings || !text_mentions(value->tag, "args param config setting"))
        return;
    struct bytes *const masked = ARENA_NEW(arena, struct bytes, t->stored);
    struct buffer spare = {0};
    for (uint64_t i = 0; i < t->stored; i++) /* a table of hyperparameters has the name in the cell before */
        masked[i] =
            arena_copy(arena, secrets_mask_value(i % 2 ? t->strings[i - 1] : bytes_of(""), t->strings[i], &spare));
    t->strings = masked;
    buffer_free(&spare);
}
