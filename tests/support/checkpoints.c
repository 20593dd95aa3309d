#include "support/checkpoints.h"

#include "format/proto/wire.h"
#include "io/crc32c.h"
#include <err.h>

enum { TRAILER_BYTES = 5, HANDLES_BYTES = 40 };

static void add_entry(struct buffer *block, struct bytes key, struct bytes value)
{
    wire_put_varint(block, 0);
    wire_put_varint(block, key.len);
    wire_put_varint(block, value.len);
    buffer_add(block, key);
    buffer_add(block, value);
}

void index_add(struct index_writer *w, struct bytes key, struct bytes value)
{
    add_entry(&w->block, key, value);
}

void index_add_header(struct index_writer *w)
{
    index_add(w, bytes_of(""), bytes_of("\x08\x01"));
}

void index_add_vector(struct index_writer *w, const char *key, struct written_vector vector)
{
    struct buffer entry = {0};
    wire_put_number(&entry, 1, vector.dtype);
    const size_t shape = wire_begin(&entry, 2);
    const size_t dim = wire_begin(&entry, 2);
    wire_put_number(&entry, 1, vector.count);
    wire_end(&entry, dim);
    wire_end(&entry, shape);
    wire_put_number(&entry, 4, vector.place.offset);
    wire_put_number(&entry, 5, vector.place.len);
    wire_put_key(&entry, 6, WIRE_FIXED32);
    buffer_add(&entry, bytes_at(&vector.checksum, sizeof vector.checksum));
    index_add(w, bytes_of(key), buffer_bytes(&entry));
    buffer_free(&entry);
}

void index_reseal(struct buffer *file, struct extent block)
{
    const uint32_t checksum = crc32c_masked(bytes_at(file->at + block.offset, block.len + 1));
    memcpy(file->at + block.offset + block.len + 1, &checksum, sizeof checksum);
}

static void write_block(struct buffer *file, struct buffer *block, struct buffer *handle)
{
    const uint32_t restarts[] = {0, 1};
    buffer_add(block, bytes_at(restarts, sizeof restarts));
    const struct extent place = {file->len, block->len};
    buffer_add(file, buffer_bytes(block));
    memset(buffer_extend(file, TRAILER_BYTES), 0, TRAILER_BYTES);
    index_reseal(file, place);
    wire_put_varint(handle, place.offset);
    wire_put_varint(handle, place.len);
    buffer_free(block);
}

void index_end_block(struct index_writer *w)
{
    struct buffer handle = {0};
    write_block(&w->file, &w->block, &handle);
    add_entry(&w->handles, bytes_of("~"), buffer_bytes(&handle));
    buffer_free(&handle);
}

void index_finish(struct index_writer *w)
{
    struct buffer footer = {0};
    index_end_block(w);
    write_block(&w->file, &w->block, &footer);
    write_block(&w->file, &w->handles, &footer);
    while (footer.len < HANDLES_BYTES)
        buffer_putc(&footer, '\0');
    buffer_add(&w->file, buffer_bytes(&footer));
    buffer_puts(&w->file, "\x57\xfb\x80\x8b\x24\x75\x47\xdb");
    buffer_free(&footer);
}

static FILE *create(const char *prefix, const char *ending)
{
    char *const path = xformat("%s%s", prefix, ending);
    FILE *const file = fopen(path, "w");
    if (!file)
        err(1, "%s", path);
    free(path);
    return file;
}

struct checkpoint_writer checkpoint_begin(const char *prefix)
{
    struct checkpoint_writer w = {prefix, create(prefix, ".data-00000-of-00001")};
    index_add_header(&w.index);
    return w;
}

void checkpoint_add(struct checkpoint_writer *w, const char *key, enum dtype dtype, struct bytes elements)
{
    if (fwrite(elements.data, 1, elements.len, w->shard) != elements.len)
        err(1, "%s", w->prefix);
    index_add_vector(
        &w->index, key,
        (struct written_vector){
            dtype, elements.len / dtype_info(dtype)->size, {w->offset, elements.len}, crc32c_masked(elements)});
    w->offset += elements.len;
}

void checkpoint_end(struct checkpoint_writer *w)
{
    char *const draft = xformat("%s.draft", w->prefix);
    char *const path = xformat("%s.index", w->prefix);
    FILE *const file = create(draft, "");
    index_finish(&w->index);
    const bool written = fwrite(w->index.file.at, 1, w->index.file.len, file) == w->index.file.len;
    if (fclose(file) != 0 || fclose(w->shard) != 0 || !written || rename(draft, path) != 0)
        err(1, "%s", path);
    buffer_free(&w->index.file);
    free(draft);
    free(path);
}
