#include "format/weights.h"

#include "base/name.h"
#include "format/weight_roles.h"
#include "io/source.h"

struct bytes weights_prefix(const struct weights_format *format, const char *path)
{
    return format->prefix ? format->prefix(path) : bytes_of(path);
}

bool weights_list(struct weights *w, const struct weights_format *format, const char *path, struct error *err)
{
    w->format = format;
    w->prefix = (const char *)arena_copy(&w->arena, weights_prefix(format, path)).data;
    err->text[0] = '\0';
    const bool usable = format->list(w, path, err);
    if (usable)
        weights_find_roles(w);
    return usable;
}

void weights_free(struct weights *w)
{
    arena_free(&w->arena);
    VEC_FREE(&w->entries);
    VEC_FREE(&w->texts);
    *w = (struct weights){0};
}

int weights_compare_age(const struct asset *a, const struct asset *b)
{
    /* Whole seconds only: copying sets file times in any order, and then the step in the name is the better guide. */
    const int order = ORDER((int64_t)a->modified, (int64_t)b->modified);
    return order ? order : name_compare(a->path, b->path);
}

bool weights_is_temporary(const struct weights_format *format, const char *path)
{
    return format->is_temporary && format->is_temporary(path);
}

static int compare_entries(const void *a, const void *b)
{
    return natural_compare(((const struct weights_entry *)a)->key, ((const struct weights_entry *)b)->key);
}

void weights_sort(struct weights *w)
{
    VEC_SORT(&w->entries, compare_entries);
}

const struct weights_entry *weights_find(const struct weights *w, struct bytes key)
{
    const struct weights_entry wanted = {.key = key};
    return w->entries.len ? bsearch(&wanted, w->entries.at, w->entries.len, sizeof wanted, compare_entries) : NULL;
}

static const struct weights_entry *find_by_key_or_path(const struct weights *w, struct bytes name)
{
    const struct weights_entry *found = weights_find(w, name);
    for (size_t i = 0; !found && i < w->entries.len; i++)
        found = bytes_equal(w->entries.at[i].path, name) ? &w->entries.at[i] : NULL;
    return found;
}

const struct weights_entry *weights_next_named(const struct weights *w, struct bytes name,
                                               const struct weights_entry *after)
{
    if (after && (bytes_equal(after->key, name) || bytes_equal(after->path, name)))
        return NULL;
    const struct weights_entry *const exact = after ? NULL : find_by_key_or_path(w, name);
    if (exact)
        return exact;
    name.len -= bytes_ends(name, ":0") ? 2 : 0;
    for (size_t i = after ? (size_t)(after - w->entries.at) + 1 : 0; name.len && i < w->entries.len; i++)
        if (bytes_equal(w->entries.at[i].name, name))
            return &w->entries.at[i];
    return NULL;
}

struct weights_reader *weights_open(const struct weights *w, const struct weights_entry *e, struct bytes slice,
                                    struct error *err)
{
    if (e->fault) {
        error_set(err, "%s: %s: %s", w->prefix, e->key.data, e->fault);
        return NULL;
    }
    struct weights_reader *const r = w->format->open(w, e, slice, err);
    if (r && !r->format)
        r->format = w->format;
    return r;
}

bool weights_verify(struct weights_reader *r, const atomic_bool *cancelled, struct error *err)
{
    return r->format->verify(r, cancelled, err);
}

void weights_close(struct weights_reader *r)
{
    if (r)
        r->format->close(r);
}

/* The file that was looked at last, since neighbouring tensors mostly share one. */
struct shard {
    char *path;
    bool opens;
    struct file_stamp stamp;
};

/* Returns whether the piece is all there. */
static bool look_at_piece(struct shard *s, const struct weights *w, const struct weights_entry *e, size_t piece,
                          struct extent *place)
{
    char *const path = w->format->place(w, e, piece, place);
    if (!s->path || strcmp(path, s->path) != 0) {
        struct source source;
        s->opens = source_open(&source, path);
        s->stamp = source.stamp;
        source_close(&source);
    }
    free(s->path);
    s->path = path;
    return !place->len || (s->opens && place->len <= s->stamp.size && place->offset <= s->stamp.size - place->len);
}

struct weights_diagnosis weights_diagnose(const struct weights *w, const struct weights_entry *e)
{
    struct weights_diagnosis d = {e->fault ? WEIGHTS_REFUSED : WEIGHTS_CORRUPT};
    struct shard shard = {0};
    for (size_t i = 0; w->format->place && d.failure == WEIGHTS_CORRUPT && i < e->piece_count; i++) {
        struct extent place;
        if (!look_at_piece(&shard, w, e, i, &place))
            d.failure = shard.opens ? WEIGHTS_CUT_SHORT : WEIGHTS_NO_FILE;
        if (d.failure != WEIGHTS_CORRUPT || e->piece_count == 1)
            d = (struct weights_diagnosis){d.failure, name_of(shard.path), shard.opens, place.offset};
    }
    free(shard.path);
    return d;
}

struct weights_files weights_look_at_files(const struct weights *w)
{
    struct weights_files files = {.are_whole = true};
    struct shard shard = {0};
    for (size_t i = 0; w->format->place && i < w->entries.len; i++) {
        const struct weights_entry *const e = &w->entries.at[i];
        for (size_t piece = 0; !e->fault && piece < e->piece_count; piece++) {
            struct extent place;
            files.are_whole = look_at_piece(&shard, w, e, piece, &place) && files.are_whole;
            const double modified = file_stamp_modified(&shard.stamp);
            files.fingerprint = files.fingerprint * 31 + shard.stamp.size + load_u64((const uint8_t *)&modified);
        }
    }
    free(shard.path);
    return files;
}
