#include "format/pytorch/torch_walk.h"

#include "base/human.h"
#include "base/limits.h"
#include "format/pytorch/module_texts.h"
#include "format/pytorch/plain_value.h"
#include "format/weight_roles.h"

/* The kind of container decides which of them are listed, and how their keys are joined. */
enum within {
    IN_DATA,   /* dicts and lists: tensors and plain values */
    IN_OBJECT, /* an unknown class: only tensors, and by one route, since objects refer to one another freely */
    IN_MODULE, /* only tensors, joined by dots as state_dict() would */
};

struct walk {
    struct weights *weights;
    struct torch_storages *storages;
    struct buffer key;
    size_t name_at; /* where the last part that was joined by a slash starts; SIZE_MAX if that is no name */
    size_t depth, steps, arena_before;
    int64_t repeats_left; /* of visits within a container that has been walked before */
    struct error *err;
    bool is_repeating, has_stopped;
};

static void visit(struct walk *w, struct pickled *v, enum within within);

static void add(struct walk *w, struct found_tensor t)
{
    struct weights_entry *const e = &t.entry;
    e->key = arena_copy(&w->weights->arena,
                        w->key.len ? buffer_bytes(&w->key) : bytes_of(e->role == AS_PLAIN_VALUE ? "value" : "tensor"));
    e->name = bytes_from(e->key, MIN(w->name_at, e->key.len));
    t.raw.path = w->storages->path;
    raw_tensor_add(w->weights, *e, t.raw);
}

static void visit_under(struct walk *w, struct bytes part, bool is_name, struct pickled *v, enum within within)
{
    const size_t len = w->key.len;
    const size_t name_at = w->name_at;
    const bool is_dotted = within == IN_MODULE && len && w->key.at[len - 1] != '/';
    if (len && w->key.at[len - 1] != '/')
        buffer_putc(&w->key, is_dotted ? '.' : '/');
    if (!is_dotted)
        w->name_at = is_name ? w->key.len : SIZE_MAX;
    buffer_add(&w->key, bytes_at(part.data, MIN(part.len, LIMIT_NAME_BYTES)));
    w->steps += part.len / 256;
    visit(w, v, within);
    buffer_truncate(&w->key, len);
    w->name_at = name_at;
}

/* A key that is neither text nor a number is named by its position. */
static void visit_item(struct walk *w, const struct pickled *key, size_t position, struct pickled *v,
                       enum within within)
{
    const enum pickled_kind kind = key ? key->kind : PICKLED_NONE;
    struct number number = number_u64(position);
    if (kind == PICKLED_INT || kind == PICKLED_BOOL)
        number = number_i64(key->integer);
    else if (kind == PICKLED_FLOAT)
        number = number_f64(key->real);
    if (pickled_text(key).len)
        visit_under(w, pickled_text(key), true, v, within);
    else
        visit_under(w, bytes_of(human_exact(number).text), false, v, within);
}

static void visit_items(struct walk *w, const struct pickled *v, enum within within)
{
    if (!v)
        return;
    const size_t stride = v->has_keys ? 2 : 1;
    for (size_t i = 0; i < v->count && !w->has_stopped; i += stride)
        visit_item(w, v->has_keys ? v->items[i] : NULL, i / stride, v->items[i + stride - 1], within);
    /* Python 2 gave an OrderedDict its items as a list of pairs. */
    const struct pickled *const pairs =
        bytes_is(pickled_class(v), "collections.OrderedDict") ? pickled_item(v->args, 0) : NULL;
    for (size_t i = 0; pickled_item(pairs, i) && !w->has_stopped; i++)
        visit_item(w, pickled_item(pickled_item(pairs, i), 0), i, pickled_item(pickled_item(pairs, i), 1), within);
}

/* `unsaved` is the set of those that state_dict() leaves out. Protocol 2 pickles a set as a call. */
static void mark_buffers(struct walk *w, size_t first, const struct pickled *unsaved)
{
    unsaved = pickled_is(unsaved, PICKLED_OBJECT) ? pickled_item(unsaved->args, 0) : unsaved;
    for (; first < w->weights->entries.len; first++) {
        struct weights_entry *const e = &w->weights->entries.at[first];
        weights_entry_find_role(e);
        e->role = e->role == AS_PARAMETER ? AS_BUFFER : e->role;
        for (size_t i = 0; pickled_item(unsaved, i) && w->steps++ < LIMIT_CHECKPOINT_VALUES; i++)
            e->role = bytes_equal(pickled_text(unsaved->items[i]), key_last_part(e->key)) ? AS_CONSTANT : e->role;
    }
}

/* An nn.Module keeps its tensors and children in three dicts, and a TorchScript one among its attributes. */
static bool visit_module(struct walk *w, const struct pickled *v, enum within within)
{
    static const char *const dicts[] = {"_parameters", "_buffers", "_modules"};
    const bool is_script = bytes_starts(pickled_class(v), "__torch__.") && pickled_is(v->state, PICKLED_DICT);
    w->steps += v->state ? v->state->count / 8 : 0;
    if (!is_script && !pickled_member(v->state, "_modules"))
        return false;
    const size_t len = w->key.len;
    w->steps += module_texts_add(w->weights, w->storages->classes, buffer_bytes(&w->key), v) / 64;
    if (len && within != IN_MODULE)
        buffer_putc(&w->key, '/');
    if (is_script)
        visit_items(w, v->state, IN_MODULE);
    for (size_t i = 0; !is_script && i < COUNT_OF(dicts); i++) {
        const size_t first = w->weights->entries.len;
        visit_items(w, pickled_member(v->state, dicts[i]), IN_MODULE);
        if (strcmp(dicts[i], "_buffers") == 0)
            mark_buffers(w, first, pickled_member(v->state, "_non_persistent_buffers_set"));
    }
    buffer_truncate(&w->key, len);
    return true;
}

/* (layout, (indices, values, shape)), or with two tensors of indices in a compressed layout. */
static void visit_sparse(struct walk *w, const struct pickled *parts)
{
    static const char *const names[][3] = {{"indices", "values"}, {"compressed_indices", "plain_indices", "values"}};
    const bool is_compressed = bytes_starts(pickled_class(pickled_item(parts, 2)), "torch._utils.");
    for (size_t i = 0; i < 2U + is_compressed; i++)
        visit_under(w, bytes_of(names[is_compressed][i]), false, pickled_item(parts, i), IN_OBJECT);
}

static void visit_object(struct walk *w, struct pickled *v, enum within within)
{
    struct found_tensor t;
    const struct bytes class = pickled_class(v);
    if (torch_tensor_read(w->storages, v, &w->weights->arena, &t)) {
        add(w, t);
        if (bytes_is(class, "torch._utils._rebuild_qtensor")) { /* with (scheme, scale, zero point) */
            size_t first = w->weights->entries.len;
            visit_under(w, bytes_of("scale"), false, pickled_item(pickled_item(v->args, 4), 1), IN_DATA);
            visit_under(w, bytes_of("zero_point"), false, pickled_item(pickled_item(v->args, 4), 2), IN_DATA);
            while (first < w->weights->entries.len)
                w->weights->entries.at[first++].role = AS_BUFFER;
        }
    } else if (within == IN_DATA && numpy_value_read(v, &w->weights->arena, &t)) {
        add(w, t);
    } else if (bytes_is(class, "torch._utils._rebuild_sparse_tensor")) {
        visit_sparse(w, pickled_item(v->args, 1));
    } else if (visit_module(w, v, within) || (v->was_visited && within != IN_DATA)) {
        return;
    } else if (v->count || bytes_is(class, "collections.OrderedDict")) {
        visit_items(w, v, within);
    } else {
        /* The arguments count only without a state, as in a named tuple, so that the two cannot share a key. */
        visit(w, v->state ? v->state : v->args, IN_OBJECT);
    }
}

/* A history may well be saved under two keys, so each first visit earns a few more. A long key counts as several. */
static bool may_repeat(struct walk *w)
{
    enum { EARNED = 4, KEY_BYTES_A_VISIT = 128 };
    const int64_t cost = 1 + (int64_t)(w->key.len / KEY_BYTES_A_VISIT);
    w->repeats_left = w->is_repeating ? MAX(w->repeats_left - cost, 0) : w->repeats_left + EARNED;
    return w->repeats_left > 0;
}

static bool is_within_limits(struct walk *w)
{
    const char *limit = NULL;
    if (++w->steps > LIMIT_CHECKPOINT_VALUES)
        limit = "4,194,304 values";
    else if (w->weights->arena.total - w->arena_before > LIMIT_LISTED_BYTES ||
             w->key.len > 2 * (size_t)LIMIT_NAME_BYTES)
        limit = "256 MiB of keys and plain values, or 128 KiB for a key";
    w->has_stopped = w->has_stopped || limit;
    if (!limit && w->depth >= LIMIT_NESTING)
        limit = "100 levels of nesting";
    if (!limit && !may_repeat(w))
        limit = "131,072 repeated values";
    if (limit && !w->err->text[0])
        error_set(w->err, "it is past the limit of %s, so some are left out", limit);
    return !limit && !w->has_stopped;
}

static void visit(struct walk *w, struct pickled *v, enum within within)
{
    struct found_tensor t;
    if (!is_within_limits(w) || !v || v->is_open)
        return;
    const bool was_repeating = w->is_repeating;
    w->is_repeating = v->was_visited;
    w->depth++;
    v->is_open = true;
    if (v->kind == PICKLED_OBJECT)
        visit_object(w, v, within);
    else if (within == IN_DATA && plain_value_read(buffer_bytes(&w->key), v, &w->weights->arena, &t))
        add(w, t);
    else if (within == IN_DATA || !v->was_visited)
        visit_items(w, v, within);
    v->is_open = false;
    v->was_visited = true;
    w->depth--;
    w->is_repeating = was_repeating;
}

void torch_walk(struct weights *w, struct torch_storages *storages, struct pickled *root, const char *prefix,
                struct error *err)
{
    struct walk walk = {
        w,         storages, .name_at = SIZE_MAX, .arena_before = w->arena.total, .repeats_left = LIMIT_REPEATED_VALUES,
        .err = err};
    buffer_puts(&walk.key, prefix);
    visit(&walk, root, IN_DATA);
    buffer_free(&walk.key);
}
