#include "format/parts/numbered_parts.h"

#include "base/human.h"
#include "base/limits.h"
#include "base/name.h"
#include "base/path.h"
#include "base/words.h"
#include "format/formats.h"
#include "format/raw/raw_tensor.h"
#include "format/weight_roles.h"

enum { KERAS_DIGITS = 5 };

/* Keras numbers its shards as a job would its checkpoints. Only their map tells the two apart. */
static bool is_keras_shard(const char *path, const char *number)
{
    if (number == path || number[-1] != '_' || strspn(number, "0123456789") != KERAS_DIGITS ||
        strcmp(number + KERAS_DIGITS, ".weights.h5") != 0)
        return false;
    char *const map = xformat("%.*s.weights.json", (int)(number - 1 - path), path);
    const bool exists = file_exists(map);
    free(map);
    return exists;
}

static bool is_rank(struct bytes before, const char *base)
{
    before.len -= bytes_ends(before, "_") || bytes_ends(before, "-") || bytes_ends(before, ".");
    const struct bytes name = bytes_of(base);
    /* An adapter's rank is its size. DeepSpeed also has a file for each layer of a pipeline. */
    return (bytes_ends(before, "rank") && !text_mentions(name, "lora adapter")) || bytes_ends(before, "consolidated") ||
           (bytes_starts(name, "layer_") && bytes_ends(name, "-model_states.pt"));
}

char *numbered_whole_of(const char *path)
{
    const char *const base = path_base(path);
    struct buffer whole = {0};
    const char *copied = path;
    for (const char *at = base; *(at += strcspn(at, "0123456789"));) {
        const char *const end = at + strspn(at, "0123456789");
        if (bytes_starts(bytes_of(end), "-of-") || is_rank(bytes_at(base, (size_t)(at - base)), base) ||
            is_keras_shard(path, at)) {
            buffer_printf(&whole, "%.*s*", (int)(at - copied), copied);
            copied = end;
        }
        at = end;
    }
    if (whole.len)
        buffer_puts(&whole, copied);
    return whole.at;
}

bool numbered_names_whole(const char *path)
{
    return strchr(path_base(path), '*') && !file_exists(path);
}

struct search {
    const char *whole;
    VEC(const struct name *) paths;
};

static void consider(void *context, const char *base, enum file_type type)
{
    struct search *const s = context;
    char *const path = xformat("%.*s%s", (int)path_folder(bytes_of(s->whole)).len, s->whole, base);
    char *const whole = type == TYPE_DIRECTORY ? NULL : numbered_whole_of(path);
    if (whole && strcmp(whole, s->whole) == 0 && s->paths.len <= LIMIT_SHARDS)
        VEC_PUSH(&s->paths, name_of(path));
    free(whole);
    free(path);
}

/* Each rank has the same keys, so they go under the start of its file's name, such as mp_rank_01. */
static void put_under_rank(struct weights *w, size_t first, const char *path)
{
    const char *const base = path_base(path);
    const size_t len = strlen(base) - strlen(strrchr(w->prefix, '*') + 1);
    for (size_t i = first; i < w->entries.len; i++) {
        struct weights_entry *const e = &w->entries.at[i];
        weights_entry_find_role(e);
        /* What is not split among the ranks is saved by each. */
        if (e->has_checksum)
            e->identity = hash_mix(hash_mix(name_hash(e->key), e->checksum), hash_shape(e->shape));
        char *const key = xformat("%.*s/%s", (int)len, base, e->key.data);
        e->key = e->path = arena_copy(&w->arena, bytes_of(key));
        free(key);
    }
}

static bool list(struct weights *w, const char *path, struct error *err)
{
    struct search s = {path};
    char *const directory = path_directory(path);
    const int failure = directory_list(directory, consider, &s);
    free(directory);
    VEC_SORT(&s.paths, name_compare_indirect);
    const char *const of = strstr(path_base(path), "*-of-");
    const uint64_t promised = of ? strtoull(of + strlen("*-of-"), NULL, 10) : 0;
    const bool are_ranks = s.paths.len > 1 && !of && !bytes_ends(bytes_of(path), "*.weights.h5");
    size_t usable = 0;
    for (size_t i = 0; i < MIN(s.paths.len, LIMIT_SHARDS); i++) {
        struct error problem = {0};
        const size_t first = w->entries.len;
        usable += raw_add_file(w, format_add_any_weights, s.paths.at[i]->text, &problem);
        if (are_ranks)
            put_under_rank(w, first, s.paths.at[i]->text);
        *err = err->text[0] ? *err : problem;
    }
    if (!s.paths.len)
        error_set(err, "%s: %s", path, failure ? error_describe(failure) : "no file has such a name");
    else if (s.paths.len > LIMIT_SHARDS)
        error_set(err, "%s: it has more shards than the limit of 16,384", path);
    else if (s.paths.len < promised)
        error_set(err, "%s: it has only %zu of its %s", path, s.paths.len, human_plural(promised, "shard").text);
    else if (s.paths.len == 1)
        w->prefix = s.paths.at[0]->text;
    w->lacks_files = w->lacks_files || s.paths.len < promised;
    VEC_FREE(&s.paths);
    raw_finish(w, err);
    return usable > 0;
}

const struct weights_format numbered_parts_format = {.list = list, RAW_TENSOR_CALLS};
