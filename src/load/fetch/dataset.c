#include "load/fetch/dataset.h"
#include "base/limits.h"

enum { MOST_SEEK_POINTS = 1 << 16, SEEK_POINT_GAP = 16 << 10, MOST_BOOKMARKS = 256, BOOKMARK_GAP = 1 << 20 };

/* A record's number and offset, or a bookmark and its offset. */
struct seek_point {
    uint64_t offset, number;
    struct bookmark *bookmark;
};

/* Seek points about `gap` bytes apart. */
struct seek_index {
    VEC(struct seek_point) points;
    uint64_t gap;
};

struct dataset {
    const char *path;
    struct dataset_facts facts;
    struct feature_stats stats;
    feature_set features;
    example_rules rules;
    example_faults faults;
    record_numbers faulty;
    struct seek_index records, bookmarks;

    struct source scanned;
    struct record_reader scanner;
    struct extent last_place; /* with its checksum, tells a file that grew from one that was written again */
    uint32_t last_crc;

    struct source visited;
    struct record_reader visitor;
    uint64_t visitor_number;  /* of the record that it reads next */
    struct seek_point recent; /* a bookmark just before the last jump, since the next is likely to land close by */
};

static bool seek_index_is_due(const struct seek_index *t, uint64_t offset)
{
    return !t->points.len || offset >= VEC_LAST(&t->points).offset + t->gap;
}

static void seek_index_add(struct seek_index *t, struct seek_point point, size_t most)
{
    if (t->points.len == most) {
        for (size_t i = 0; i < most / 2; i++) {
            bookmark_free(t->points.at[2 * i + 1].bookmark);
            t->points.at[i] = t->points.at[2 * i];
        }
        t->points.len = most / 2;
        t->gap *= 2;
    }
    VEC_PUSH(&t->points, point);
}

/* The last seek point that is past neither; a zeroed one, which is the file's start, if there is none. */
static struct seek_point seek_index_find(const struct seek_index *t, uint64_t offset, uint64_t number)
{
    size_t low = 0;
    for (size_t high = t->points.len; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (t->points.at[middle].offset <= offset && t->points.at[middle].number <= number)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? t->points.at[low - 1] : (struct seek_point){0};
}

static void seek_index_reset(struct seek_index *t, uint64_t gap)
{
    VEC_EACH (i, &t->points)
        bookmark_free(t->points.at[i].bookmark);
    VEC_FREE(&t->points);
    t->gap = gap;
}

static void forget(struct dataset *d)
{
    seek_index_reset(&d->records, SEEK_POINT_GAP);
    seek_index_reset(&d->bookmarks, BOOKMARK_GAP);
    bookmark_free(d->recent.bookmark);
    d->recent = (struct seek_point){0};
    feature_stats_free(&d->stats);
    VEC_FREE(&d->faulty);
    d->facts = (struct dataset_facts){.generation = d->facts.generation + 1};
    d->scanner = (struct record_reader){.source = &d->scanned};
}

struct dataset *dataset_create(const char *path, const example_rules *rules)
{
    struct dataset *const d = xcalloc(1, sizeof *d);
    d->path = path;
    VEC_EACH (i, rules)
        VEC_PUSH(&d->rules, rules->at[i]);
    source_open_memory(&d->scanned, bytes_of(""));
    source_open_memory(&d->visited, bytes_of(""));
    forget(d);
    return d;
}

void dataset_free(struct dataset *d)
{
    if (!d)
        return;
    forget(d);
    source_close(&d->scanned);
    source_close(&d->visited);
    VEC_FREE(&d->features);
    VEC_FREE(&d->rules);
    VEC_FREE(&d->faults);
    free(d);
}

/* Has a compressed source go on from the best bookmark, unless it is nearer to the offset already. */
static void approach(struct dataset *d, struct source *s, uint64_t offset)
{
    if (!s->inflater)
        return;
    struct seek_point from = seek_index_find(&d->bookmarks, offset, 0);
    if (d->recent.bookmark && d->recent.offset <= offset && d->recent.offset > from.offset)
        from = d->recent;
    if (from.bookmark && (offset < s->window_offset || from.offset > source_inflated(s)))
        source_resume(s, from.bookmark);
    if (offset > source_inflated(s) + BOOKMARK_GAP && source_read(s, offset - BOOKMARK_GAP / 2, 1).len) {
        bookmark_free(d->recent.bookmark);
        d->recent = (struct seek_point){.offset = source_inflated(s), .bookmark = source_bookmark(s)};
    }
}

static void reopen(struct source *s, const char *path)
{
    source_close(s);
    if (source_open(s, path))
        record_detect(s);
}

static uint32_t stored_crc(struct bytes payload)
{
    return load_u32(payload.data + payload.len);
}

static bool has_only_grown(struct dataset *d, const struct file_stamp *before)
{
    const struct file_stamp *const now = &d->scanned.stamp;
    struct bytes payload;
    struct error ignored;
    /* Damage is looked at again, since NFS shows zeros where data has yet to arrive. */
    if (!d->facts.records || d->facts.damaged_places || now->inode != before->inode || now->device != before->device ||
        d->facts.compressed != (d->scanned.inflater != NULL) ||
        (now->size <= before->size && !file_stamp_equal(now, before)))
        return false;
    approach(d, &d->scanned, d->last_place.offset);
    return record_read_at(&d->scanned, d->last_place.offset, &payload, &ignored) && stored_crc(payload) == d->last_crc;
}

void dataset_refresh(struct dataset *d)
{
    const struct file_stamp before = d->scanned.stamp;
    reopen(&d->scanned, d->path);
    if (!has_only_grown(d, &before)) {
        forget(d);
        reopen(&d->scanned, d->path); /* a bookmark from the old file may have corrupted its state */
    }
    reopen(&d->visited, d->path);
    d->visitor_number = UINT64_MAX;
    d->facts.compressed = d->scanned.inflater != NULL;
    d->facts.file_bytes = d->scanned.stamp.size;
    d->facts.error = d->scanned.error;
    d->facts.finished = d->facts.error.text[0];
    d->facts.tail.cause = NULL;
}

static void take_record(struct dataset *d, const struct record *record)
{
    if (seek_index_is_due(&d->records, record->place.offset))
        seek_index_add(&d->records, (struct seek_point){record->place.offset, d->facts.records, NULL},
                       MOST_SEEK_POINTS);
    if (d->facts.compressed && seek_index_is_due(&d->bookmarks, source_inflated(&d->scanned)))
        seek_index_add(&d->bookmarks,
                       (struct seek_point){source_inflated(&d->scanned), 0, source_bookmark(&d->scanned)},
                       MOST_BOOKMARKS);
    feature_set *const features = example_parse(record->payload, &d->features) ? &d->features : NULL;
    if (features)
        feature_stats_add(&d->stats, features);
    if (d->rules.len)
        example_check_parsed(&d->rules, features, &d->faults);
    if (d->rules.len && d->faults.len && d->facts.faulty++ < LIMIT_MARKED_RECORDS)
        VEC_PUSH(&d->faulty, d->facts.records);
    d->last_place = record->place;
    d->last_crc = stored_crc(record->payload);
    d->facts.records++;
}

static void take_end(struct dataset *d, const struct record *end)
{
    struct dataset_facts *const facts = &d->facts;
    const uint64_t offset = d->scanner.offset;
    facts->finished = true;
    facts->error = d->scanned.error;
    if (!facts->error.text[0] && offset < d->scanned.size)
        facts->tail =
            (struct dataset_damage){{offset, d->scanned.size - offset}, end->cause ? end->cause : RECORD_UNFINISHED};
}

void dataset_index(struct dataset *d, uint64_t bytes)
{
    struct dataset_facts *const facts = &d->facts;
    const uint64_t start = d->scanner.offset;
    for (enum record_result result = RECORD_DAMAGED;
         !facts->finished && (result == RECORD_DAMAGED || d->scanner.offset - start < bytes);) {
        struct record record;
        result = record_next(&d->scanner, &record);
        if (result == RECORD_OK)
            take_record(d, &record);
        else if (result == RECORD_END)
            take_end(d, &record);
        else if (facts->damaged_places++ < DAMAGE_LISTED)
            facts->damage[facts->damaged_places - 1] = (struct dataset_damage){record.place, record.cause};
    }
    facts->examples = d->stats.examples;
    facts->features_left_out = d->stats.incomplete;
    const uint64_t covered = facts->compressed ? source_consumed(&d->scanned) : d->scanner.offset;
    facts->progress = (double)covered / (double)MAX(facts->file_bytes, 1);
}

const struct dataset_facts *dataset_facts(const struct dataset *d)
{
    return &d->facts;
}

const struct feature_stats *dataset_feature_stats(const struct dataset *d)
{
    return &d->stats;
}

const record_numbers *dataset_faulty(const struct dataset *d)
{
    return &d->faulty;
}

const example_faults *dataset_check(struct dataset *d, struct bytes record)
{
    if (d->rules.len)
        example_check(&d->rules, record, &d->features, &d->faults);
    return &d->faults;
}

bool dataset_read(struct dataset *d, uint64_t number, struct record *out, struct error *err)
{
    const struct seek_point from = seek_index_find(&d->records, UINT64_MAX, number);
    if (d->visited.error.text[0]) { /* as after reading ahead into damage, which must not hide what lies before it */
        reopen(&d->visited, d->path);
        d->visitor_number = UINT64_MAX;
    }
    if (d->visitor_number > number || d->visitor_number < from.number) {
        approach(d, &d->visited, from.offset);
        d->visitor = (struct record_reader){.source = &d->visited, .offset = from.offset};
        d->visitor_number = from.number;
    }
    while (d->visitor_number <= number) {
        const enum record_result result = record_next(&d->visitor, out);
        if (result == RECORD_END)
            return FAIL(err, "%s", d->visited.error.text[0] ? d->visited.error.text : "the file has changed");
        d->visitor_number += result == RECORD_OK;
    }
    return true;
}
