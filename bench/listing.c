/* Listing a checkpoint of 10 GB, and walking past a data set in PyTorch's format. The large files are sparse. */
#include "bench.h"

#include "format/proto/wire.h"
#include "measure.h"
#include "support/files.h"
#include "support/flatbuffers.h"
#include "support/weight_files.h"
#include "support/zips.h"

#include <inttypes.h>
#include <stdio.h>

enum { TENSORS = 1000, ROWS = 2000, COLUMNS = 1250, TENSOR_BYTES = 4 * ROWS * COLUMNS, SAMPLES = 100000 };

static char *key_of(int tensor)
{
    return xformat("model.layers.%d.part_%d.weight", tensor / 10, tensor % 10);
}

static void write_safetensors(const char *path)
{
    struct buffer header = {0};
    struct buffer file = {0};
    for (int64_t i = 0; i < TENSORS; i++) {
        char *const key = key_of((int)i);
        buffer_printf(&header,
                      "%c\"%s\":{\"dtype\":\"F32\",\"shape\":[%d,%d],\"data_offsets\":[%" PRId64 ",%" PRId64 "]}",
                      i ? ',' : '{', key, ROWS, COLUMNS, i * TENSOR_BYTES, (i + 1) * TENSOR_BYTES);
        free(key);
    }
    buffer_putc(&header, '}');
    safetensors_put_header(&file, buffer_bytes(&header));
    file_write(path, buffer_bytes(&file));
    file_overwrite(path, file.len + (uint64_t)TENSORS * TENSOR_BYTES - 1, bytes_at("", 1));
    buffer_free(&header);
    buffer_free(&file);
}

static void write_pytorch(const char *path)
{
    struct buffer pickle = {0};
    struct zip_writer w = {.is_zip64 = true};
    buffer_puts(&pickle, "\x80\2}(");
    for (int i = 0; i < TENSORS; i++) {
        char *const key = key_of(i);
        char *const storage = xformat("%d", i);
        pickle_put_text(&pickle, key);
        pickle_put_view(&pickle,
                        (struct written_view){storage, (int64_t)ROWS * COLUMNS, 0, {ROWS, COLUMNS}, {COLUMNS, 1}});
        free(key);
        free(storage);
    }
    buffer_puts(&pickle, "u.");
    zip_writer_add(&w, "archive/data.pkl", buffer_bytes(&pickle), ZIP_STORED);
    file_write(path, bytes_of(""));
    for (int i = 0; i <= TENSORS; i++) {
        const uint64_t offset = w.skipped;
        char *const name = xformat("archive/data/%d", i);
        if (i < TENSORS)
            zip_writer_add_hole(&w, name, TENSOR_BYTES);
        else
            zip_writer_finish(&w);
        file_overwrite(path, offset, buffer_bytes(&w.out));
        w.skipped += w.out.len;
        buffer_truncate(&w.out, 0);
        free(name);
    }
    buffer_free(&w.out);
    buffer_free(&pickle);
}

/* With the elements inside it, so that they have to be stepped over. */
static void write_onnx(const char *path)
{
    enum { PADDED_VARINT = 6 };
    struct buffer head = {0};
    uint64_t at = strlen("\x08\x08\x3a") + PADDED_VARINT;
    const uint64_t start = at;
    file_write(path, bytes_of(""));
    for (int i = 0; i < TENSORS; i++) {
        char *const key = key_of(i);
        struct buffer tensor = {0};
        wire_put_number(&tensor, 1, ROWS);
        wire_put_number(&tensor, 1, COLUMNS);
        wire_put_number(&tensor, 2, 1);
        wire_put_bytes(&tensor, 8, bytes_of(key));
        wire_put_key(&tensor, 9, WIRE_BYTES);
        wire_put_varint(&tensor, TENSOR_BYTES);
        wire_put_key(&head, 5, WIRE_BYTES);
        wire_put_varint(&head, tensor.len + TENSOR_BYTES);
        buffer_add(&head, buffer_bytes(&tensor));
        file_overwrite(path, at, buffer_bytes(&head));
        at += head.len + TENSOR_BYTES;
        buffer_truncate(&head, 0);
        buffer_free(&tensor);
        free(key);
    }
    buffer_puts(&head, "\x08\x08\x3a");
    for (int i = 0; i < PADDED_VARINT; i++)
        buffer_putc(&head, (char)(((at - start) >> 7 * i & 0x7F) | (i + 1 < PADDED_VARINT ? 0x80 : 0)));
    file_overwrite(path, 0, buffer_bytes(&head));
    file_overwrite(path, at - 1, bytes_at("", 1));
    buffer_free(&head);
}

/* With the elements after the FlatBuffer, as in any model of more than 2 GB. */
static void write_tflite(const char *path)
{
    enum { FIRST_ELEMENT = 1 << 20 };
    struct buffer text = {0};
    buffer_puts(&text, "{0=i3 2=[{0=[");
    for (int i = 0; i < TENSORS; i++) {
        char *const key = key_of(i);
        buffer_printf(&text, "{0=[i%d i%d] 2=i%d 3=\"%s\"}", ROWS, COLUMNS, i + 1, key);
        free(key);
    }
    buffer_puts(&text, "]}] 4=[{}");
    for (int64_t i = 0; i < TENSORS; i++)
        buffer_printf(&text, "{1=l%" PRId64 " 2=l%d}", FIRST_ELEMENT + i * TENSOR_BYTES, TENSOR_BYTES);
    buffer_puts(&text, "]}");
    struct buffer file = flatbuffer_from(buffer_text(&text));
    file_write(path, buffer_bytes(&file));
    file_overwrite(path, FIRST_ELEMENT + (uint64_t)TENSORS * TENSOR_BYTES - 1, bytes_at("", 1));
    buffer_free(&text);
    buffer_free(&file);
}

static void time_listing(const struct bench *b, const char *label, const char *path, uint64_t rows)
{
    const char *const list[] = {b->tftop, "--variables", "--format", "jsonl", path, NULL};
    expect_lines(list, rows);
    const struct cost cost = measure((struct command){list}, b->repeats);
    printf("%-40s %7.3f s %6.0f MB\n", label, cost.seconds, cost.peak_megabytes);
}

static void time_walk(const struct bench *b, const char *job, const char *ending)
{
    char *const data = xformat("%s/data", job);
    char *const label = xformat("beside 100,000 files *%s", ending);
    for (int i = 0; i < SAMPLES; i++) {
        char *const path = xformat("%s/sample_%d%s", data, i, ending);
        file_write(path, bytes_of(""));
        free(path);
    }
    time_listing(b, label, job, TENSORS);
    remove_tree(data);
    free(label);
    free(data);
}

void bench_listing(const struct bench *b)
{
    char *const job = xformat("%s/listing", b->directory);
    char *const safetensors = xformat("%s/model.safetensors", job);
    char *const onnx = xformat("%s/model.onnx", job);
    char *const tflite = xformat("%s/model.tflite", job);
    char *const pytorch = xformat("%s/model.pt", job);
    printf("\n%-40s %9s %9s\n", "list 1,000 tensors, 10 GB", "tftop", "peak");
    write_safetensors(safetensors);
    time_listing(b, "safetensors", safetensors, TENSORS);
    remove(safetensors);
    write_onnx(onnx);
    time_listing(b, "ONNX", onnx, TENSORS);
    remove(onnx);
    write_tflite(tflite);
    time_listing(b, "TFLite", tflite, TENSORS);
    remove(tflite);
    write_pytorch(pytorch);
    time_listing(b, "PyTorch", pytorch, TENSORS);
    time_walk(b, job, ".pt");
    time_walk(b, job, ".jpg");
    remove_tree(job);
    free(job);
    free(safetensors);
    free(onnx);
    free(tflite);
    free(pytorch);
}
