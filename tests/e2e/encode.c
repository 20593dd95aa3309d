/* Makes the files that no real writer would, from text. Reads standard input and writes standard output:
 *   encode event|graph|model|hparams|entry   the text format of that message, as its bytes
 *   encode record [LENGTH]                   bytes, as a record; LENGTH is what its header claims
 *   encode index KEY                         an entry's bytes, as a checkpoint's index
 *   encode literal                           bytes, as a string of the text format
 *   encode wandb FILE_SIZE                   a W&B record in the text format on each line, as more of such a file
 *   encode onnx                              the notation of tests/data/graphs/onnx_shapes.txt, as a model
 *   encode tflite                            the notation of support/flatbuffers.h, as a TFLite file
 *   encode keras                             a model's JSON, as a .keras file
 *   encode png                               a PNG, with the checksum of its header made right */
#include "checkpoint.pb-c.h"
#include "event.pb-c.h"
#include "format/proto/text_format.h"
#include "format/tfrecord/record.h"
#include "graph.pb-c.h"
#include "hparams.pb-c.h"
#include "support/checkpoints.h"
#include "support/flatbuffers.h"
#include "support/onnx_sketch.h"
#include "support/wandb.h"
#include "support/zips.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <zlib.h>

static void put_record(struct buffer *out, struct bytes payload, const char *claim)
{
    record_write(out, payload);
    const uint64_t len = claim ? strtoull(claim, NULL, 10) : payload.len;
    const uint32_t checksum = crc32c_masked(bytes_at(&len, sizeof len));
    memcpy(out->at, &len, sizeof len);
    memcpy(out->at + sizeof len, &checksum, sizeof checksum);
}

static struct buffer index_of(const char *key, struct bytes entry)
{
    struct index_writer w = {0};
    index_add_header(&w);
    index_add(&w, bytes_of(key), entry);
    index_finish(&w);
    return w.file;
}

static void put_literal(struct buffer *out, struct bytes bytes)
{
    buffer_putc(out, '"');
    for (size_t i = 0; i < bytes.len; i++)
        buffer_printf(out, "\\%03o", bytes.data[i]);
    buffer_putc(out, '"');
}

static void put_png(struct buffer *out, struct bytes png)
{
    enum { HEADER_AT = 12, HEADER_BYTES = 17 };
    const uint32_t checksum = htonl((uint32_t)crc32(0, png.data + HEADER_AT, HEADER_BYTES));
    buffer_add(out, bytes_at(png.data, HEADER_AT + HEADER_BYTES));
    buffer_add(out, bytes_at(&checksum, sizeof checksum));
    buffer_add(out, bytes_from(png, out->len));
}

static void put_wandb(struct buffer *out, struct bytes lines, size_t written)
{
    struct buffer file = {0};
    buffer_extend(&file, written);
    while (lines.len) {
        const struct bytes line = bytes_cut(&lines, '\n');
        wandb_log(&file, "%.*s", (int)line.len, line.data);
    }
    buffer_add(out, bytes_from(buffer_bytes(&file), written));
    buffer_free(&file);
}

static struct buffer keras_archive(struct bytes config)
{
    struct zip_writer w = {0};
    zip_writer_add(&w, "metadata.json", bytes_of("{\"keras_version\": \"3.1.4\"}"), ZIP_STORED);
    zip_writer_add(&w, "config.json", config, ZIP_DEFLATED);
    zip_writer_add(&w, "model.weights.h5", bytes_of("never read"), ZIP_STORED);
    zip_writer_finish(&w);
    return w.out;
}

static bool put_message(struct buffer *out, struct bytes text, struct bytes kind, struct error *err)
{
    const ProtobufCMessageDescriptor *const type = bytes_is(kind, "event")     ? &pb__event__descriptor
                                                   : bytes_is(kind, "graph")   ? &pb__graph__descriptor
                                                   : bytes_is(kind, "model")   ? &pb__saved_model__descriptor
                                                   : bytes_is(kind, "hparams") ? &pb__hparams_content__descriptor
                                                   : bytes_is(kind, "entry")   ? &pb__bundle_entry__descriptor
                                                                               : NULL;
    return type ? text_format_parse(text, type, out, err) : FAIL(err, "for the usage, see tests/e2e/encode.c");
}

int main(int argc, char **argv)
{
    const struct bytes kind = bytes_of(argc > 1 ? argv[1] : "");
    const char *const argument = argc > 2 ? argv[2] : NULL;
    struct buffer in = {0};
    struct buffer out = {0};
    struct error err = {0};
    char block[BUFSIZ];
    for (size_t len; (len = fread(block, 1, sizeof block, stdin));)
        buffer_add(&in, bytes_at(block, len));
    if (bytes_is(kind, "record"))
        put_record(&out, buffer_bytes(&in), argument);
    else if (bytes_is(kind, "index") && argument)
        out = index_of(argument, buffer_bytes(&in));
    else if (bytes_is(kind, "literal"))
        put_literal(&out, buffer_bytes(&in));
    else if (bytes_is(kind, "wandb") && argument)
        put_wandb(&out, buffer_bytes(&in), strtoull(argument, NULL, 10));
    else if (bytes_is(kind, "onnx"))
        onnx_sketch_write(&out, buffer_bytes(&in));
    else if (bytes_is(kind, "tflite"))
        out = flatbuffer_from(buffer_text(&in));
    else if (bytes_is(kind, "keras"))
        out = keras_archive(buffer_bytes(&in));
    else if (bytes_is(kind, "png"))
        put_png(&out, buffer_bytes(&in));
    else if (!put_message(&out, buffer_bytes(&in), kind, &err))
        fprintf(stderr, "encode: %s\n", err.text);
    fwrite(buffer_text(&out), 1, out.len, stdout);
    buffer_free(&in);
    buffer_free(&out);
    return err.text[0] ? EXIT_FAILURE : EXIT_SUCCESS;
}
