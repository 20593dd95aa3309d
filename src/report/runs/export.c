/* --export: a row for each point, and with --follow for each new one. */
#include "base/clock.h"
#include "base/human.h"
#include "model/point_iterator.h"
#include "query/runs/run_state.h"
#include "report/report.h"
#include "report/runs/seen_points.h"

#include <math.h>

struct exporter {
    struct report *report;
    struct rows rows;
    struct seen_points seen;
    struct map versions; /* of the series that have been written */
    struct map derived;  /* by run and tag */
    uint64_t left_out;
    struct map followed; /* the names of the hosts of which what was there at the start has been written */
};

static void write_point(struct exporter *e, const struct series *s, struct point point, bool superseded)
{
    row_name(&e->rows, s->run->name);
    row_name(&e->rows, s->tag);
    row_int(&e->rows, point.step);
    row_time(&e->rows, point.wall_time);
    row_number(&e->rows, point.value);
    if (e->report->request->all)
        row_bool(&e->rows, superseded);
}

/* Points at a strand's end that were skipped as superseded are looked at again. They may yet prove current, as the step
 * 0 of a job that starts over does once its next step comes. */
static void write_strand(struct exporter *e, const struct series *s, const struct strand *strand,
                         struct seen_strand *seen)
{
    const struct chain *const all = &strand->all;
    const size_t first_link = chain_link_of(all, seen->resume);
    const uint64_t start = all->at[first_link].start;
    bool *const superseded = xcalloc(chain_count(all) - start, sizeof *superseded);
    strand_flag_superseded(strand, first_link, superseded);
    for (const struct link *link = all->at + first_link; link < all->at + all->len; link++) {
        struct block_points points;
        block_unpack(link->block, &points);
        for (size_t i = MAX(seen->resume, link->start) - link->start; i < link->block->count; i++) {
            const uint64_t index = link->start + i;
            const struct point point = {points.steps[i], points.times[i], block_value(link->block, i)};
            if (seen_has(seen, point))
                continue;
            if (superseded[index - start] && !e->report->request->all) {
                e->left_out += index >= seen->count;
                continue;
            }
            write_point(e, s, point, superseded[index - start]);
            seen->resume = index + 1;
        }
    }
    free(superseded);
}

struct written_derivation {
    struct chain_mark mark;
    VEC(uint64_t) hashes; /* of each point, as it was last written */
};

/* If it has been worked out anew, as after a restart, it is written again from the first point that changed. */
static void write_defined(struct exporter *e, const struct series *s)
{
    const uint64_t key = hash_mix(map_key(s->run->name), map_key(s->tag));
    if (!map_get(&e->derived, key))
        map_put(&e->derived, key, xcalloc(1, sizeof(struct written_derivation)));
    struct written_derivation *const written = map_get(&e->derived, key);
    struct point_iterator at = {&s->all, chain_has_only_grown(&s->all, &written->mark) ? written->mark.count : 0};
    while (at.index < MIN(written->hashes.len, series_count(s)) &&
           written->hashes.at[at.index] == point_hash(point_iterator_get(&at)))
        at.index++;
    for (written->hashes.len = (size_t)at.index; at.index < series_count(s); at.index++) {
        const struct point point = point_iterator_get(&at);
        write_point(e, s, point, false);
        if (e->report->request->follow)
            VEC_PUSH(&written->hashes, point_hash(point));
    }
    chain_mark_move(&written->mark, &s->all, written->hashes.len);
}

static void write_series(struct exporter *e, const struct series *s)
{
    const bool follows = e->report->request->follow;
    for (const struct strand *t = s->strands; t; t = t->next) {
        struct seen_strand *const seen =
            follows ? seen_in(&e->seen, &e->report->model, s, t) : &(struct seen_strand){0};
        if (seen->resume < chain_count(&t->all))
            write_strand(e, s, t, seen);
        if (follows)
            seen_finish(seen, t);
    }
    /* While the job goes on, the first source has yet to write these itself. */
    if (!s->tail.len ||
        (follows && (map_get(&e->followed, map_key(s->run->host->name)) || run_is_live(s->run, clock_wall()))))
        return;
    for (struct point_iterator at = {&s->tail}; at.index < chain_count(&s->tail); at.index++)
        write_point(e, s, point_iterator_get(&at), false);
}

/* Writes the series that have changed, and those of runs that have come to pass the filter. */
static void write_changed(struct exporter *e)
{
    struct map versions = {0};
    struct series_cursor cursor = {0};
    for (const struct series *s; (s = report_next_series(e->report, KIND_SCALAR, &cursor));) {
        if (!map_get(&e->versions, s->version))
            (s->is_defined ? write_defined : write_series)(e, s);
        if (e->report->request->follow)
            map_put(&versions, s->version, e);
    }
    map_free(&e->versions);
    e->versions = versions;
    if (e->rows.count || e->report->request->follow)
        rows_flush(&e->rows);
    if (e->left_out)
        complain("%s left out; --all includes them", human_plural(e->left_out, "superseded point").text);
    e->left_out = 0;
    map_put(&e->followed, map_key(NULL), e);
    VEC_EACH (i, &e->report->model.hosts)
        if (e->report->model.hosts.at[i]->files_by_number.len)
            map_put(&e->followed, map_key(e->report->model.hosts.at[i]->name), e);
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
    /* A filter on the age or the state can change its answer while no file does. */
    const double patience = run_filter_is_volatile(r->request->where) ? 1 : (double)INFINITY;
    write_changed(&e);
    for (bool waits = r->request->follow; waits; write_changed(&e)) {
        waits = !load_input_has_ended(&r->load);
        if (waits)
            report_await_change(r, clock_steady() + patience);
        else
            report_catch_up(r);
    }
    return report_conclude(r, rows_finish(&e.rows), "scalars");
}
