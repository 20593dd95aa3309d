/* What arrives from another host, and what is made of its silence. */
#include "base/clock.h"
#include "load/remote/entry_bytes.h"
#include "load/remote/receiver.h"
#include "support/files.h"
#include "support/loaded.h"
#include "support/test.h"

#include <sys/stat.h>

struct line {
    struct model model;
    struct receiver receiver;
    struct name_table sent;
};

static void apply(void *model, struct link_news news)
{
    VEC_EACH (i, &news.messages)
        model_apply(model, &news.messages.at[i]);
    VEC_FREE(&news.messages);
    model_settle(model);
}

static void connect_line(struct line *l)
{
    if (!l->receiver.host)
        l->receiver = (struct receiver){name_of("a"), {.names_runs = true}, apply, NULL, &l->model};
    name_table_free(&l->sent);
    receiver_begin(&l->receiver);
}

static void end_line(struct line *l)
{
    receiver_free(&l->receiver);
    name_table_free(&l->sent);
    model_free(&l->model);
}

/* A byte at a time, since a pipe may cut it anywhere. */
static void send_packet(struct line *l, struct packet packet)
{
    struct buffer bytes = {0};
    struct error err;
    packet_write(&bytes, &l->sent, &packet);
    for (size_t len = 0; len <= bytes.len; len++) {
        struct bytes in = bytes_at(bytes.at, len);
        assert_that(receiver_take(&l->receiver, &in, &err), "%s", err.text);
        assert_int_equal(in.len, len < bytes.len ? len : 0);
    }
    buffer_free(&bytes);
}

static void send_run(struct line *l, uint64_t file, const char *run, bool is_last)
{
    const struct log_origin origin = {name_format("%s/log", run), name_of(run), .traits.source = SOURCE_EVENTS};
    const struct file_batch batch = {.status.facts.source = SOURCE_EVENTS, .is_read = true};
    send_packet(l, (struct packet){PACKET_MESSAGE, .message = {MESSAGE_FILE_ADDED, file, .added.origin = origin}});
    send_packet(l, (struct packet){PACKET_MESSAGE, .message = {MESSAGE_BATCH, file, .batch = batch}});
    send_packet(l, (struct packet){PACKET_PROGRESS, .progress = {.idle = is_last, .knows_writers = is_last}});
}

static const char *runs_of(const struct line *l)
{
    struct buffer names = {0};
    VEC_EACH (i, &l->model.runs)
        buffer_printf(&names, "%s ", l->model.runs.at[i]->name->text);
    return name_of_buffer(&names)->text;
}

TEST(a_new_connection_replaces_the_runs_only_once_it_has_sent_them_all)
{
    struct line l = {0};
    connect_line(&l);
    send_run(&l, 1, "one", false);
    assert_string_equal(runs_of(&l), "a:one ");
    send_run(&l, 2, "two", true);
    receiver_lose(&l.receiver, name_of("cut"), 0);
    const struct host *const host = model_host(&l.model, name_of("a"));
    assert_true(host->link.is_lost && l.model.problems.len == 1);

    connect_line(&l);
    send_run(&l, 1, "three", false);
    assert_true(host->link.is_lost && !l.model.problems.len);
    assert_string_equal(runs_of(&l), "a:one a:two ");
    send_run(&l, 2, "one", true);
    assert_false(host->link.is_lost);
    assert_string_equal(runs_of(&l), "a:one a:three ");
    assert_string_equal(l.model.runs.at[0]->files.at[0]->path->text, "a:one/log");
    end_line(&l);
}

static double lead_after(struct line *l, double asked_ago, double far_lead)
{
    const double now = clock_wall();
    send_packet(l, (struct packet){PACKET_PONG, .pong = {now - asked_ago, now + far_lead, name_of("tftop")}});
    return model_host(&l->model, name_of("a"))->link.clock_lead;
}

TEST(a_slow_answer_is_not_taken_for_a_clock_that_is_behind)
{
    struct line l = {0};
    connect_line(&l);
    assert_true(lead_after(&l, 1000, -500) == 0);
    assert_in_range(lead_after(&l, 1, 3600), 3500, 3601);
    assert_in_range(lead_after(&l, 1000, 3000), 3500, 3601);
    assert_in_range(-lead_after(&l, 1, -3600), 3598, 3700);
    end_line(&l);
}

TEST(any_changed_byte_of_a_packet_is_noticed)
{
    struct buffer bytes = {0};
    struct name_table table = {0};
    packet_write(&bytes, &table, &(struct packet){PACKET_PREFER, .run = name_of("run")});
    VEC_EACH (i, &bytes) {
        struct packet packet;
        struct error err;
        bytes.at[i] ^= 1;
        assert_int_equal(packet_read(&(struct bytes){(uint8_t *)bytes.at, bytes.len}, &table, &packet, &err),
                         PACKET_IS_BAD);
        assert_contains(err.text, "checksum");
        bytes.at[i] ^= 1;
    }
    name_table_free(&table);
    buffer_free(&bytes);
}

TEST(a_tensor_cannot_claim_more_elements_than_its_shape_or_its_bytes)
{
    static const float elements[] = {1, 2, 3};
    struct arena arena = {0};
    for (int64_t size = 2; size <= 4; size++) {
        const struct tensor tensor = {DTYPE_FLOAT32, {&size, 1, true}, (uint64_t)size, 3, (const uint8_t *)elements};
        struct buffer bytes = {0};
        struct logged_value read;
        struct error err;
        entry_write(&bytes, &(struct logged_value){.form = FORM_TENSOR, .tensor = tensor});
        assert_false(entry_read(&(struct bytes){(uint8_t *)bytes.at, bytes.len - 1}, &arena, &read, &err));
        assert_int_equal(entry_read(&(struct bytes){(uint8_t *)bytes.at, bytes.len}, &arena, &read, &err), size >= 3);
        assert_true(size < 3 || number_real(tensor_number(&read.tensor, (uint64_t)size - 1)) == 3);
        buffer_free(&bytes);
    }
    arena_free(&arena);
}

TEST(a_host_that_falls_silent_is_lost)
{
    static const char *const scripts[] = {"exec sleep 600", "echo " GREETING "; exec sleep 600"};
    const struct name *const host = name_of("a");
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        file_write("ssh", name_bytes(name_format("#!/bin/sh\n%s\n", scripts[i])));
        chmod("ssh", S_IRWXU);
        setenv("TFTOP_SSH", "./ssh", 1);
        struct loaded *const l = load_with("a:logs", (struct load_options){.hosts = &host, .host_patience = 0.2});
        assert_true(model_host(&l->model, host)->link.is_lost);
        assert_contains(l->model.problems.at[0].cause->text, "no answer for 0.2 seconds");
        load_end(l);
    }
}
