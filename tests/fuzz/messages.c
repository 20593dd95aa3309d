/* What --decode and the Records view read: records, bare or pasted bytes, and the Examples and events in them. */
#include "format/example/bare_log.h"
#include "format/example/feature_stats.h"
#include "format/example/message_reader.h"
#include "fuzz/fuzz.h"
#include "load/fetch/example_check.h"
#include "load/fetch/preview.h"
#include "report/decode/decode_rows.h"

static void preview(const feature_set *features)
{
    struct feature_stats stats = {0};
    struct buffer text = {0};
    tally_list tallies = {0};
    feature_stats_add(&stats, features);
    feature_stats_list(&stats, &tallies);
    INSIST(tallies.len <= features->len);
    VEC_EACH (i, features)
        preview_feature(&text, features->at[i], (struct preview){.room = 80, .exact = i % 2});
    VEC_FREE(&tallies);
    buffer_free(&text);
    feature_stats_free(&stats);
}

static void decode(struct bytes bytes, enum row_format format)
{
    struct serialized message = {0};
    struct decode_rows d = {.timed = true};
    struct error err = {0};
    const enum serialized_kind kind = serialized_parse(&message, bytes);
    rows_start(&d.rows, format, kind == SERIALIZED_EXAMPLE ? example_fields(format) : event_fields(format, d.timed));
    if (kind == SERIALIZED_EXAMPLE) {
        preview(&message.features);
        example_write(&d, &message.features);
    } else if (kind != SERIALIZED_UNKNOWN) {
        INSIST(event_write(&d, &message, kind == SERIALIZED_SUMMARY, &err) || err.text[0]);
    }
    INSIST(d.rows.column == 0);
    rows_finish(&d.rows);
    serialized_free(&message);
    buffer_free(&d.text);
    map_free(&d.plugins);
    arena_free(&d.arena);
}

static void check_by_rules(struct bytes record)
{
    struct example_rule each[] = {{name_of("pixels"), FEATURE_FLOAT, false, true, MULTIPLE_OF_LENGTH, 4},
                                  {name_of("label"), FEATURE_INT, false, false, EXACT_LENGTH, 1},
                                  {name_of("frames"), FEATURE_FLOAT, true, true, EXACT_LENGTH, 2}};
    feature_set features = {0};
    example_faults faults = {0};
    example_check(&(example_rules){0}, record, &features, &faults);
    example_check(&(example_rules){each, COUNT_OF(each)}, record, &features, &faults);
    INSIST(faults.len <= COUNT_OF(each));
    VEC_FREE(&features);
    VEC_FREE(&faults);
}

static void read_as_log(struct bytes input)
{
    struct source source;
    struct batch batch = {0};
    source_open_memory(&source, input);
    if (bare_log_format.prepare(&source))
        bare_log_format.read(&(struct log_range){name_of("bare"), .to = UINT64_MAX}, &source, &batch);
    batch_free(&batch);
    source_close(&source);
}

static void run(struct bytes input)
{
    struct source source;
    struct message_reader reader;
    struct record record;
    struct error err = {0};
    read_as_log(input);
    check_by_rules(input);
    source_open_memory(&source, input);
    if (message_reader_open(&reader, &source, &err)) {
        for (enum record_result result; (result = message_reader_next(&reader, &record)) != RECORD_END;)
            for (enum row_format format = FORMAT_TABLE; result == RECORD_OK && format <= FORMAT_JSONL; format++)
                decode(record.payload, format);
        message_reader_close(&reader);
    } else {
        INSIST(err.text[0]);
    }
    source_close(&source);
}

static void sow_message(seed_list *out, struct bytes message)
{
    struct buffer pasted = {0};
    buffer_puts(&pasted, "<tf.Tensor: numpy=b'");
    for (size_t i = 0; i < message.len; i++)
        buffer_printf(&pasted, "\\x%02x", message.data[i]);
    buffer_puts(&pasted, "'>\n");
    seed_add(out, message);
    seed_add(out, buffer_bytes(&pasted));
    buffer_free(&pasted);
}

static void sow(seed_list *out, const char *path, struct bytes content)
{
    enum { MOST_MESSAGES = 8 };
    struct source source;
    struct message_reader reader;
    struct record record;
    struct error err;
    if (strstr(path, "/data/records/"))
        seed_add(out, content);
    source_open_memory(&source, content);
    if (message_reader_open(&reader, &source, &err)) {
        for (int i = 0; i < MOST_MESSAGES && message_reader_next(&reader, &record) == RECORD_OK; i++)
            sow_message(out, record.payload);
        message_reader_close(&reader);
    }
    source_close(&source);
}

const struct target messages_target = {"messages", run, sow};
