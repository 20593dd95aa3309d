/* All that another host can send: its banner, its packets, and the entries in those. */
#include "data/histogram.h"
#include "data/image.h"
#include "format/tfevents/summary.h"
#include "fuzz/fuzz.h"
#include "io/crc32c.h"
#include "load/remote/entry_bytes.h"
#include "load/remote/launch.h"
#include "load/remote/receiver.h"
#include "load/remote/ssh_stderr.h"

enum { HEADER_BYTES = 3 * sizeof(uint32_t), MOST_ELEMENTS = 4096 };

static void apply(void *model, struct link_news news)
{
    VEC_EACH (i, &news.messages)
        model_apply(model, &news.messages.at[i]);
    VEC_FREE(&news.messages);
    model_settle(model);
}

static void take_entries(void *model, uint64_t number, struct bytes entries)
{
    struct arena arena = {0};
    struct logged_value value;
    struct error err;
    (void)model;
    if (number % 2)
        entry_skip(&entries);
    while (entries.len) {
        if (!entry_read(&entries, &arena, &value, &err))
            continue;
        if (value.form == FORM_TENSOR)
            question_tensor(&value.tensor);
        if (value.tensor.count <= MOST_ELEMENTS) {
            histogram_from_value(&value, &arena, &(struct histogram){0}, &err);
            media_from_value(&value, &arena, &(struct media_items){0}, &err);
        }
    }
    arena_free(&arena);
}

/* Mends the checksums, which no mutation would get right. */
static struct buffer with_checksums(struct bytes input)
{
    struct buffer stream = {0};
    while (input.len >= HEADER_BYTES) {
        const struct bytes content =
            bytes_at(input.data + HEADER_BYTES, MIN(load_u16(input.data), input.len - HEADER_BYTES));
        const uint32_t len = (uint32_t)content.len;
        buffer_add(&stream,
                   bytes_at((uint32_t[]){len, crc32c_masked(bytes_at(&len, sizeof len)), crc32c_masked(content)},
                            HEADER_BYTES));
        buffer_add(&stream, content);
        input = bytes_from(input, HEADER_BYTES + len);
    }
    return stream;
}

static void run(struct bytes input)
{
    struct model model = {0};
    struct receiver r = {name_of("a"), {.names_runs = input.len % 2}, apply, take_entries, &model};
    struct buffer mended = with_checksums(input);
    const struct bytes connections[] = {buffer_bytes(&mended), input, buffer_bytes(&mended)};
    INSIST(last_telling_line(input).len <= input.len);
    launch_listen(&(struct bytes){input.data, input.len}, &(struct far_system){0});
    for (size_t i = 0; i < COUNT_OF(connections); i++) {
        struct bytes in = connections[i];
        struct error err = {""};
        receiver_begin(&r);
        INSIST(receiver_take(&r, &in, &err) || err.text[0]);
        receiver_lose(&r, name_of("lost"), 0);
    }
    model_apply(&model, &(struct model_message){MESSAGE_FORGET, .host = r.host});
    model_settle(&model);
    INSIST(!model.runs.len && !model.assets.len && model.problems.len == 1);
    model_free(&model);
    buffer_free(&mended);
}

static void sow_event(seed_list *out, struct bytes record, const struct event *e)
{
    struct arena arena = {0};
    struct logged_values values = {0};
    struct buffer entries = {0};
    struct error err = {"gone"};
    (void)record;
    entry_write_failure(&entries, &err);
    if (e->kind == EVENT_SUMMARY && summary_decode(e->body, &arena, &values, &err) && values.len)
        entry_write(&entries, values.at);
    const entry_refs refs = {&(struct entry_ref){name_of("a/log")}, 1};
    struct packet packets[] = {
        {PACKET_PONG, .pong = {1, 2, name_of("tftop")}},
        {PACKET_MESSAGE, .message = {MESSAGE_FILE_ADDED, 1,
                                     .added.origin = {name_of("a/log"), name_of("a"), .traits.source = SOURCE_EVENTS}}},
        {PACKET_MESSAGE, .message = {MESSAGE_PROBLEM, .problem = {name_of("b"), name_of("gone")}}},
        {PACKET_PROGRESS, .progress = {true, false, true}},
        {PACKET_ENTRIES, .entries = buffer_bytes(&entries)},
        e->step % 2 ? (struct packet){PACKET_FETCH, .refs = refs} : (struct packet){PACKET_REQUEST}};
    struct buffer stream = {0};
    struct name_table table = {0};
    for (size_t i = 0; i < COUNT_OF(packets); i++)
        packet_write(&stream, &table, &packets[i]);
    seed_add(out, buffer_bytes(&stream));
    name_table_free(&table);
    buffer_free(&stream);
    buffer_free(&entries);
    arena_free(&arena);
}

static void sow(seed_list *out, const char *path, struct bytes content)
{
    (void)path;
    seed_add(out, bytes_of("Welcome\n" GREETING "\n"));
    seed_add(out, bytes_of("tftop-finds-none|Linux x86_64|tftop 0.0.1|/home/me/.cache/tftop\n"));
    sow_events(out, content, sow_event);
}

const struct target link_target = {"link", run, sow};
