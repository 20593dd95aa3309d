#include "load/fetch/checkpoint_order.h"

#include "base/path.h"
#include "base/words.h"
#include "format/formats.h"
#include "load/fetch/checkpoint.h"

#include <ctype.h>
#include <strings.h>

enum { MOST_DIGITS = 18 };

/* Returns how many digits there are at the start; 0 if they are too many, or begin a fraction. */
static size_t read_number(struct bytes text, int64_t *out)
{
    size_t len = 0;
    for (*out = 0; len < text.len && isdigit(text.data[len]); len++) {
        if (len == MOST_DIGITS)
            return 0;
        *out = *out * 10 + (text.data[len] - '0');
    }
    return len + 1 < text.len && text.data[len] == '.' && isdigit(text.data[len + 1]) ? 0 : len;
}

static bool number_after(struct bytes name, const char *word, int64_t *out)
{
    const size_t len = strlen(word);
    for (size_t at = 0; at + len < name.len; at++) {
        if ((at && isalpha(name.data[at - 1])) || strncasecmp((const char *)name.data + at, word, len) != 0)
            continue;
        const uint8_t next = name.data[at + len];
        if (read_number(bytes_from(name, at + len + (next == '-' || next == '_' || next == '=')), out))
            return true;
    }
    return false;
}

/* A number is a step only if a word labels it: the 50 of resnet_v1_50 is not one. */
static bool labelled_step(struct bytes name, int64_t *out)
{
    static const char *const words[] = {"step", "steps", "iter", "ckpt", "checkpoint", "cp", "epoch"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (number_after(name, words[i], out))
            return true;
    return false;
}

/* TensorFlow puts a dash and the step after any name. A shard's count looks the same, and so does an exponent. */
static bool final_step(struct bytes name, int64_t *out)
{
    size_t at = name.len;
    while (at && isdigit(name.data[at - 1]))
        at--;
    const struct bytes before = bytes_at(name.data, at);
    const bool is_exponent = at > 2 && bytes_ends(before, "e-") && isdigit(name.data[at - 3]);
    return (!at || bytes_ends(before, "-")) && !bytes_ends(before, "-of-") && !is_exponent &&
           read_number(bytes_from(name, at), out);
}

/* Takes off endings of letters, such as .pt or .pth.tar. */
static struct bytes without_ending(struct bytes name)
{
    for (size_t at = name.len; at-- > 0 && (isalpha(name.data[at]) || name.data[at] == '.');)
        name.len = name.data[at] == '.' ? at : name.len;
    return name;
}

static bool names_epoch(struct bytes name)
{
    return text_mentions(name, "epoch") && !text_mentions(name, "step iter");
}

struct listed_checkpoint checkpoint_describe(const struct asset *a)
{
    struct listed_checkpoint c = {*a, a->run};
    const struct bytes prefix = checkpoint_prefix(a->path->text);
    const struct bytes leaf = path_leaf(prefix);
    c.has_step = final_step(leaf, &c.step) || labelled_step(leaf, &c.step) || final_step(without_ending(leaf), &c.step);
    c.counts_epochs = names_epoch(leaf);
    if (c.has_step)
        return c;
    /* A SavedModel keeps its weights one level down. */
    const bool is_inside = bytes_is(path_leaf(path_parent(prefix)), "variables");
    const struct bytes folder = is_inside ? path_parent(path_parent(prefix)) : path_parent(prefix);
    c.has_step = labelled_step(path_leaf(folder), &c.step);
    c.counts_epochs = names_epoch(path_leaf(folder));
    if (c.has_step)
        c.group = name_intern(path_parent(is_inside ? path_parent(name_bytes(a->run)) : name_bytes(a->run)));
    return c;
}

struct bytes checkpoint_address(const struct listed_checkpoint *c)
{
    const struct bytes prefix = checkpoint_prefix(c->asset.path->text);
    if (c->group == c->asset.run)
        return prefix;
    return bytes_is(path_leaf(path_parent(prefix)), "variables") ? path_parent(path_parent(prefix))
                                                                 : path_parent(prefix);
}

static int compare_listed(const void *a, const void *b)
{
    const struct listed_checkpoint *const x = a;
    const struct listed_checkpoint *const y = b;
    if (x->group != y->group)
        return name_compare(x->group, y->group);
    if (x->has_step != y->has_step)
        return ORDER(y->has_step, x->has_step);
    return x->has_step && x->step != y->step ? ORDER(x->step, y->step) : weights_compare_age(&x->asset, &y->asset);
}

void checkpoints_in_order(listed_checkpoints *out, const struct model *m)
{
    out->len = 0;
    VEC_EACH (i, &m->assets)
        if (m->assets.at[i].kind == ASSET_CHECKPOINT)
            VEC_PUSH(out, checkpoint_describe(&m->assets.at[i]));
    VEC_SORT(out, compare_listed);
}

bool asset_holds_weights(const struct asset *a)
{
    return a->kind == ASSET_GRAPH && format_of(a->format)->weights;
}

void weights_in_order(listed_checkpoints *out, const struct model *m)
{
    checkpoints_in_order(out, m);
    if (out->len)
        return;
    VEC_EACH (i, &m->assets)
        if (asset_holds_weights(&m->assets.at[i]))
            VEC_PUSH(out, checkpoint_describe(&m->assets.at[i]));
    VEC_SORT(out, compare_listed);
}

bool model_has_weights(const struct model *m)
{
    bool found = m->assets_of_kind[ASSET_CHECKPOINT] > 0;
    for (size_t i = 0; !found && m->assets_of_kind[ASSET_GRAPH] && i < m->assets.len; i++)
        found = asset_holds_weights(&m->assets.at[i]);
    return found;
}

int checkpoints_compare_progress(const struct listed_checkpoint *a, const struct listed_checkpoint *b)
{
    const bool are_counted = a->group == b->group && a->has_step && b->has_step && a->step != b->step;
    return are_counted ? ORDER(a->step, b->step) : weights_compare_age(&a->asset, &b->asset);
}

static struct bytes skip_numbers(struct bytes text)
{
    while (text.len && !isalpha(text.data[0]))
        text = bytes_from(text, 1);
    return text;
}

static bool differ_only_in_numbers(const struct name *first, const struct name *second)
{
    struct bytes a = skip_numbers(path_leaf(name_bytes(first)));
    struct bytes b = skip_numbers(path_leaf(name_bytes(second)));
    while (a.len && b.len && a.data[0] == b.data[0]) {
        a = skip_numbers(bytes_from(a, 1));
        b = skip_numbers(bytes_from(b, 1));
    }
    return !a.len && !b.len;
}

const struct listed_checkpoint *checkpoint_before(const listed_checkpoints *all, size_t index)
{
    const struct listed_checkpoint *const c = &all->at[index];
    if (!index || c[-1].group != c->group)
        return NULL;
    if (!c->has_step)
        return weights_compare_age(&c->asset, &c[-1].asset) > 0 ? c - 1 : NULL;
    for (size_t i = index; i-- > 0 && all->at[i].group == c->group;)
        if (differ_only_in_numbers(all->at[i].asset.path, c->asset.path))
            return &all->at[i];
    return c[-1].step < c->step ? c - 1 : NULL;
}
