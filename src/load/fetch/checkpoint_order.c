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
    name.len -= bytes_ends(name, ".h5") || bytes_ends(name, ".hdf5");
    for (size_t at = name.len; at-- > 0 && (isalpha(name.data[at]) || name.data[at] == '.');)
        name.len = name.data[at] == '.' ? at : name.len;
    return name;
}

static bool names_epoch(struct bytes name)
{
    return text_mentions(name, "epoch") && !text_mentions(name, "step iter");
}

/* As Keras's manual names them: weights.02-0.25.h5. */
static bool epoch_before_loss(struct bytes name, int64_t *out)
{
    while (name.len && !isdigit(name.data[0]))
        name = bytes_from(name, 1);
    const size_t len = read_number(name, out);
    return len > 1 && len + 2 < name.len && name.data[len] == '-' && isdigit(name.data[len + 1]) &&
           !read_number(bytes_from(name, len + 1), &(int64_t){0});
}

static struct bytes path_above(struct bytes path, int levels)
{
    while (levels--)
        path = path_parent(path);
    return path;
}

/* Two levels up may as well be a run's own directory, so there the name must say nothing but the step. */
static bool says_only_step(struct bytes name)
{
    while (name.len && isdigit(name.data[name.len - 1]))
        name.len--;
    return word_is_in(bytes_of(words_join(name).text), "checkpoint ckpt step globalstep iter");
}

struct listed_checkpoint checkpoint_describe(const struct asset *a)
{
    struct listed_checkpoint c = {*a, a->run};
    const struct bytes prefix = checkpoint_prefix(a->path->text);
    const struct bytes leaf = path_leaf(prefix);
    c.has_step = final_step(leaf, &c.step) || labelled_step(leaf, &c.step) || final_step(without_ending(leaf), &c.step);
    c.counts_epochs = names_epoch(leaf);
    if (!c.has_step && epoch_before_loss(leaf, &c.step))
        c.has_step = c.counts_epochs = true;
    /* A SavedModel keeps its weights one level down, as a pipeline does its parts. */
    for (uint8_t up = 1; !c.has_step && up <= 2; up++) {
        const struct bytes folder = path_leaf(path_above(prefix, up));
        if ((up == 1 || bytes_is(path_leaf(path_parent(prefix)), "variables") || says_only_step(folder)) &&
            labelled_step(folder, &c.step))
            c = (struct listed_checkpoint){
                *a, name_intern(path_above(name_bytes(a->run), up)), up, true, names_epoch(folder), c.step};
    }
    return c;
}

struct bytes checkpoint_address(const struct listed_checkpoint *c)
{
    const struct bytes prefix = checkpoint_prefix(c->asset.path->text);
    const bool is_directory = format_of(c->asset.format)->weights && format_of(c->asset.format)->weights->whole_of;
    return path_above(prefix, c->group == c->asset.run ? is_directory : c->folders_up);
}

uint64_t checkpoint_family(const struct name *path)
{
    uint64_t hash = 0;
    bool number_counts = false;
    for (const char *at = path->text; *at;) {
        size_t len = 0;
        while (isalpha((uint8_t)*at) ? isalpha((uint8_t)at[len]) : isdigit((uint8_t)at[len]))
            len++;
        const bool is_word = isalpha((uint8_t)*at);
        hash = len && (is_word || number_counts) ? hash_mix(hash, hash_bytes(bytes_at(at, len))) : hash;
        number_counts = len ? is_word && word_is_in(bytes_at(at, len), "fold seed split rank trial") : number_counts;
        at += MAX(len, 1);
    }
    return hash;
}

/* The number at the end of a name, if it is a round one. */
static bool round_number(const struct listed_checkpoint *c, int64_t *out)
{
    enum { ROUND = 50 };
    const struct bytes name = without_ending(path_leaf(checkpoint_prefix(c->asset.path->text)));
    size_t at = name.len;
    while (at && isdigit(name.data[at - 1]))
        at--;
    return read_number(bytes_from(name, at), out) && *out % ROUND == 0;
}

/* With no word to label them, numbers are steps if several files differ only in them, and all are round. */
static void find_unlabelled_steps(listed_checkpoints *all)
{
    struct map first = {0}, several = {0}, irregular = {0};
    for (int round = 0; round < 2; round++) {
        for (struct listed_checkpoint *c = all->at; all->len && c <= &VEC_LAST(all); c++) {
            const uint64_t family = hash_mix(map_key(c->group), checkpoint_family(c->asset.path));
            if (c->has_step)
                continue;
            if (round)
                c->has_step = map_get(&several, family) && !map_get(&irregular, family);
            else
                map_put(!round_number(c, &c->step) ? &irregular
                        : map_get(&first, family)  ? &several
                                                   : &first,
                        family, c);
        }
    }
    map_free(&first);
    map_free(&several);
    map_free(&irregular);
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

void checkpoints_put_in_order(listed_checkpoints *all)
{
    find_unlabelled_steps(all);
    VEC_SORT(all, compare_listed);
}

void checkpoints_list(listed_checkpoints *out, const struct model *m, bool (*is_wanted)(const struct asset *))
{
    out->len = 0;
    VEC_EACH (i, &m->assets)
        if (is_wanted(&m->assets.at[i]))
            VEC_PUSH(out, checkpoint_describe(&m->assets.at[i]));
    checkpoints_put_in_order(out);
}

bool asset_is_checkpoint(const struct asset *a)
{
    return a->kind == ASSET_CHECKPOINT || format_of(a->format) == &formats[FORMAT_KERAS];
}

bool asset_holds_weights(const struct asset *a)
{
    return a->kind == ASSET_GRAPH && format_of(a->format)->weights;
}

void weights_in_order(listed_checkpoints *out, const struct model *m)
{
    checkpoints_list(out, m, asset_is_checkpoint);
    if (!out->len)
        checkpoints_list(out, m, asset_holds_weights);
}

bool model_has_weights(const struct model *m)
{
    bool found = m->assets_of_kind[ASSET_CHECKPOINT] > 0;
    for (size_t i = 0; !found && m->assets_of_kind[ASSET_GRAPH] && i < m->assets.len; i++)
        found = asset_holds_weights(&m->assets.at[i]);
    return found;
}

/* A file that is not read, or that only lies beside a checkpoint, is the latest only if there is no other. */
static int priority_of(const struct asset *a)
{
    if (format_of(a->format) == &formats[FORMAT_UNREAD_WEIGHTS])
        return 0;
    return format_by_name(path_base(a->path->text)) == &formats[FORMAT_BESIDE_WEIGHTS] ? 1 : 2;
}

int checkpoints_compare_progress(const struct listed_checkpoint *a, const struct listed_checkpoint *b)
{
    if (priority_of(&a->asset) != priority_of(&b->asset))
        return ORDER(priority_of(&a->asset), priority_of(&b->asset));
    const bool are_counted = a->group == b->group && a->has_step && b->has_step && a->step != b->step;
    return are_counted ? ORDER(a->step, b->step) : weights_compare_age(&a->asset, &b->asset);
}

const struct listed_checkpoint *checkpoint_before(const listed_checkpoints *all, size_t index)
{
    const struct listed_checkpoint *const c = &all->at[index];
    if (!index || c[-1].group != c->group)
        return NULL;
    if (!c->has_step)
        return weights_compare_age(&c->asset, &c[-1].asset) > 0 ? c - 1 : NULL;
    const uint64_t family = checkpoint_family(c->asset.path);
    for (size_t i = index; i-- > 0 && all->at[i].group == c->group;)
        if (checkpoint_family(all->at[i].asset.path) == family)
            return &all->at[i];
    return c[-1].step < c->step ? c - 1 : NULL;
}
