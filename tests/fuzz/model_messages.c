/* The loader's messages, from their bytes to the model and back to bytes. */
#include "format/formats.h"
#include "format/log_format.h"
#include "fuzz/fuzz.h"
#include "load/remote/message_bytes.h"

/* What is read back from a written message is written the same. */
static void write_twice(struct model_message *message)
{
    struct buffer first = {0};
    struct buffer second = {0};
    struct model_message copy;
    model_message_write(&first, message);
    struct bytes in = buffer_bytes(&first);
    INSIST(model_message_read(&in, &copy, &(struct error){0}) && !in.len);
    model_message_write(&second, &copy);
    INSIST(bytes_equal(buffer_bytes(&first), buffer_bytes(&second)));
    model_message_free(&copy);
    buffer_free(&first);
    buffer_free(&second);
}

static void run(struct bytes input)
{
    struct model model = {0};
    struct model_message message;
    while (input.len && model_message_read(&input, &message, &(struct error){0})) {
        const bool settles = message.file % 2;
        write_twice(&message);
        model_apply(&model, &message);
        if (settles)
            model_settle(&model);
    }
    model_settle(&model);
    model_free(&model);
}

static void put(struct buffer *stream, struct model_message message)
{
    model_message_write(stream, &message);
    model_message_free(&message);
}

static void put_log(struct buffer *stream, uint64_t file, struct bytes content)
{
    const struct log_origin origin = {name_format("%d", (int)file), name_of("a/run"), .traits = tfevents_format.traits};
    struct log_status status = {.facts.source = SOURCE_EVENTS};
    struct source source;
    struct batch batch = {0};
    source_open_memory(&source, content);
    tfevents_format.read(&(struct log_range){origin.path, .to = UINT64_MAX}, &source, &batch);
    put(stream, (struct model_message){MESSAGE_FILE_ADDED, file, .added.origin = origin});
    put(stream, (struct model_message){MESSAGE_BATCH, file, .batch = batch_hand_over(&batch, &status)});
    batch_free(&batch);
    source_close(&source);
}

static void sow(seed_list *out, const char *path, struct bytes content)
{
    enum { START_BYTES = 1500 };
    if (!strstr(path, "tfevents"))
        return;
    const struct asset asset = {name_of("a.onnx"), name_of("a"), ASSET_GRAPH, .format = {FORMAT_ONNX}};
    struct buffer stream = {0};
    put_log(&stream, 1, bytes_at(content.data, MIN(content.len, START_BYTES)));
    put_log(&stream, 2, bytes_at(content.data, MIN(content.len, START_BYTES / 2)));
    put(&stream, (struct model_message){MESSAGE_ASSET, .asset = asset});
    put(&stream, (struct model_message){MESSAGE_PROBLEM, .problem = {name_of("a"), name_of("gone")}});
    put(&stream, (struct model_message){
                     MESSAGE_WRITER, 1,
                     .writer = {{LIVENESS_ALIVE, 7, name_of("a"), .streams = {9}},
                                .batch = {BATCH_FAILED, CAUSE_TIME_LIMIT, name_of("1"), name_of("TIMEOUT")}}});
    put(&stream, (struct model_message){MESSAGE_HOST});
    put(&stream, (struct model_message){MESSAGE_RESET, 1});
    put(&stream, (struct model_message){MESSAGE_REMOVED, 1});
    seed_add(out, buffer_bytes(&stream));
    buffer_free(&stream);
}

const struct target model_messages_target = {"model_messages", run, sow};
