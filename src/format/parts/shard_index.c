#include "format/parts/shard_index.h"

#include "base/human.h"
#include "base/limits.h"
#include "base/name.h"
#include "base/path.h"
#include "format/formats.h"
#include "format/safetensors/safetensors.h"
#include "format/weights.h"

#include <fnmatch.h>

enum { SAMPLE_BYTES = 4 << 10 };

enum match shard_index_match(struct file_head *head)
{
    static const char key[] = "\"weight_map\"";
    const struct bytes text = bytes_trim(source_read(head->source, 0, SAMPLE_BYTES));
    return bytes_starts(text, "{") && bytes_has(text, key) ? MATCH_TEXT : MATCH_NONE;
}

static bool exists_and_free(char *path)
{
    const bool exists = file_exists(path);
    free(path);
    return exists;
}

/* A variant, such as fp16, comes before the shard's number or after it. In the index's name it comes last. */
bool shard_has_index(const char *path)
{
    const char *const base = path_base(path);
    if (!strstr(base, "-of-") || fnmatch("*-+([0-9])-of-+([0-9])+(.+([a-z0-9_]))", base, FNM_EXTMATCH) != 0)
        return false;
    const char *const total = strrchr(base, '-');
    const char *stem_end = total - strlen("-of");
    while (*--stem_end != '-')
        continue;
    char *const whole = xformat("%.*s%s", (int)(stem_end - path), path, strchr(total, '.'));
    const char *const ending = strrchr(whole, '.');
    const char *const variant = memrchr(path_base(whole), '.', (size_t)(ending - path_base(whole)));
    const bool exists = exists_and_free(xformat("%s.index.json", whole)) ||
                        (variant && exists_and_free(xformat("%.*s%s.index%.*s.json", (int)(variant - whole), whole,
                                                            ending, (int)(ending - variant), variant)));
    free(whole);
    return exists;
}

/* What the index gives to another shard is left to that one. */
static void drop_strays(struct weights *w, size_t first, const json_object *map, const char *shard)
{
    size_t kept = first;
    for (size_t i = first; i < w->entries.len; i++) {
        json_object *const owner = json_member(map, (const char *)w->entries.at[i].key.data);
        if (!owner || strcmp(json_text(owner), shard) == 0)
            w->entries.at[kept++] = w->entries.at[i];
    }
    w->entries.len = kept;
}

static bool add_shard(struct weights *w, const json_object *map, const char *shard, struct error *err)
{
    if (!shard[0] || shard[0] == '/' || bytes_starts(bytes_of(shard), "../") || strstr(shard, "/../"))
        return FAIL(err, "%s: it names the shard '%s', which is not in its directory", w->prefix, shard);
    const size_t first = w->entries.len;
    char *const path = path_join(path_parent(bytes_of(w->prefix)), shard);
    const bool usable = raw_add_file(w, format_add_any_weights, path, err);
    drop_strays(w, first, map, shard);
    free(path);
    return usable;
}

static bool add_shards(struct weights *w, const json_object *map, struct error *err)
{
    struct map seen = {0};
    size_t usable = 0;
    size_t faulty = 0;
    for (const struct lh_entry *at = json_members(map); at && seen.len <= LIMIT_SHARDS; at = lh_entry_next(at)) {
        const struct name *const shard = name_of(json_text(lh_entry_v(at)));
        struct error problem = {0};
        if (map_get(&seen, map_key(shard)))
            continue;
        map_put_const(&seen, map_key(shard), shard);
        if (seen.len > LIMIT_SHARDS)
            error_set(&problem, "%s: it names more shards than the limit of 16,384", w->prefix);
        else
            usable += add_shard(w, map, shard->text, &problem);
        if (problem.text[0] && !faulty++)
            *err = problem;
    }
    if (faulty > 1) {
        const struct error first = *err;
        error_set(err, "%s; %s of the %s cannot be read in full", first.text, human_grouped(faulty).text,
                  human_plural(seen.len, "shard").text);
    }
    map_free(&seen);
    return usable > 0;
}

static bool list(struct weights *w, const char *path, struct error *err)
{
    struct source source;
    json_object *index = NULL;
    if (!source_open(&source, path) || !safetensors_read_json(&source, (struct extent){0, source.size}, &index, err))
        *err = source.error.text[0] ? source.error : *err;
    source_close(&source);
    const json_object *const map = json_member(index, "weight_map");
    if (!err->text[0] && !json_members(map))
        error_set(err, "its weight_map names no tensors");
    if (err->text[0])
        error_prefix(err, "%s: ", path);
    const bool usable = !err->text[0] && add_shards(w, map, err);
    raw_finish(w, err);
    for (const struct lh_entry *at = json_members(map); at && !err->text[0]; at = lh_entry_next(at))
        if (!weights_find(w, bytes_of(json_key(at))))
            error_set(err, "%s: it gives %s to %s, which does not hold it", path, json_key(at),
                      json_text(lh_entry_v(at)));
    json_object_put(index);
    return usable;
}

const struct weights_format shard_index_format = {.list = list, RAW_TENSOR_CALLS};
