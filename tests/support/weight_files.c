#include "support/weight_files.h"

#include "support/files.h"
#include "support/zips.h"

void safetensors_put_header(struct buffer *out, struct bytes json)
{
    buffer_add(out, bytes_at(&(uint64_t){json.len}, sizeof(uint64_t)));
    buffer_add(out, json);
}

void pickle_put_text(struct buffer *out, const char *text)
{
    buffer_putc(out, 'X');
    buffer_add(out, bytes_at(&(uint32_t){(uint32_t)strlen(text)}, sizeof(uint32_t)));
    buffer_puts(out, text);
}

void pickle_put_integer(struct buffer *out, int64_t value)
{
    buffer_puts(out, "\x8a\x08");
    buffer_add(out, bytes_at(&value, sizeof value));
}

static void put_pair(struct buffer *out, const int64_t values[2])
{
    pickle_put_integer(out, values[0]);
    pickle_put_integer(out, values[1]);
    buffer_puts(out, "\x86");
}

void pickle_put_view(struct buffer *out, struct written_view view)
{
    buffer_puts(out, "ctorch._utils\n_rebuild_tensor_v2\n((");
    pickle_put_text(out, "storage");
    buffer_puts(out, "ctorch\nFloatStorage\n");
    pickle_put_text(out, view.key);
    pickle_put_text(out, "cpu");
    pickle_put_integer(out, view.stored);
    buffer_puts(out, "tQ");
    pickle_put_integer(out, view.offset);
    put_pair(out, view.sizes);
    put_pair(out, view.strides);
    buffer_puts(out, "\x89"
                     "ccollections\nOrderedDict\n)RtR");
}

void torch_file_write(const char *path, struct bytes pickle, struct bytes storage)
{
    struct zip_writer w = {0};
    zip_writer_add(&w, "archive/data.pkl", pickle, ZIP_STORED);
    zip_writer_add(&w, "archive/data/0", storage, ZIP_STORED);
    zip_writer_finish(&w);
    file_write(path, buffer_bytes(&w.out));
    buffer_free(&w.out);
}
