/* An event file, from its bytes to the model. */
#include "format/formats.h"
#include "format/log_format.h"
#include "format/tfrecord/record.h"
#include "fuzz/fuzz.h"

/* A mutation seldom gets past a checksum, so the input is also read with those put right. */
static void reseal(struct buffer *file)
{
    for (size_t at = 0; at + RECORD_OVERHEAD <= file->len;) {
        char *const record = file->at + at;
        const uint64_t len = load_u64(record);
        const uint32_t head = crc32c_masked(bytes_at(record, sizeof len));
        if (len > UINT32_MAX || len == 0) {
            at++;
            continue;
        }
        memcpy(record + sizeof len, &head, sizeof head);
        if (len > file->len - at - RECORD_OVERHEAD) {
            at += RECORD_HEADER;
            continue;
        }
        const uint32_t foot = crc32c_masked(bytes_at(record + RECORD_HEADER, len));
        memcpy(record + RECORD_HEADER + len, &foot, sizeof foot);
        at += len + RECORD_OVERHEAD;
    }
}

/* Records and damage follow one another with no byte unaccounted for. */
static uint64_t count_records(struct source *source)
{
    struct record_reader reader = {.source = source};
    struct record record;
    uint64_t count = 0;
    uint64_t end = 0;
    for (enum record_result result; (result = record_next(&reader, &record)) != RECORD_END; end = reader.offset) {
        INSIST(record.place.offset == end && record.place.len && end + record.place.len == reader.offset);
        INSIST(result == RECORD_OK || record.cause);
        count += result == RECORD_OK;
    }
    INSIST(reader.offset == end && end <= source->size);
    return count;
}

static uint64_t load_piece(struct model *m, struct source *source, struct log_range range)
{
    struct batch batch = {0};
    tfevents_format.read(&range, source, &batch);
    const uint64_t records = batch.records;
    load_batch(m, &batch);
    batch_free(&batch);
    return records;
}

static void load(struct bytes content)
{
    struct source source;
    struct model model = {0};
    source_open_memory(&source, content);
    format_detect(&source);
    const uint64_t records =
        load_piece(&model, &source, (struct log_range){name_of("events"), .to = UINT64_MAX, .verify = true});
    INSIST(source.inflater || records <= count_records(&source));
    if (!source.inflater)
        load_piece(&model, &source,
                   (struct log_range){name_of("events"), .from = content.len / 4, .to = content.len, .search = true});
    model_free(&model);
    source_close(&source);
}

static void run(struct bytes input)
{
    struct buffer sealed = {0};
    buffer_add(&sealed, input);
    reseal(&sealed);
    load(input);
    load(buffer_bytes(&sealed));
    buffer_free(&sealed);
}

static void sow_event(seed_list *out, struct bytes record, const struct event *e)
{
    (void)e;
    struct buffer file = {0};
    for (int copy = 0; copy < 3; copy++)
        record_write(&file, record);
    seed_add(out, buffer_bytes(&file));
    buffer_free(&file);
}

static void sow(seed_list *out, const char *path, struct bytes content)
{
    enum { START_BYTES = 2000 };
    if (strstr(path, "tfevents"))
        seed_add(out, bytes_at(content.data, MIN(content.len, START_BYTES)));
    sow_events(out, content, sow_event);
}

const struct target records_target = {"records", run, sow};
