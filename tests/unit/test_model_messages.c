/* The loader's messages, as bytes and applied to a model. */
#include "base/clock.h"
#include "load/remote/message_bytes.h"
#include "support/events.h"
#include "support/files.h"
#include "support/loaded.h"
#include "support/test.h"
#include "support/wandb.h"

#include <sys/wait.h>
#include <unistd.h>

struct stream {
    struct buffer bytes;
    struct name_table written, read;
};

static void stream_free(struct stream *s)
{
    buffer_free(&s->bytes);
    name_table_free(&s->written);
    name_table_free(&s->read);
}

static void write_message(void *stream, struct model_message *message)
{
    struct stream *const s = stream;
    code_message(&(struct coder){.out = &s->bytes, .table = &s->written}, message);
    model_message_free(message);
}

static void do_nothing(void *stream)
{
    (void)stream;
}

static struct loader *record(const char *const *path, enum watch_mode watch, struct stream *stream)
{
    return loader_create((struct message_sink){write_message, do_nothing, stream},
                         &(struct load_options){.paths = path, .path_count = 1, .watch = watch, .threads = 2});
}

static void wait_until_idle(struct loader *loader)
{
    while (!loader_progress(loader).idle)
        loader_wait(loader, clock_steady() + 0.02);
}

/* Empties the stream. */
static void replay(struct model *m, struct stream *s)
{
    for (struct coder c = {.in = buffer_bytes(&s->bytes), .table = &s->read}; c.in.len;) {
        struct model_message message = {0};
        code_message(&c, &message);
        assert_that(!c.fault, "%s", c.fault);
        model_apply(m, &message);
    }
    model_settle(m);
    buffer_truncate(&s->bytes, 0);
}

static void write_other_logs(void)
{
    struct buffer log = {0};
    wandb_log(&log, "run { id: 'a' name: 'brave-owl' project: 'p' config { items { key: 'optimizer' json: '\"adam\"' }"
                    "items { key: 'amp' json: 'true' } items { key: 'lr' json: '0.25' } } }");
    wandb_log(&log, "metric { glob: 'val*' x_axis: 'tokens' goal: MINIMIZE }");
    wandb_log(&log, "output { text: 'hello\\n' }");
    wandb_log_value(&log, "loss", 0, 2);
    wandb_log(&log, "exit { code: 1 }");
    file_write("logs/wandb/run-a.wandb", buffer_bytes(&log));
    buffer_free(&log);
    file_write("logs/table/metrics.csv", bytes_of("step,loss\n1,2\n2,1\n3,1,1,1\n4,0.5\n5,"));
    file_write("logs/table/hparams.yaml", bytes_of("model: tiny\n"));
    file_write("logs/parts/results.csv", bytes_of("run,step,loss\na,1,2\na,2,1\nb,1,3\nb,2,2\n"));
    file_write("logs/bad/saved_model.pb", bytes_of("not a model"));
}

/* Another process does the loading, so an address in a message would mean nothing here. */
static void assert_same_through_bytes(const char *path)
{
    struct stream stream = {0};
    const pid_t child = fork();
    if (!child) {
        wait_until_idle(record(&path, WATCH_ONCE, &stream));
        file_write("stream", buffer_bytes(&stream.bytes));
        _exit(0);
    }
    int status;
    assert_true(waitpid(child, &status, 0) == child && status == 0);
    name_format("a name that moves all later ones: %s", path);
    file_read("stream", &stream.bytes);
    struct model received = {0};
    replay(&received, &stream);
    struct loaded *const direct = load_once(path);
    assert_true(direct->model.runs.len > 3);
    assert_same_model(&received, &direct->model);
    load_end(direct);
    model_free(&received);
    stream_free(&stream);
}

TEST(messages_from_another_process_build_the_same_model)
{
    write_other_logs();
    assert_same_through_bytes("logs");
    assert_same_through_bytes(project_file("tests/data"));
}

TEST(files_that_are_replaced_or_removed_are_so_through_bytes_too)
{
    static const char *const path = "logs";
    struct stream stream = {0};
    write_other_logs();
    struct loader *const loader = record(&path, WATCH_BY_POLLING, &stream);
    wait_until_idle(loader);
    file_replace("logs/parts/results.csv", bytes_of("run,step,loss\nc,1,2\nc,2,1\nd,1,3\nd,2,2\nd,3,7\n"));
    remove_tree("logs/wandb");
    remove_tree("logs/bad");
    struct loaded received = {.loader = loader};
    for (const double deadline = load_deadline();
         !count_scalars(&received, "parts/d", "loss") || received.model.problems.len ||
         model_run(&received.model, name_of("wandb")) || !load_is_idle(&received);) {
        loader_refresh(loader);
        load_step(&received, deadline, "the changes");
        replay(&received.model, &stream);
    }
    struct loaded *const fresh = load_once(path);
    assert_same_model(&received.model, &fresh->model);
    load_end(fresh);
    loader_destroy(loader);
    model_free(&received.model);
    stream_free(&stream);
}

static void send_facts(struct model *m, struct log_facts facts)
{
    model_apply(m, &(struct model_message){MESSAGE_BATCH, 7, .batch.status.facts = facts});
    model_settle(m);
}

TEST(a_fact_can_be_unset)
{
    struct model m = {0};
    model_apply(&m, &(struct model_message){MESSAGE_FILE_ADDED, 7, .added.origin = {name_of("log"), name_of("run")}});
    send_facts(&m, (struct log_facts){SOURCE_CSV, OUTCOME_FAILED, name_of("title"), .planned_steps = 9});
    assert_int_equal(m.runs.at[0]->facts.outcome, OUTCOME_FAILED);
    send_facts(&m, (struct log_facts){SOURCE_CSV, .is_deleted = true});
    assert_int_equal(m.runs.len, 0);
    send_facts(&m, (struct log_facts){SOURCE_CSV});
    const struct log_facts *const facts = &m.runs.at[0]->facts;
    assert_true(facts->outcome == OUTCOME_UNKNOWN && !facts->title && !facts->planned_steps);
    model_free(&m);
}

static struct buffer bytes_of_block(enum series_kind kind)
{
    struct block_builder builder = {0};
    for (int64_t step = 0; step < 3; step++)
        builder_add(&builder, step * 1000, time_of_step(step), number_u64(4096));
    struct model_message message = {MESSAGE_BATCH};
    VEC_PUSH(&message.batch.blocks, (struct series_block){name_of("tag"), NULL, kind, builder_seal(&builder, NULL)});
    struct stream out = {0};
    write_message(&out, &message);
    name_table_free(&out.written);
    builder_free(&builder);
    return out.bytes;
}

/* NULL if it has none. */
static const char *fault_of(struct bytes in)
{
    struct name_table table = {0};
    struct coder c = {.in = in, .table = &table};
    struct model_message message = {0};
    code_message(&c, &message);
    model_message_free(&message);
    name_table_free(&table);
    return c.fault;
}

TEST(a_message_that_is_cut_short_is_refused)
{
    struct buffer whole = bytes_of_block(KIND_SCALAR);
    for (size_t len = 0; len <= whole.len; len++)
        assert_int_equal(!fault_of(bytes_at(whole.at, len)), len == whole.len);
    buffer_free(&whole);
}

TEST(a_block_cannot_pass_a_number_off_as_the_address_of_a_text)
{
    struct buffer scalars = bytes_of_block(KIND_SCALAR);
    struct buffer forged = bytes_of_block(KIND_HISTOGRAM);
    for (size_t i = 0; i < forged.len; i++)
        if (forged.at[i] != scalars.at[i])
            forged.at[i] = KIND_HPARAMS;
    assert_contains(fault_of(buffer_bytes(&forged)), "holds datums");
    buffer_free(&scalars);
    buffer_free(&forged);
}

TEST(a_host_cannot_send_what_only_this_side_may_say_of_it)
{
    assert_contains(fault_of(bytes_at((uint8_t[]){MESSAGE_LINK, 0}, 2)), "out of range");
    assert_contains(fault_of(bytes_at((uint8_t[]){MESSAGE_FORGET, 0}, 2)), "out of range");
}
