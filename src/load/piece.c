#include "load/piece.h"

#include "format/record.h"
#include "format/sniff.h"
#include "load/collector.h"

/* Below this, reading a payload costs less than stepping around it. */
enum { INDEX_UNREAD_ABOVE = 16 << 10 };
/* Damage is read again whenever the file changes, so only this much at each end of it is sampled. */
enum { DAMAGE_SAMPLE_BYTES = 512 << 10, MOST_DAMAGE_SAMPLES = 64 };

struct reading {
    struct record_reader reader;
    struct collector collector;
    struct buffer outline;
    struct batch *batch;
};

static void take_sample(struct reading *r, uint64_t offset, uint64_t len)
{
    struct sample sample = {.place = {offset, len}};
    if (!r->reader.source->inflater && r->batch->damage_samples.len < MOST_DAMAGE_SAMPLES &&
        source_checksum(r->reader.source, sample.place, &sample.crc))
        VEC_PUSH(&r->batch->damage_samples, sample);
}

static void sample_damage(struct reading *r, const struct record *damage)
{
    const uint64_t head = MIN(damage->judged_len, DAMAGE_SAMPLE_BYTES);
    const uint64_t tail = MIN(damage->judged_len - head, DAMAGE_SAMPLE_BYTES);
    take_sample(r, damage->place.offset, head);
    if (tail)
        take_sample(r, damage->place.offset + damage->judged_len - tail, tail);
}

static struct sample sample_footer(uint64_t record_end, uint32_t footer)
{
    return (struct sample){{record_end - RECORD_FOOTER, RECORD_FOOTER},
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
    const char *const impostor = tail->cause && tail->place.offset == 0 ? sniff_impostor(source) : NULL;
    r->batch->at_tail = true;
    r->batch->damaged_tail = (struct damage){tail->place, impostor ? impostor : tail->cause};
    if (source_failed_to_inflate(source)) {
        /* Unlike a failed read, this would only happen again. */
        r->batch->damaged_tail.cause = name_of(source->error.text)->text;
        source->error.text[0] = '\0';
    }
}

static void read_records(struct reading *r, uint64_t to, const atomic_bool *cancelled)
{
    struct batch *const batch = r->batch;
    uint64_t checked_end = 0;
    uint32_t footer = 0;
    while (r->reader.offset < to && !atomic_load_explicit(cancelled, memory_order_relaxed)) {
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
            damage_note(&batch->damage, (struct damage){record.place, record.cause});
            sample_damage(r, &record);
            continue;
        }
        footer = load_u32(record.payload.data + record.payload.len);
        if (!checked_end)
            batch->first = sample_footer(r->reader.offset, footer);
        checked_end = r->reader.offset;
        const char *const fault = collector_add(&r->collector, record.payload, record.place.offset);
        if (fault)
            damage_note(&batch->damage, (struct damage){record.place, fault});
        else
            batch->records++;
    }
    if (checked_end)
        batch->last = sample_footer(checked_end, footer);
}

void piece_read(const struct piece *piece, struct source *source, const atomic_bool *cancelled, struct batch *out)
{
    struct reading r = {.reader = {.source = source, .offset = piece->from}, .batch = out};
    *out = (struct batch){.start = UINT64_MAX};
    if (piece->search && !record_seek(&r.reader, piece->to))
        return;
    r.reader.unread_above = piece->verify || source->inflater ? 0 : INDEX_UNREAD_ABOVE;
    out->start = r.reader.offset;
    collector_start(&r.collector, piece->file, &piece->known);
    read_records(&r, piece->to, cancelled);
    collector_finish(&r.collector, out);
    out->end = r.reader.offset;
    out->doubt_until = r.reader.doubt_until;
    buffer_free(&r.outline);
}
