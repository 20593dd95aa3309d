#include "format/tfbundle/bundle_tensor.h"

#include "base/limits.h"
#include "base/number.h"
#include "format/formats.h"
#include "format/proto/tensor_proto.h"
#include "io/crc32c.h"

#include <inttypes.h>

enum { READ_BYTES = 256 << 10, LENGTHS_CHECKSUM_BYTES = 4 };

/* Elements that are neighbours both in a piece and in what was asked for. */
struct run_of_elements {
    size_t piece;
    uint64_t from, to, count; /* `from` is an index into the piece, and `to` into the destination */
};

/* The checksum of as much of a piece as has been read in order, which verifying need not read again. */
struct running_checksum {
    uint64_t len;
    uint32_t crc;
};

struct bundle_tensor {
    struct weights_reader reader;
    const struct weights *weights;
    const struct weights_entry *entry;
    const struct bundle_piece *pieces;
    int64_t start[LIMIT_RANK], sizes[LIMIT_RANK]; /* of the part that was asked for */
    VEC(struct run_of_elements) runs;
    struct running_checksum *checksums; /* for each piece */
    struct arena arena;

    /* One shard is open at a time, since there may be thousands. */
    char *path;
    uint32_t shard;
    struct source source;
};

static bool fail_in_index(const struct bundle_tensor *t, const char *cause, struct error *err)
{
    return FAIL(err, "%s: %s: %s", t->weights->prefix, t->entry->key.data, cause);
}

static bool fail_in_shard(struct bundle_tensor *t, const struct bundle_piece *piece, const char *cause,
                          struct error *err)
{
    const char *const placeholder = detect_placeholder(&t->source);
    if (t->source.error.text[0] || placeholder)
        return FAIL(err, "%s: %s", t->path, placeholder ? placeholder : t->source.error.text);
    return FAIL(err, "%s: offset %" PRIu64 ": %s %s", t->path, piece->place.offset, t->entry->key.data, cause);
}

static char *shard_path(const struct weights *w, uint32_t shard)
{
    const struct bundle *const bundle = w->details;
    return xformat("%s.data-%05" PRIu32 "-of-%05" PRIu32, w->prefix, shard, bundle->shard_count);
}

char *bundle_tensor_place(const struct weights *w, const struct weights_entry *e, size_t piece, struct extent *out)
{
    *out = bundle_pieces(e)[piece].place;
    return shard_path(w, bundle_pieces(e)[piece].shard);
}

/* The bytes are valid until the next call. */
static bool read_piece(struct bundle_tensor *t, const struct bundle_piece *piece, struct extent within,
                       struct bytes *out, struct error *err)
{
    if (!t->path || t->shard != piece->shard) {
        source_close(&t->source);
        free(t->path);
        t->shard = piece->shard;
        t->path = shard_path(t->weights, t->shard);
        source_open(&t->source, t->path);
    }
    const bool is_there = piece->place.offset + piece->place.len <= t->source.size;
    *out = source_read(&t->source, piece->place.offset + within.offset, is_there ? within.len : 0);
    if (out->len != within.len)
        return fail_in_shard(t, piece, "is cut short: the file ends too soon", err);
    struct running_checksum *const sum = &t->checksums[piece - t->pieces];
    if (within.offset == sum->len)
        *sum = (struct running_checksum){sum->len + out->len, crc32c_extend(sum->crc, *out)};
    return true;
}

static int64_t start_of(const struct bundle_piece *piece, uint32_t axis)
{
    return piece->start ? piece->start[axis] : 0;
}

/* Whether the piece shares an element with a box; with no sizes, the box is one element. */
static bool piece_meets(const struct bundle_piece *piece, const int64_t *start, const int64_t *sizes)
{
    for (uint32_t i = 0; i < piece->shape.rank; i++)
        if (start[i] >= start_of(piece, i) + piece->shape.sizes[i] ||
            start[i] + (sizes ? sizes[i] : 1) <= start_of(piece, i))
            return false;
    return true;
}

/* The longest run that starts at an element. The search for its piece starts at run->piece. */
static bool find_run(const struct bundle_tensor *t, uint64_t index, struct run_of_elements *run)
{
    const uint32_t rank = t->entry->shape.rank;
    int64_t at[LIMIT_RANK] = {0};
    for (uint32_t i = rank; i-- > 0; index /= (uint64_t)t->sizes[i])
        at[i] = t->start[i] + (int64_t)(index % (uint64_t)t->sizes[i]);
    for (size_t tried = 1; !piece_meets(&t->pieces[run->piece], at, NULL); tried++) {
        if (tried == t->entry->piece_count)
            return false;
        run->piece = (run->piece + 1) % t->entry->piece_count;
    }
    const struct bundle_piece *const piece = &t->pieces[run->piece];
    uint64_t stride = 1;
    bool aligned = true; /* the piece and the part agree on every later axis */
    run->from = 0;
    run->count = 1;
    for (uint32_t i = rank; i-- > 0; stride *= (uint64_t)piece->shape.sizes[i]) {
        const int64_t end = MIN(start_of(piece, i) + piece->shape.sizes[i], t->start[i] + t->sizes[i]);
        run->count = aligned ? (uint64_t)(end - at[i]) * stride - run->from : run->count;
        run->from += (uint64_t)(at[i] - start_of(piece, i)) * stride;
        aligned = aligned && start_of(piece, i) == t->start[i] && piece->shape.sizes[i] == t->sizes[i];
    }
    return true;
}

static bool next_run(const struct bundle_tensor *t, uint64_t first, uint64_t count, struct run_of_elements *run,
                     struct error *err)
{
    run->to += run->count;
    if (!find_run(t, first + run->to, run))
        return fail_in_index(t, "its partitions leave a gap", err);
    run->count = MIN(run->count, count - run->to);
    return true;
}

static int compare_runs(const void *a, const void *b)
{
    const struct run_of_elements *const x = a;
    const struct run_of_elements *const y = b;
    return x->piece != y->piece ? ORDER(x->piece, y->piece) : ORDER(x->from, y->from);
}

static bool fetch(void *context, uint64_t first, size_t count, uint8_t *out, struct error *err)
{
    struct bundle_tensor *const t = context;
    const size_t size = dtype_info(t->reader.tensor.dtype)->size;
    t->runs.len = 0;
    for (struct run_of_elements run = {0}; run.to + run.count < count;) {
        if (!next_run(t, first, count, &run, err))
            return false;
        VEC_PUSH(&t->runs, run);
    }
    /* A variable that is split by columns changes piece in every row. Sorted, each piece is read straight through. */
    VEC_SORT(&t->runs, compare_runs);
    VEC_EACH (i, &t->runs) {
        const struct run_of_elements *const run = &t->runs.at[i];
        struct bytes bytes;
        if (!read_piece(t, &t->pieces[run->piece], (struct extent){run->from * size, run->count * size}, &bytes, err))
            return false;
        memcpy(out + run->to * size, bytes.data, bytes.len);
    }
    return true;
}

/* The checksum takes each length as four bytes, not as the varint in the file; then all that follows the lengths. */
static uint32_t checksum_strings(struct bytes content, const struct bytes *strings, uint64_t count)
{
    uint32_t crc = 0;
    size_t rest = LENGTHS_CHECKSUM_BYTES;
    for (uint64_t i = 0; i < count; i++) {
        const uint32_t len = (uint32_t)strings[i].len;
        crc = crc32c_extend(crc, bytes_at(&len, sizeof len));
        rest += len;
    }
    return crc32c_mask(crc32c_extend(crc, bytes_from(content, content.len - rest)));
}

static const struct bytes *read_strings(struct bundle_tensor *t, const struct bundle_piece *piece, struct error *err)
{
    uint64_t count;
    struct bytes content;
    shape_count(piece->shape, &count);
    if (!read_piece(t, piece, (struct extent){0, piece->place.len}, &content, err))
        return NULL;
    content = arena_copy(&t->arena, content);
    const struct bytes *const strings = strings_from_content(content, count, LENGTHS_CHECKSUM_BYTES, &t->arena);
    if (strings && checksum_strings(content, strings, count) == piece->checksum)
        return strings;
    fail_in_shard(t, piece, "fails its checksum", err);
    return NULL;
}

static bool strings_fit(const struct weights_entry *e)
{
    uint64_t count;
    shape_count(e->shape, &count);
    return e->bytes <= LIMIT_STRING_TENSOR_BYTES &&
           count <= MIN(e->bytes, (LIMIT_STRING_TENSOR_BYTES - e->bytes) / sizeof(struct bytes));
}

static bool gather_strings(struct bundle_tensor *t, struct error *err)
{
    if (!strings_fit(t->entry))
        return fail_in_index(t, "its strings do not fit its shape, or take more than the limit of 1 GiB", err);
    const struct bytes **const of_piece = ARENA_NEW(&t->arena, const struct bytes *, t->entry->piece_count);
    struct bytes *const strings = ARENA_NEW(&t->arena, struct bytes, t->reader.tensor.count);
    for (struct run_of_elements run = {0}; run.to + run.count < t->reader.tensor.count;) {
        if (!next_run(t, 0, t->reader.tensor.count, &run, err))
            return false;
        if (!of_piece[run.piece])
            of_piece[run.piece] = read_strings(t, &t->pieces[run.piece], err);
        if (!of_piece[run.piece])
            return false;
        memcpy(strings + run.to, of_piece[run.piece] + run.from, run.count * sizeof *strings);
    }
    t->reader.tensor.strings = strings;
    return true;
}

static bool parse_size(struct bytes text, int64_t *out)
{
    return number_parse_whole(text, 0, INT64_MAX, out);
}

/* The whole's sizes, each followed by a space, then a start and a length or a dash for each axis. */
bool bundle_parse_slice(struct shape whole, struct bytes slice, int64_t *start, int64_t *sizes)
{
    for (uint32_t i = 0; i < whole.rank; i++)
        if (!parse_size(bytes_cut(&slice, ' '), &sizes[i]) || sizes[i] != whole.sizes[i])
            return false;
    for (uint32_t i = 0; i < whole.rank; i++) {
        struct bytes range = bytes_cut(&slice, ':');
        if (bytes_is(range, "-"))
            continue;
        if (!parse_size(bytes_cut(&range, ','), &start[i]) || !parse_size(range, &sizes[i]) ||
            start[i] > whole.sizes[i] - sizes[i])
            return false;
    }
    return !slice.len;
}

static bool prepare(struct bundle_tensor *t, struct bytes slice, struct error *err)
{
    const struct weights_entry *const e = t->entry;
    for (uint32_t i = 0; i < e->shape.rank; i++)
        t->sizes[i] = e->shape.sizes[i];
    if (slice.len && !bundle_parse_slice(e->shape, slice, t->start, t->sizes))
        return fail_in_index(t, "the graph restores a part of it that its shape does not have", err);
    t->reader.tensor = (struct tensor){e->dtype, {t->sizes, e->shape.rank, true}, .fetch = fetch, .context = t};
    shape_count(t->reader.tensor.shape, &t->reader.tensor.count);
    t->reader.tensor.stored = t->reader.tensor.count;
    return e->dtype != DTYPE_STRING || gather_strings(t, err);
}

struct weights_reader *bundle_tensor_open(const struct weights *w, const struct weights_entry *e, struct bytes slice,
                                          struct error *err)
{
    struct bundle_tensor *const t = xcalloc(1, sizeof *t);
    t->weights = w;
    t->pieces = bundle_pieces(e);
    t->entry = e;
    t->checksums = xcalloc(e->piece_count + 1, sizeof *t->checksums);
    source_open_memory(&t->source, bytes_of(""));
    if (prepare(t, slice, err))
        return &t->reader;
    bundle_tensor_close(&t->reader);
    return NULL;
}

void bundle_tensor_close(struct weights_reader *r)
{
    struct bundle_tensor *const t = (struct bundle_tensor *)r;
    source_close(&t->source);
    free(t->path);
    VEC_FREE(&t->runs);
    free(t->checksums);
    arena_free(&t->arena);
    free(t);
}

static bool verify_piece(struct bundle_tensor *t, const struct bundle_piece *piece, const atomic_bool *cancelled,
                         struct error *err)
{
    const struct running_checksum *const sum = &t->checksums[piece - t->pieces];
    while (sum->len < piece->place.len) {
        struct bytes bytes;
        if (cancelled && *cancelled)
            return FAIL(err, "cancelled");
        if (!read_piece(t, piece, (struct extent){sum->len, MIN(piece->place.len - sum->len, READ_BYTES)}, &bytes, err))
            return false;
    }
    return crc32c_mask(sum->crc) == piece->checksum || fail_in_shard(t, piece, "fails its checksum", err);
}

/* Looks for a gap between the partitions beforehand, so that a stream of elements does not stop midway. */
static bool is_covered(const struct bundle_tensor *t)
{
    uint64_t missing = t->reader.tensor.count;
    for (const struct bundle_piece *p = t->pieces; p < t->pieces + t->entry->piece_count; p++) {
        uint64_t shared = piece_meets(p, t->start, t->sizes);
        for (uint32_t i = 0; i < p->shape.rank; i++)
            shared *= (uint64_t)(MIN(start_of(p, i) + p->shape.sizes[i], t->start[i] + t->sizes[i]) -
                                 MAX(start_of(p, i), t->start[i]));
        missing -= MIN(missing, shared);
    }
    return missing == 0;
}

bool bundle_tensor_verify(struct weights_reader *r, const atomic_bool *cancelled, struct error *err)
{
    struct bundle_tensor *const t = (struct bundle_tensor *)r;
    if (!is_covered(t))
        return fail_in_index(t, "its partitions leave a gap", err);
    /* Strings were checked as they were gathered. */
    for (size_t i = 0; !t->reader.tensor.strings && i < t->entry->piece_count; i++) {
        const struct bundle_piece *const piece = &t->pieces[i];
        if (piece_meets(piece, t->start, t->sizes) && !verify_piece(t, piece, cancelled, err))
            return false;
    }
    return true;
}
