/* --export: a row for each point, and with --follow for each new one. */
#include "base/human.h"
#include "report/report.h"

#include <math.h>

/* How much of a series has been printed from one file. */
struct printed {
    const struct name *tag;
    uint64_t count;
    struct point last;
    struct printed *next; /* for the same tag, from another file */
    const struct name *path;
};

struct exporter {
    struct report *report;
    struct rows rows;
    struct map printed; /* by tag and run */
    uint64_t left_out;
};

/* Walks a series backwards once, noting for each block the lowest step that comes after it. */
static int64_t *later_steps(const struct chain *all)
{
    int64_t *const lowest = xcalloc(all->len, sizeof *lowest);
    for (size_t i = all->len - 1; i-- > 0;) {
        const int64_t next = all->at[i + 1].block->lowest_step;
        lowest[i] = i + 2 < all->len ? MIN(lowest[i + 1], next) : next;
    }
    return lowest;
}

/* `later` is the lowest step after this block, or NULL if there is none. */
static void write_block(struct exporter *e, const struct series *s, const struct block *b, size_t from,
                        const int64_t *later)
{
    struct block_points points;
    bool superseded[BLOCK_POINTS];
    block_unpack(b, &points);
    for (size_t i = b->count; i-- > from;) {
        superseded[i] = later && points.steps[i] >= *later;
        later = superseded[i] ? later : &points.steps[i];
    }
    for (size_t i = from; i < b->count; i++) {
        if (superseded[i] && !e->report->request->all) {
            e->left_out++;
            continue;
        }
        row_name(&e->rows, s->run->name);
        row_name(&e->rows, s->tag);
        row_int(&e->rows, points.steps[i]);
        row_time(&e->rows, points.times[i]);
        row_number(&e->rows, block_value(b, i));
        if (e->report->request->all)
            row_bool(&e->rows, superseded[i]);
    }
}

static struct printed *printed_from(struct exporter *e, const struct series *s, const struct name *path)
{
    const uint64_t key = map_key(s->tag) * 0x9E3779B97F4A7C15U + map_key(path);
    struct printed *const first = map_get(&e->printed, key);
    struct printed *p = first;
    while (p && (p->tag != s->tag || p->path != path))
        p = p->next;
    if (!p) {
        p = xmalloc(sizeof *p);
        *p = (struct printed){.tag = s->tag, .path = path, .next = first};
        map_put(&e->printed, key, p);
    }
    return p;
}

/* Of one file's points, [start, end), returns the first that is new. A file that was replaced by a longer copy of
 * itself goes on where it was; one replaced by something else starts again. */
static uint64_t claim_new(struct exporter *e, const struct series *s, const struct name *path, uint64_t start,
                          uint64_t end)
{
    struct printed *const p = printed_from(e, s, path);
    const bool continues =
        p->count && p->count <= end - start && point_same(chain_point(&s->all, start + p->count - 1), p->last);
    const uint64_t first_new = continues ? start + p->count : start;
    p->count = end - start;
    p->last = chain_point(&s->all, end - 1);
    return first_new;
}

static void write_series(struct exporter *e, const struct series *s)
{
    const struct chain *const all = &s->all;
    int64_t *const later = later_steps(all);
    for (size_t first = 0, end; first < all->len; first = end) {
        const struct log_file *const file = all->at[first].block->file;
        for (end = first; end < all->len && all->at[end].block->file == file;)
            end++;
        const uint64_t end_index = end < all->len ? all->at[end].start : chain_count(all);
        const uint64_t from =
            e->report->request->follow ? claim_new(e, s, file->path, all->at[first].start, end_index) : 0;
        for (size_t i = first; i < end; i++) {
            const struct link *const link = &all->at[i];
            if (link->start + link->block->count > from)
                write_block(e, s, link->block, from > link->start ? from - link->start : 0,
                            i + 1 < all->len ? &later[i] : NULL);
        }
    }
    free(later);
}

/* Writes the series that have changed since the chain version `since`, and returns the latest version met. */
static uint64_t write_changed(struct exporter *e, uint64_t since)
{
    uint64_t latest = since;
    struct series_cursor cursor = {0};
    for (const struct series *s; (s = report_next_series(e->report, KIND_SCALAR, &cursor));) {
        if (chain_version(&s->all) > since)
            write_series(e, s);
        latest = MAX(latest, chain_version(&s->all));
    }
    if (e->rows.count || e->report->request->follow)
        rows_flush(&e->rows);
    if (e->left_out)
        complain("%s left out; --all includes them", human_plural(e->left_out, "superseded point").text);
    e->left_out = 0;
    return latest;
}

enum exit_status report_export(struct report *r)
{
    if (!report_load(r))
        return EXIT_TROUBLE;
    struct exporter e = {.report = r};
    rows_start(&e.rows, r->request->format == FORMAT_DEFAULT ? FORMAT_CSV : r->request->format,
               "run tag step wall_time value");
    e.rows.exact = true;
    if (r->request->all)
        rows_add_field(&e.rows, bytes_of("superseded"));
    for (uint64_t version = write_changed(&e, 0); r->request->follow; version = write_changed(&e, version))
        report_await_change(r, INFINITY);
    return report_conclude(r, rows_finish(&e.rows), "scalars");
}
