#include "format/pytorch/pytorch.h"

#include "base/limits.h"
#include "base/name.h"
#include "format/pytorch/module_texts.h"
#include "format/pytorch/pickle.h"
#include "format/pytorch/torch_walk.h"

#include <fnmatch.h>

enum layout { LAYOUT_NONE, LAYOUT_ZIP, LAYOUT_PICKLES, LAYOUT_TAR };

enum { SAMPLE_BYTES = 2048, MAGIC_WITHIN = 32, TAR_MAGIC_AT = 257, COUNT_BYTES = 8 };

static const char big_endian[] = "it was written by a big-endian machine";

static enum layout layout_of(struct source *source)
{
    const struct bytes head = source_read(source, 0, SAMPLE_BYTES);
    if (bytes_starts(head, "PK\3\4"))
        return LAYOUT_ZIP;
    if (bytes_starts(head, "\x80") &&
        bytes_has(bytes_at(head.data, MIN(head.len, MAGIC_WITHIN)), "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19"))
        return LAYOUT_PICKLES;
    const bool is_tar = head.len > TAR_MAGIC_AT && bytes_starts(bytes_from(head, TAR_MAGIC_AT), "ustar");
    return is_tar && bytes_has(head, "sys_info") ? LAYOUT_TAR : LAYOUT_NONE;
}

/* Everything lies in one folder, of any name. */
static const struct zip_member *find_pickle(const struct zip *z)
{
    VEC_EACH (i, &z->members)
        if (fnmatch("*/data.pkl", (const char *)z->members.at[i].name.data, FNM_PATHNAME) == 0)
            return &z->members.at[i];
    return NULL;
}

/* An archive that has lost its directory is known by its first member. */
static bool is_our_zip(struct source *source)
{
    const struct bytes name = zip_first_name(source_read(source, 0, SAMPLE_BYTES));
    char *const first = xformat("%.*s", (int)name.len, name.data);
    struct zip z = {0};
    const bool is_ours = bytes_ends(name, "/data.pkl") ||
                         (zip_list(&z, source, &(struct error){0})
                              ? find_pickle(&z) != NULL
                              : fnmatch("*/@(data/+([0-9])|version)", first, FNM_EXTMATCH | FNM_PATHNAME) == 0);
    zip_free(&z);
    free(first);
    return is_ours;
}

enum match pytorch_match(struct file_head *head)
{
    const enum layout layout = layout_of(head->source);
    return (layout == LAYOUT_ZIP ? is_our_zip(head->source) : layout != LAYOUT_NONE) ? MATCH_BINARY : MATCH_NONE;
}

struct archive {
    struct source *source;
    struct zip zip;
    struct bytes folder;
    struct map classes;
};

static const struct zip_member *find_in_folder(const struct archive *a, const char *stem, const char *ending)
{
    char *const name = xformat("%.*s%s%s", (int)a->folder.len, a->folder.data, stem, ending);
    const struct zip_member *const member = zip_find(&a->zip, bytes_of(name));
    free(name);
    return member;
}

static bool is_big_endian(const struct archive *a)
{
    const struct zip_member *const member = find_in_folder(a, "byteorder", "");
    struct buffer order = {0};
    const bool is_big = member && zip_read(a->source, member, strlen("little"), &order, &(struct error){0}) &&
                        bytes_is(buffer_bytes(&order), "big");
    buffer_free(&order);
    return is_big;
}

/* The pickle STEM.pkl, if there is one, whose storages are in the folder STEM. */
static bool add_pickle(struct weights *w, const struct archive *a, const char *path, const char *stem,
                       const char *prefix, struct error *err)
{
    const struct zip_member *const member = find_in_folder(a, stem, ".pkl");
    struct buffer content = {0};
    struct pickle pickle = {0};
    struct pickled *root = NULL;
    if (member && zip_read(a->source, member, LIMIT_WEIGHTS_HEADER_BYTES, &content, err)) {
        struct source memory;
        source_open_memory(&memory, buffer_bytes(&content));
        root = pickle_read(&pickle, &memory, &(uint64_t){0}, err);
    }
    buffer_free(&content);
    char *const folder = xformat("%.*s%s/", (int)a->folder.len, a->folder.data, stem);
    struct torch_storages storages = {path, is_big_endian(a) ? big_endian : NULL, &a->zip, bytes_of(folder),
                                      .classes = &a->classes};
    if (root)
        torch_walk(w, &storages, root, prefix, err);
    map_free(&storages.used);
    free(folder);
    pickle_free(&pickle);
    return root != NULL;
}

static void add_code(struct weights *w, struct archive *a, struct error *err)
{
    struct buffer code = {0};
    size_t room = LIMIT_MODEL_TEXT_BYTES;
    VEC_EACH (i, &a->zip.members) {
        const struct zip_member *const m = &a->zip.members.at[i];
        const struct bytes name = bytes_from(m->name, MIN(a->folder.len, m->name.len));
        buffer_truncate(&code, 0);
        if (bytes_starts(name, "code/") && bytes_ends(name, ".py") && zip_read(a->source, m, room, &code, err))
            module_texts_add_code(w, &a->classes, bytes_from(name, strlen("code/")), buffer_bytes(&code));
        room -= code.len;
    }
    buffer_free(&code);
}

bool pytorch_add_archive(struct weights *w, struct source *source, struct extent range, const char *path,
                         const char *prefix, struct error *err)
{
    struct archive a = {source};
    if (range.offset > source->size || range.len > source->size - range.offset)
        return FAIL(err, "cut short or still being written: the file ends too soon");
    const struct zip_member *const data = zip_list_within(&a.zip, source, range, err) ? find_pickle(&a.zip) : NULL;
    if (data)
        a.folder = bytes_at(data->name.data, data->name.len - strlen("data.pkl"));
    else if (!err->text[0])
        error_set(err, "a zip archive, but not one that torch.save wrote: it has no data.pkl");
    if (data)
        add_code(w, &a, err);
    const bool usable = data && add_pickle(w, &a, path, "data", prefix, err);
    /* A frozen TorchScript module has its weights here. */
    if (usable)
        add_pickle(w, &a, path, "constants", "constants", err);
    map_free(&a.classes);
    zip_free(&a.zip);
    return usable;
}

/* Each storage is its count of elements and then those, in the order of the keys. Returns where the last ends. */
static uint64_t place_storages(struct pickle *pickle, const struct pickled *keys, uint64_t at, struct map *places)
{
    struct map sizes = {0};
    VEC_EACH (i, &pickle->persistent) {
        struct torch_storage *const s = ARENA_NEW(&pickle->arena, struct torch_storage, 1);
        if (torch_storage_read(pickle->persistent.at[i], s) && s->dtype)
            map_put(&sizes, map_key(name_intern(s->key)), s);
    }
    for (size_t i = 0; pickled_item(keys, i); i++) {
        const struct bytes text = pickled_text(keys->items[i]);
        const uint64_t key = text.len <= LONGEST_STORAGE_KEY ? map_key(name_find(text)) : 0;
        const struct torch_storage *const s = map_get(&sizes, key);
        if (!s || s->bytes > INT64_MAX / 2 || at > INT64_MAX / 2)
            break;
        struct extent *const place = ARENA_NEW(&pickle->arena, struct extent, 1);
        *place = (struct extent){at + COUNT_BYTES, s->bytes};
        map_put(places, key, place);
        at = place->offset + place->len;
    }
    map_free(&sizes);
    return at;
}

static bool add_pickles(struct weights *w, struct source *source, const char *path, struct error *err)
{
    enum { MAGIC, PROTOCOL, SYSTEM, DATA, KEYS, PICKLES };
    struct pickle pickle = {0};
    struct pickled *parts[PICKLES] = {0};
    uint64_t at = 0;
    for (size_t i = 0; i < PICKLES && !err->text[0]; i++)
        parts[i] = pickle_read(&pickle, source, &at, err);
    if (parts[KEYS]) {
        /* Storages were written little-endian on any machine. */
        struct torch_storages storages = {path, .classes = &(struct map){0}};
        const uint64_t end = place_storages(&pickle, parts[KEYS], at, &storages.places);
        raw_check_end(source, end, err);
        torch_walk(w, &storages, parts[DATA], "", err);
        map_free(&storages.places);
    }
    pickle_free(&pickle);
    return parts[KEYS] != NULL;
}

static bool add(struct weights *w, struct source *source, const char *path, struct error *err)
{
    const enum layout layout = layout_of(source);
    if (layout == LAYOUT_TAR)
        return FAIL(err, "a PyTorch file in the tar format of early 2017, which tftop does not read; load it and save "
                         "it again with torch.save");
    if (layout == LAYOUT_NONE)
        return FAIL(err, source->size < MAGIC_WITHIN ? "cut short or still being written: it ends before its pickle"
                                                     : "not a file that torch.save wrote");
    return layout == LAYOUT_ZIP ? pytorch_add_archive(w, source, (struct extent){0, source->size}, path, "", err)
                                : add_pickles(w, source, path, err);
}

const struct weights_format pytorch_format = RAW_WEIGHTS_FORMAT(add);
