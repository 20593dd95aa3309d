/* TensorBoard's event files, as a format of logs. */
#include "format/log_format.h"

#include "base/path.h"
#include "format/formats.h"
#include "format/tfevents/collector.h"
#include "format/tfevents/event_name.h"
#include "format/tfevents/summary.h"
#include "format/tfevents/text_hparams.h"
#include "format/tfrecord/record.h"

/* Below this, reading a payload costs less than stepping around it. */
enum { INDEX_UNREAD_ABOVE = 16 << 10 };
enum { DAMAGE_SAMPLE_BYTES = 512 << 10 };

struct reading {
    struct record_reader reader;
    struct collector collector;
    struct buffer outline;
    struct batch *batch;
};

static struct fingerprint fingerprint_footer(uint64_t record_end, uint32_t footer)
{
    return (struct fingerprint){{record_end - RECORD_FOOTER, RECORD_FOOTER},
                                crc32c_extend(0, bytes_at(&footer, sizeof footer))};
}

static bool index_unread(struct reading *r, const struct record *record)
{
    const struct extent payload = {record->place.offset + RECORD_HEADER, record->place.len - RECORD_OVERHEAD};
    buffer_truncate(&r->outline, 0);
    if (!event_read_outline(r->reader.source, payload, &r->outline) ||
        collector_needs_whole(&r->collector, buffer_bytes(&r->outline)) || !record_skip(&r->reader, record))
        return false;
    collector_add(&r->collector, buffer_bytes(&r->outline), record->place.offset);
    r->batch->records++;
    return true;
}

static void note_tail(struct reading *r, const struct record *tail)
{
    struct source *const source = r->reader.source;
    batch_end_at_tail(r->batch, source, tail->place, tail->cause);
    if (source_failed_to_inflate(source)) {
        /* Unlike an I/O error, this would recur on a retry, so report it as damage. */
        r->batch->damaged_tail.cause = name_of(source->error.text);
        source->error.text[0] = '\0';
    }
}

static void add_record(struct reading *r, struct extent place, struct bytes payload)
{
    const char *const fault = collector_add(&r->collector, payload, place.offset);
    if (fault)
        damage_note(&r->batch->damage, place, fault);
    else
        r->batch->records++;
}

/* `records` are whole and checked, and end where the reader is. */
static void add_checked(struct reading *r, struct bytes records)
{
    const uint64_t end = r->reader.offset;
    const size_t first_len = record_payload(records).len + RECORD_OVERHEAD;
    if (!r->batch->first.place.len)
        r->batch->first =
            fingerprint_footer(end - records.len + first_len, load_u32(records.data + first_len - RECORD_FOOTER));
    r->batch->last = fingerprint_footer(end, load_u32(records.data + records.len - RECORD_FOOTER));
    while (r->batch->records += collector_add_expected(&r->collector, &records), records.len) {
        const struct bytes payload = record_payload(records);
        add_record(r, (struct extent){end - records.len, payload.len + RECORD_OVERHEAD}, payload);
        records = bytes_from(records, payload.len + RECORD_OVERHEAD);
    }
}

static void read_records(struct reading *r, const struct log_range *range)
{
    struct batch *const batch = r->batch;
    while (r->reader.offset < range->to && !log_range_is_cancelled(range)) {
        const struct bytes many = record_take_many(&r->reader, range->to);
        if (many.len) {
            add_checked(r, many);
            continue;
        }
        struct record record;
        enum record_result result = record_next(&r->reader, &record);
        if (result == RECORD_UNREAD) {
            if (index_unread(r, &record))
                continue;
            result = record_load(&r->reader, &record);
        }
        if (result == RECORD_END) {
            note_tail(r, &record);
            break;
        }
        if (result == RECORD_DAMAGED) {
            batch_add_damage(batch, r->reader.source, record.place, record.cause, record.judged_len,
                             DAMAGE_SAMPLE_BYTES);
            continue;
        }
        add_checked(r, bytes_at(record.payload.data - RECORD_HEADER, record.place.len));
    }
}

static void read_range(const struct log_range *range, struct source *source, struct batch *out)
{
    struct reading r = {.reader = {.source = source, .offset = range->from}, .batch = out};

    if (range->search && !record_seek(&r.reader, range->to))
        return;
    r.reader.unread_above = range->verify || source->inflater ? 0 : INDEX_UNREAD_ABOVE;
    out->start = r.reader.offset;
    collector_start(&r.collector, range->state);
    read_records(&r, range);
    collector_finish(&r.collector, out);
    if (range->from == 0)
        out->facts.claim = event_name_claim(path_leaf(name_bytes(range->path)));
    out->end = r.reader.offset;
    out->doubt_until = r.reader.doubt_until;
    buffer_free(&r.outline);
}

static bool read_entry(const struct entry_ref *ref, struct source *source, struct arena *arena,
                       struct logged_value *out, struct error *err)
{
    struct bytes payload;
    struct event e;
    struct logged_values values = {0};
    if (!record_read_at(source, ref->place.offset, &payload, err))
        return false;
    const bool is_same = event_parse(payload, &e) && e.step == ref->step;
    if (is_same && (e.kind == EVENT_GRAPH || e.kind == EVENT_META_GRAPH)) {
        *out = (struct logged_value){.encoded = e.body};
        return true;
    }
    if (is_same && e.kind == EVENT_SUMMARY &&
        !summary_decode(summary_pick(e.body, ref->place.position), arena, &values, err))
        return false;
    if (!values.len)
        return FAIL(err, "the file has changed since it was read");
    *out = values.at[0];
    text_hparams_mask(out, arena);
    return true;
}

const struct log_format tfevents_format = {
    .growth = LOG_APPENDED,
    .traits.source = SOURCE_EVENTS,
    .prepare = record_detect,
    .read = read_range,
    .read_entry = read_entry,
    .can_split = log_always_splits,
    .merge_state = collector_merge_state,
};
