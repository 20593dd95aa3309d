#include "format/pytorch/assembled.h"

#include "format/pytorch/pytorch.h"
#include "format/weights.h"

#include <inttypes.h>

/* A tensor that is split by columns is read from all its pieces in turn. */
enum { MOST_OPEN = 64 };

struct piece_state {
    struct weights archive; /* has one entry, once the piece has been opened */
    struct weights_reader *reader;
    bool is_verified;
};

struct assembly {
    struct weights_reader reader;
    const struct weights_entry *entry;
    const struct tensor_piece *pieces;
    struct piece_state *states;
    size_t current, open_count;
};

static bool list_piece(const struct assembly *a, size_t index, struct error *err)
{
    const struct tensor_piece *const p = &a->pieces[index];
    struct weights *const w = &a->states[index].archive;
    struct source source;
    *w = (struct weights){&pytorch_format, .prefix = p->path};
    err->text[0] = '\0';
    if (!source_open(&source, p->path))
        *err = source.error;
    else
        pytorch_add_archive(w, &source, p->place, p->path, (const char *)a->entry->key.data, err);
    source_close(&source);
    if (!err->text[0] && (w->entries.len != 1 || w->entries.at->dtype != a->entry->dtype ||
                          !shape_equal(w->entries.at->shape, (struct shape){p->sizes, a->entry->shape.rank, true})))
        error_set(err, "it is not the piece that .metadata describes");
    if (!err->text[0])
        return true;
    error_prefix(err, "%s: offset %" PRIu64 ": %s: ", p->path, p->place.offset, a->entry->key.data);
    weights_free(w);
    return false;
}

static void close_piece(struct assembly *a, size_t index)
{
    a->open_count -= a->states[index].reader != NULL;
    weights_close(a->states[index].reader);
    a->states[index].reader = NULL;
}

/* Makes it the current one. */
static struct weights_reader *open_piece(struct assembly *a, size_t index, struct error *err)
{
    struct piece_state *const s = &a->states[index];
    for (size_t i = a->current; !s->reader && a->open_count == MOST_OPEN; i = (i + 1) % a->entry->piece_count)
        close_piece(a, i);
    a->current = index;
    if (!s->reader && (s->archive.entries.len || list_piece(a, index, err))) {
        s->reader = weights_open(&s->archive, s->archive.entries.at, bytes_of(""), err);
        a->open_count += s->reader != NULL;
    }
    return s->reader;
}

static bool verify_piece(struct assembly *a, size_t index, const atomic_bool *cancelled, struct error *err)
{
    struct piece_state *const s = &a->states[index];
    s->is_verified = s->is_verified || (open_piece(a, index, err) && weights_verify(s->reader, cancelled, err));
    close_piece(a, index);
    return s->is_verified;
}

/* Where an element is in a piece, and how many from there on follow one another in both. Empty if it is elsewhere. */
static struct extent find_run(const struct tensor_piece *p, struct shape whole, uint64_t element)
{
    struct extent run = {0, 1};
    uint64_t stride = 1;
    bool is_contiguous = true;
    for (uint32_t i = whole.rank; i-- > 0; element /= (uint64_t)whole.sizes[i]) {
        const uint64_t within = element % (uint64_t)whole.sizes[i] - (uint64_t)p->offsets[i];
        if (within >= (uint64_t)p->sizes[i])
            return (struct extent){0};
        run.offset += within * stride;
        stride *= (uint64_t)p->sizes[i];
        run.len = is_contiguous ? stride - run.offset : run.len;
        is_contiguous = is_contiguous && p->sizes[i] == whole.sizes[i];
    }
    return run;
}

static bool fetch(void *context, uint64_t first, size_t count, uint8_t *out, struct error *err)
{
    struct assembly *const a = context;
    const struct weights_entry *const e = a->entry;
    for (size_t index = a->current, tried = 0; count; index = (index + 1) % e->piece_count) {
        if (tried++ == e->piece_count)
            return FAIL(err, "%s: no piece holds element %" PRIu64 " of %s", a->pieces->path, first, e->key.data);
        const struct extent run = find_run(&a->pieces[index], e->shape, first);
        const size_t len = MIN(run.len, count);
        if (len &&
            (!open_piece(a, index, err) || !tensor_read(&a->states[index].reader->tensor, run.offset, len, out, err)))
            return false;
        tried = len ? 0 : tried;
        first += len;
        count -= len;
        out += len * dtype_info(e->dtype)->size;
    }
    return true;
}

static bool verify(struct weights_reader *reader, const atomic_bool *cancelled, struct error *err)
{
    struct assembly *const a = (struct assembly *)reader;
    /* Those that are open come first, since they have the checksum of what has been read. */
    for (int round = 0; round < 2; round++)
        for (size_t i = 0; i < a->entry->piece_count; i++)
            if ((round || a->states[i].reader) && !verify_piece(a, i, cancelled, err))
                return false;
    return true;
}

static void close_assembly(struct weights_reader *reader)
{
    struct assembly *const a = (struct assembly *)reader;
    for (size_t i = 0; i < a->entry->piece_count; i++) {
        close_piece(a, i);
        weights_free(&a->states[i].archive);
    }
    free(a->states);
    free(a);
}

struct weights_reader *assembled_open(const struct weights_entry *e, const struct tensor_piece *pieces)
{
    static const struct weights_format reading = {.verify = verify, .close = close_assembly};
    struct assembly *const a = xmalloc(sizeof *a);
    uint64_t count;
    shape_count(e->shape, &count);
    *a = (struct assembly){{&reading, {e->dtype, e->shape, count, count, .fetch = fetch, .context = a}},
                           e,
                           pieces,
                           xcalloc(e->piece_count + 1, sizeof *a->states)};
    return &a->reader;
}
