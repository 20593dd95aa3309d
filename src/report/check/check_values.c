/* A value that is not finite is a problem unless a later file has superseded it: the job was resumed from before it. */
#include "base/clock.h"
#include "base/human.h"
#include "data/histogram.h"
#include "load/fetch/entry_reader.h"
#include "model/nan_verdict.h"
#include "query/entries.h"
#include "report/check/check.h"

#include <math.h>

struct tally {
    struct check *check;
    const struct series *series;
    struct entry_reader *reader;
    struct arena arena;
    uint64_t count;
    struct point first; /* the one at the lowest step */
    bool has_unreadable;
    struct nan_verdict nan; /* for scalars */
};

static bool histogram_is_nonfinite(struct tally *t, const struct log_file *file, struct point point)
{
    const struct entry_ref ref = log_file_entry(file, point);
    struct logged_value value;
    struct histogram histogram;
    struct error err;
    arena_reset(&t->arena);
    if (entry_read_value(t->reader, &ref, &t->arena, &value, &err) &&
        histogram_from_value(&value, &t->arena, &histogram, &err))
        return histogram.nonfinite;
    /* A file that has just been replaced is about to be read anew. */
    if (!t->has_unreadable && t->check->pass == PASS_FINAL)
        check_write(t->check,
                    (struct check_row){t->series->run->name, "unreadable", t->series->tag,
                                       datum_number(number_i64(point.step)), file->path,
                                       datum_number(number_u64(ref.place.offset)), .is_survivable = true},
                    "%s", err.text);
    t->has_unreadable = true;
    return false;
}

/* Whether any time in the range is to be checked. Points logged while --new is loading count as new, unless their times
 * are in the future. */
static bool is_judged(const struct tally *t, double earliest, double latest)
{
    const struct run *const run = t->series->run;
    return t->check->pass != PASS_BASELINE ||
           (latest >= run_clock(run, t->check->started) && earliest <= run_clock(run, clock_wall()));
}

/* A restart may write its log again, and meet the same NaN at the same step. The earlier points may have been carried
 * over, but the last is the job's present state. */
static bool ends_with_repeat(const struct check *c, const struct strand *strand, const struct seen_strand *seen)
{
    return seen->is_rewritten && strand->kind == KIND_SCALAR &&
           strand->file->modified > run_clock(strand->file->run, c->started) &&
           isnan(VEC_LAST(&strand->all).block->last_time);
}

static void tally_strand(struct tally *t, const struct strand *strand, const struct seen_strand *seen)
{
    const bool is_scalar = t->series->kind == KIND_SCALAR;
    const int64_t ceiling = t->check->report->request->all ? INT64_MAX : strand_ceiling(strand);
    const uint64_t repeat_at = ends_with_repeat(t->check, strand, seen) ? chain_count(&strand->all) - 1 : NO_POINT;
    const uint64_t first = MIN(seen->count, repeat_at);
    for (size_t at = chain_link_of(&strand->all, first); at < strand->all.len; at++) {
        const struct link *const link = &strand->all.at[at];
        if ((is_scalar && !link->block->nonfinite && link->block->highest_step < t->nan.zeros_step) ||
            !is_judged(t, link->block->earliest, link->block->latest))
            continue;
        struct block_points points;
        block_unpack(link->block, &points);
        for (size_t i = MAX(first, link->start) - link->start; i < link->block->count; i++) {
            const struct point point = {points.steps[i], points.times[i], block_value(link->block, i)};
            if (point.step > ceiling || !is_judged(t, point.wall_time, point.wall_time) ||
                (seen_has(seen, point) && link->start + i != repeat_at) ||
                !(is_scalar ? nan_verdict_covers(&t->nan, point.step, points.values[i])
                            : histogram_is_nonfinite(t, strand->file, point)))
                continue;
            t->first = t->count++ && t->first.step <= point.step ? t->first : point;
        }
    }
}

static void check_series(struct check *c, const struct series *s, struct entry_reader *reader)
{
    const struct request *const request = c->report->request;
    /* A concurrent writer's first points can seem superseded until its next ones arrive, so scalars are all looked at
     * again unless they are old. That costs little, since a block knows whether it holds a NaN. */
    const bool remembers = request->follow && (request->only_new || s->kind != KIND_SCALAR);
    struct tally t = {.check = c, .series = s, .reader = reader};
    if (s->kind == KIND_SCALAR)
        t.nan = series_nan_verdict(s);
    for (const struct strand *strand = s->strands; strand; strand = strand->next) {
        struct seen_strand *const seen =
            remembers ? seen_in(&c->seen, &c->report->model, s, strand) : &(struct seen_strand){0};
        /* A job's output is found only after the start, so its old values could not be told from new ones. */
        if (strand->file->traits.role != ROLE_OUTSIDE && (c->pass != PASS_BASELINE || check_watches(c, s->run)))
            tally_strand(&t, strand, seen);
        if (remembers && !t.has_unreadable && (c->pass == PASS_BASELINE || s->kind != KIND_SCALAR))
            seen_finish(seen, strand);
    }
    arena_free(&t.arena);
    if (t.count)
        check_write(
            c,
            (struct check_row){s->run->name, "nonfinite", s->tag, .step = datum_number(number_i64(t.first.step)),
                               .is_survivable = !request->tag.text && !series_nan_ends_training(s)},
            "%s%s%s of %s not finite", s->kind == KIND_SCALAR ? human_exact(t.first.value).text : "",
            s->kind != KIND_SCALAR            ? ""
            : number_real(t.first.value) == 0 ? ", logged in place of NaN; "
                                              : "; ",
            human_grouped(t.count).text,
            human_plural(series_count(s) + series_superseded(s), s->kind == KIND_SCALAR ? "value" : "histogram").text);
}

/* A NaN that two sources hold is reported once. */
static bool is_reported_already(const struct check *c, const struct series *twin)
{
    const struct series_list shown = run_series_of(twin->run, KIND_SCALAR);
    for (size_t i = 0; i < shown.len; i++)
        if (!shown.at[i]->is_defined &&
            shown.at[i]->stats.first_nonfinite_at < series_count(shown.at[i]) - chain_count(&shown.at[i]->tail) &&
            metric_id(twin->run->model, shown.at[i]->tag) == metric_id(twin->run->model, twin->tag) &&
            regex_matches(c->report->request->tag.regex, name_bytes(shown.at[i]->tag)))
            return true;
    for (size_t i = 0; i < shown.len; i++) {
        bool is_in_earlier = false;
        for (const struct series *other = shown.at[i]->twin; other; other = other->twin) {
            if (other == twin)
                return is_in_earlier;
            is_in_earlier = is_in_earlier || (other->stats.nonfinite &&
                                              regex_matches(c->report->request->tag.regex, name_bytes(other->tag)));
        }
    }
    return false;
}

/* A serial from when the run was last checked. Any series that has changed since has a higher version. */
static uint64_t *checked_at(struct check *c, const struct run *run)
{
    uint64_t *serial = map_get(&c->checked_at, map_key(run->name));
    if (!serial)
        map_put(&c->checked_at, map_key(run->name), serial = xcalloc(1, sizeof *serial));
    return serial;
}

static bool is_due(const struct check *c, const struct series *s, uint64_t since)
{
    return (c->pass == PASS_FINAL || s->version > since) &&
           regex_matches(c->report->request->tag.regex, name_bytes(s->tag));
}

static void check_run(struct check *c, const struct run *run, struct entry_reader *reader)
{
    uint64_t *const since = checked_at(c, run);
    for (size_t i = 0; i < run->kind_start[KIND_HISTOGRAM + 1]; i++)
        if (is_due(c, run->series.at[i], *since))
            check_series(c, run->series.at[i], reader);
    VEC_EACH (i, &run->duplicates) {
        const struct series *const twin = run->duplicates.at[i];
        if (is_due(c, twin, *since) &&
            (c->pass == PASS_BASELINE || !twin->stats.nonfinite || !is_reported_already(c, twin)))
            check_series(c, twin, reader);
    }
    *since = chain_new_serial();
}

static void list_unseen(const struct check *c, const struct series *s, entry_refs *out)
{
    for (const struct strand *strand = s->strands; strand; strand = strand->next) {
        const struct seen_strand *const seen = map_get(&c->seen.by_strand, strand->id);
        const uint64_t first = seen ? MIN(seen->count, chain_count(&strand->all)) : 0;
        const size_t count = (size_t)(chain_count(&strand->all) - first);
        VEC_RESERVE(out, out->len + count + 1);
        entries_list(&strand->all, first, count, out->at + out->len);
        out->len += count;
    }
}

/* Those on other hosts that this pass may read. */
static void list_far_histograms(struct check *c, entry_refs *out)
{
    VEC_EACH (i, &c->report->model.runs) {
        const struct run *const run = c->report->model.runs.at[i];
        const struct series_list histograms = run_series_of(run, KIND_HISTOGRAM);
        for (size_t j = 0; run->host->name && j < histograms.len; j++)
            if (is_due(c, histograms.at[j], *checked_at(c, run)) && check_watches(c, run))
                list_unseen(c, histograms.at[j], out);
    }
}

void check_values(struct check *c)
{
    const struct report *const r = c->report;
    struct entry_reader reader = {0};
    entry_refs expected = {0};
    list_far_histograms(c, &expected);
    entry_reader_expect(&reader, expected.at, expected.len);
    VEC_EACH (i, &r->model.runs) {
        const struct run *const run = r->model.runs.at[i];
        /* The baseline pass covers every run, so that old points stay old if their run passes the filter later. */
        if (check_watches(c, run) || c->pass == PASS_BASELINE)
            check_run(c, run, &reader);
    }
    entry_reader_close(&reader);
    VEC_FREE(&expected);
}
