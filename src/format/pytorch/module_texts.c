#include "format/pytorch/module_texts.h"

#include "base/human.h"
#include "base/limits.h"
#include "base/name.h"
#include "data/secrets.h"

#include <ctype.h>

enum { LONGEST_NAME = 512, LONGEST_TEXT = 256 << 10, DEEPEST = 4, MOST_ATTRIBUTES = 1024 };

/* PyTorch numbers each class that it compiles again, by a counter of the whole process. */
static void add_unmangled(struct buffer *out, struct bytes text)
{
    static const char mark[] = ".___torch_mangle_";
    for (const uint8_t *at; (at = bytes_find(text, mark));) {
        buffer_add(out, bytes_at(text.data, (size_t)(at - text.data)));
        text = bytes_from(text, (size_t)(at - text.data) + strlen(mark));
        while (text.len && isdigit(text.data[0]))
            text = bytes_from(text, 1);
    }
    buffer_add(out, text);
}

static struct bytes keep_unmangled(struct arena *arena, struct bytes text)
{
    struct buffer plain = {0};
    add_unmangled(&plain, text);
    const struct bytes kept = arena_copy(arena, buffer_bytes(&plain));
    buffer_free(&plain);
    return kept;
}

/* A definition goes on while its lines are indented. */
static struct bytes cut_definition(struct bytes *code)
{
    const struct bytes all = *code;
    do
        bytes_cut(code, '\n');
    while (code->len && isspace(code->data[0]));
    return bytes_at(all.data, all.len - code->len);
}

void module_texts_add_code(struct weights *w, struct map *classes, struct bytes file, struct bytes code)
{
    struct buffer name = {0};
    for (size_t i = 0; i < MIN(file.len - strlen(".py"), LONGEST_NAME); i++)
        buffer_putc(&name, (char)(file.data[i] == '/' ? '.' : file.data[i]));
    buffer_putc(&name, '.');
    for (const size_t len = name.len; code.len && w->arena.total < LIMIT_LISTED_BYTES; buffer_truncate(&name, len)) {
        const struct bytes definition = cut_definition(&code);
        struct bytes rest = definition;
        struct bytes line = bytes_cut(&rest, '\n');
        const bool is_module = bytes_ends(line, "(Module):");
        bytes_cut(&line, ' ');
        buffer_add(&name, bytes_cut(&line, '('));
        struct bytes *const text = ARENA_NEW(&w->arena, struct bytes, 1);
        *text = keep_unmangled(&w->arena, definition);
        if (is_module)
            map_put(classes, name_hash(buffer_bytes(&name)), text);
        else
            VEC_PUSH(&w->texts, (struct model_text){TEXT_CODE, keep_unmangled(&w->arena, buffer_bytes(&name)), *text});
    }
    buffer_free(&name);
}

/* False for anything but a number, a text or a function. */
static bool describe_plain(struct buffer *out, struct bytes key, const struct pickled *v)
{
    struct buffer spare = {0};
    const size_t len = out->len;
    if (v->kind == PICKLED_BOOL)
        buffer_puts(out, v->integer ? "True" : "False");
    else if (v->kind == PICKLED_INT || v->kind == PICKLED_FLOAT)
        buffer_puts(out, human_exact(v->kind == PICKLED_INT ? number_i64(v->integer) : number_f64(v->real)).text);
    else
        buffer_add(out, secrets_mask_value(key, bytes_at(pickled_text(v).data, MIN(pickled_text(v).len, LONGEST_NAME)),
                                           &spare));
    buffer_free(&spare);
    return out->len > len;
}

/* Returns whether any of it is plain. */
static bool describe_value(struct buffer *out, struct bytes key, const struct pickled *v, int depth)
{
    /* TorchScript pickles a list or a dict as a call. */
    if (bytes_starts(pickled_class(v), "torch.jit._pickle.") && pickled_item(v->args, 0))
        v = pickled_item(v->args, 0);
    if (v->kind != PICKLED_SEQUENCE && v->kind != PICKLED_DICT)
        return describe_plain(out, key, v);
    bool has_plain = false;
    buffer_putc(out, v->has_keys ? '{' : '[');
    for (size_t i = 0; depth < DEEPEST && i < v->count && out->len < LONGEST_TEXT; i++) {
        const bool has_key = v->has_keys && i % 2;
        buffer_puts(out, has_key ? ": " : i ? ", " : "");
        has_plain =
            describe_value(out, has_key ? pickled_text(v->items[i - 1]) : key, v->items[i], depth + 1) || has_plain;
    }
    buffer_putc(out, v->has_keys ? '}' : ']');
    return has_plain;
}

/* Returns how much it wrote, or would have. */
static size_t describe_attribute(struct buffer *out, struct bytes key, const struct pickled *v)
{
    const size_t len = out->len;
    buffer_printf(out, "\n%.*s = ", (int)MIN(key.len, LONGEST_NAME), key.data);
    const bool has_plain = describe_value(out, key, v, 0);
    const size_t written = out->len - len;
    buffer_truncate(out, has_plain ? out->len : len);
    return written;
}

/* A Sequential runs its children in this order. */
static void describe_children(struct buffer *out, const struct pickled *children)
{
    buffer_puts(out, "\nchildren =");
    for (size_t i = 0; children && i < children->count && out->len < LONGEST_TEXT; i += 2)
        buffer_printf(out, " %.*s", (int)MIN(pickled_text(children->items[i]).len, LONGEST_NAME),
                      pickled_text(children->items[i]).data);
}

size_t module_texts_add(struct weights *w, const struct map *classes, struct bytes key, const struct pickled *module)
{
    const struct bytes name = arena_copy(&w->arena, key.len ? key : bytes_of("model"));
    const struct bytes *const code = map_get(classes, name_hash(pickled_class(module)));
    if (code)
        VEC_PUSH(&w->texts, (struct model_text){TEXT_CODE, name, *code});
    struct buffer text = {0};
    size_t work = 0;
    buffer_add(&text, bytes_after_last(pickled_class(module), '.'));
    if (!code && bytes_is(buffer_bytes(&text), "Sequential"))
        describe_children(&text, pickled_member(module->state, "_modules"));
    /* Those with an underscore are PyTorch's own. */
    for (size_t i = 0; i < MIN(module->state->count, 2 * MOST_ATTRIBUTES) && work < LONGEST_TEXT; i += 2)
        if (!bytes_starts(pickled_text(module->state->items[i]), "_"))
            work += describe_attribute(&text, pickled_text(module->state->items[i]), module->state->items[i + 1]);
    VEC_PUSH(&w->texts, (struct model_text){TEXT_MODULE, name, arena_copy(&w->arena, buffer_bytes(&text))});
    buffer_free(&text);
    return work;
}
