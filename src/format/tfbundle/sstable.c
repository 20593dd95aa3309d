#include "format/tfbundle/sstable.h"

#include "base/limits.h"
#include "format/proto/wire.h"
#include "format/tfbundle/snappy.h"
#include "io/crc32c.h"

#include <inttypes.h>

enum { FOOTER_BYTES = 48, MAGIC_BYTES = 8, TRAILER_BYTES = 5, RESTART_BYTES = 4 };
enum block_type { BLOCK_RAW, BLOCK_SNAPPY };

struct reading {
    struct source *source;
    sstable_visitor *visit;
    void *context;
    struct buffer expanded;
    uint64_t key_bytes;
    uint64_t next_offset; /* blocks follow one another, so none is read twice */
    struct error *err;
};

bool sstable_detect(struct source *source)
{
    return source->size >= FOOTER_BYTES &&
           bytes_is(source_read(source, source->size - MAGIC_BYTES, MAGIC_BYTES), "\x57\xfb\x80\x8b\x24\x75\x47\xdb");
}

static bool fail_at(const struct reading *r, uint64_t offset, const char *cause)
{
    if (!r->err->text[0])
        error_set(r->err, "offset %" PRIu64 ": %s", offset, r->source->error.text[0] ? r->source->error.text : cause);
    return false;
}

static bool take_handle(struct bytes *in, struct extent *place)
{
    return wire_varint(in, &place->offset) && wire_varint(in, &place->len);
}

/* A block ends with places from which a search could start, and their count. */
static bool drop_restarts(struct bytes *block)
{
    if (block->len < RESTART_BYTES)
        return false;
    const uint64_t len = (load_u32(block->data + block->len - RESTART_BYTES) + UINT64_C(1)) * RESTART_BYTES;
    if (len > block->len)
        return false;
    block->len -= len;
    return true;
}

/* The entries are valid until the next call. */
static bool load_block(struct reading *r, struct extent place, struct bytes *entries)
{
    if (place.len > LIMIT_TABLE_BYTES)
        return fail_at(r, place.offset, "a block of the index is larger than the limit of 256 MiB");
    const struct bytes block = source_read(r->source, place.offset, place.len + TRAILER_BYTES);
    if (block.len != place.len + TRAILER_BYTES)
        return fail_at(r, place.offset, "a block of the index is cut short");
    if (crc32c_masked(bytes_at(block.data, place.len + 1)) != load_u32(block.data + place.len + 1))
        return fail_at(r, place.offset, "a block of the index fails its checksum");
    const uint8_t type = block.data[place.len];
    *entries = bytes_at(block.data, place.len);
    if (type != BLOCK_RAW && (type != BLOCK_SNAPPY || !snappy_expand(*entries, LIMIT_TABLE_BYTES, &r->expanded)))
        return fail_at(r, place.offset, "a block of the index cannot be decompressed within the limit of 256 MiB");
    *entries = type == BLOCK_RAW ? *entries : buffer_bytes(&r->expanded);
    return drop_restarts(entries) || fail_at(r, place.offset, "a block of the index is malformed");
}

/* `key` holds the key before, whose beginning this one shares. */
static bool take_entry(struct bytes *in, struct buffer *key, struct bytes *value)
{
    uint64_t shared;
    uint64_t added;
    uint64_t len;
    if (!wire_varint(in, &shared) || !wire_varint(in, &added) || !wire_varint(in, &len) || shared > key->len ||
        added > in->len || len > in->len - added)
        return false;
    buffer_truncate(key, shared);
    buffer_add(key, bytes_at(in->data, added));
    *value = bytes_at(in->data + added, len);
    *in = bytes_from(*in, added + len);
    return true;
}

static void visit_entries(struct reading *r, uint64_t offset, struct bytes entries, sstable_visitor *visit,
                          void *context)
{
    struct buffer key = {0};
    for (struct bytes value; entries.len;) {
        const char *fault = NULL;
        if (!take_entry(&entries, &key, &value))
            fault = "a block of the index is malformed";
        else if (key.len > LIMIT_NAME_BYTES)
            fault = "a key is longer than the limit of 64 KiB";
        else if ((r->key_bytes += key.len) > LIMIT_TABLE_BYTES)
            fault = "the keys together are longer than the limit of 256 MiB";
        if (fault) {
            fail_at(r, offset, fault);
            break;
        }
        visit(context, buffer_bytes(&key), value);
    }
    buffer_free(&key);
}

static void visit_block(void *context, struct bytes separator, struct bytes handle)
{
    (void)separator;
    struct reading *const r = context;
    struct extent place;
    struct bytes entries;
    if (!take_handle(&handle, &place) || place.offset < r->next_offset || place.offset > r->source->size) {
        fail_at(r, r->next_offset, "the list of the index's blocks is malformed");
        return;
    }
    r->next_offset = place.offset + MIN(place.len, r->source->size);
    if (load_block(r, place, &entries))
        visit_entries(r, place.offset, entries, r->visit, r->context);
}

/* Visits the entries of the block that says where the others are. */
static void visit_handles(struct reading *r, sstable_visitor *visit, void *context)
{
    struct source *const source = r->source;
    r->err->text[0] = '\0';
    if (!sstable_detect(source)) {
        error_set(r->err, "%s", source->error.text[0] ? source->error.text : "not a checkpoint's index, or cut short");
        return;
    }
    const uint64_t footer_offset = source->size - FOOTER_BYTES;
    struct bytes footer = source_read(source, footer_offset, FOOTER_BYTES);
    struct extent unused;
    struct extent place;
    struct bytes entries;
    if (!take_handle(&footer, &unused) || !take_handle(&footer, &place) || place.offset > footer_offset) {
        fail_at(r, footer_offset, "the footer of the index is malformed");
        return;
    }
    /* A copy, because other blocks are loaded while this one is walked. */
    struct buffer handles = {0};
    if (load_block(r, place, &entries))
        buffer_add(&handles, entries);
    visit_entries(r, place.offset, buffer_bytes(&handles), visit, context);
    buffer_free(&handles);
    buffer_free(&r->expanded);
}

bool sstable_read(struct source *source, sstable_visitor *visit, void *context, struct error *err)
{
    struct reading r = {source, visit, context, .err = err};
    visit_handles(&r, visit_block, &r);
    return !err->text[0];
}

struct block_search {
    struct bytes key;
    struct extent *block;
    bool found;
};

/* A block's separator is at or after all its keys, and before those of the next. */
static void look_for_block(void *context, struct bytes separator, struct bytes handle)
{
    struct block_search *const s = context;
    const int order = memcmp(s->key.data, separator.data, MIN(s->key.len, separator.len));
    if (!s->found && (order < 0 || (order == 0 && s->key.len <= separator.len)))
        s->found = take_handle(&handle, s->block);
}

/* Reads the keys of a block, and skips the values. */
static bool find_in_block(struct source *source, struct extent entries, struct bytes wanted, struct extent *out)
{
    struct buffer key = {0};
    bool found = false;
    for (uint64_t at = entries.offset, end = at + entries.len; !found && at < end; at = out->offset + out->len) {
        const struct bytes head = source_read(source, at, MIN(end - at, 3 * (size_t)VARINT_MAX));
        struct bytes rest = head;
        uint64_t shared;
        uint64_t added;
        if (!wire_varint(&rest, &shared) || !wire_varint(&rest, &added) || !wire_varint(&rest, &out->len))
            break;
        at += head.len - rest.len;
        if (shared > key.len || added > MIN(end - at, 4 * (size_t)LIMIT_NAME_BYTES) || out->len > end - at - added)
            break;
        buffer_truncate(&key, shared);
        buffer_add(&key, source_read(source, at, added));
        out->offset = at + added;
        found = bytes_equal(buffer_bytes(&key), wanted);
    }
    buffer_free(&key);
    return found;
}

bool sstable_find(struct source *source, struct bytes key, struct sstable_value *out, struct error *err)
{
    struct reading r = {source, .err = err};
    struct block_search search = {key, &out->block};
    *out = (struct sstable_value){0};
    visit_handles(&r, look_for_block, &search);
    const struct extent block = out->block;
    if (!search.found || block.len < RESTART_BYTES || block.offset > source->size ||
        block.len > source->size - block.offset)
        return fail_at(&r, block.offset, "the list of the file's blocks lacks a key, or is malformed");
    const struct bytes end = source_read(source, block.offset + block.len - RESTART_BYTES, RESTART_BYTES + 1);
    struct source memory;
    struct bytes entries;
    bool found = false;
    if (end.len > RESTART_BYTES && end.data[RESTART_BYTES] == BLOCK_RAW) {
        const uint64_t restarts = (load_u32(end.data) + UINT64_C(1)) * RESTART_BYTES;
        found = find_in_block(source, (struct extent){block.offset, block.len - MIN(restarts, block.len)}, key,
                              &out->place);
    } else if (load_block(&r, block, &entries)) {
        source_open_memory(&memory, entries);
        found = find_in_block(&memory, (struct extent){0, entries.len}, key, &out->place);
    }
    out->expanded = r.expanded;
    return found || fail_at(&r, block.offset, "a block lacks a key, or is malformed");
}

bool sstable_verify(struct source *source, struct extent block, struct error *err)
{
    uint32_t crc;
    const bool read = source_checksum(source, (struct extent){block.offset, block.len + 1}, &crc);
    const struct bytes stored = source_read(source, block.offset + block.len + 1, sizeof crc);
    if (read && stored.len == sizeof crc && crc32c_mask(crc) == load_u32(stored.data))
        return true;
    return FAIL(err, "offset %" PRIu64 ": %s", block.offset,
                source->error.text[0] ? source->error.text : "a block fails its checksum");
}
