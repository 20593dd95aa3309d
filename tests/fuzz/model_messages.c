/* The loader's messages, from their bytes to the model and back to bytes. */
#include "format/formats.h"
#include "format/log_format.h"
#include "fuzz/fuzz.h"
#include "load/fetch/checkpoint_order.h"
#include "load/remote/message_bytes.h"
#include "query/runs/best_checkpoint.h"
#include "query/runs/job_text.h"
#include "query/runs/outcome_text.h"
#include "query/runs/run_field.h"

struct stream {
    struct buffer bytes;
    struct name_table table;
};

static void stream_free(struct stream *s)
{
    buffer_free(&s->bytes);
    name_table_free(&s->table);
}

static void write_message(struct stream *s, struct model_message *message)
{
    code_message(&(struct coder){.out = &s->bytes, .table = &s->table}, message);
}

/* What is read back from a written message is written the same. */
static void write_twice(struct model_message *message)
{
    struct stream first = {0};
    struct stream second = {0};
    struct model_message copy = {0};
    write_message(&first, message);
    struct coder reader = {.in = buffer_bytes(&first.bytes), .table = &first.table};
    code_message(&reader, &copy);
    INSIST(!reader.fault && !reader.in.len);
    write_message(&second, &copy);
    INSIST(bytes_equal(buffer_bytes(&first.bytes), buffer_bytes(&second.bytes)));
    model_message_free(&copy);
    stream_free(&first);
    stream_free(&second);
}

/* Another host can say of a run what no file would. */
static void question(const struct model *m)
{
    const double now = 1.7e9;
    listed_checkpoints checkpoints = {0};
    VEC_EACH (i, &m->runs) {
        const struct run *const run = m->runs.at[i];
        for (enum field_kind kind = FIELD_RUN; kind < FIELD_LAST; kind++)
            run_read(run, run_field_of(kind, NULL), now);
        state_label(run, run_state(run, now), 0, now, false);
        time_limit_warning(run, 0, now);
    }
    weights_in_order(&checkpoints, m);
    checkpoints_judge(&checkpoints, m, NULL);
    VEC_FREE(&checkpoints);
}

static void run(struct bytes input)
{
    const struct name *const hosts[] = {NULL, name_of("a"), name_of("b")};
    struct model model = {.keeps_samples = true};
    struct name_table table = {0};
    model_apply(&model, &(struct model_message){MESSAGE_LINK, .link.names_runs = true, .host = hosts[2]});
    for (struct coder c = {.in = input, .table = &table}; c.in.len;) {
        struct model_message message = {0};
        code_message(&c, &message);
        if (c.fault) {
            model_message_free(&message);
            break;
        }
        const bool settles = message.file % 2;
        write_twice(&message);
        message.host = hosts[message.file / 4 % COUNT_OF(hosts)];
        model_apply(&model, &message);
        if (settles)
            model_settle(&model);
    }
    model_settle(&model);
    question(&model);
    model_free(&model);
    name_table_free(&table);
}

static void put(struct stream *stream, struct model_message message)
{
    write_message(stream, &message);
    model_message_free(&message);
}

static void put_log(struct stream *stream, uint64_t file, struct bytes content)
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
    struct stream stream = {0};
    put_log(&stream, 1, bytes_at(content.data, MIN(content.len, START_BYTES)));
    put_log(&stream, content.len % 2 ? 2 : 8, bytes_at(content.data, MIN(content.len, START_BYTES / 2)));
    put(&stream, (struct model_message){MESSAGE_ASSET, .asset = asset});
    put(&stream, (struct model_message){MESSAGE_PROBLEM, .problem = {name_of("a"), name_of("gone")}});
    put(&stream, (struct model_message){
                     MESSAGE_WRITER, 1,
                     .writer = {{LIVENESS_ALIVE, 7, name_of("a"), .streams = {9}},
                                .batch = {BATCH_FAILED, CAUSE_TIME_LIMIT, name_of("1"), name_of("TIMEOUT")}}});
    put(&stream, (struct model_message){MESSAGE_HOST});
    put(&stream, (struct model_message){MESSAGE_RESET, 1});
    put(&stream, (struct model_message){MESSAGE_REMOVED, 1});
    seed_add(out, buffer_bytes(&stream.bytes));
    stream_free(&stream);
}

const struct target model_messages_target = {"model_messages", run, sow};
