#include "model/jobs/job_source.h"

#include "base/limits.h"
#include "base/path.h"
#include "base/words.h"
#include "data/datum.h"
#include "data/place.h"
#include "model/jobs/by_process.h"
#include "model/jobs/source_curves.h"

#include <math.h>

enum { APART_SECONDS = 60, LATE_WRITE_SECONDS = 300 };

static void add_output(struct job_source *s, const struct name *place)
{
    VEC_EACH (i, &s->outputs)
        if (s->outputs.at[i] == place)
            return;
    if (s->outputs.len < LIMIT_JOB_OUTPUTS)
        VEC_PUSH(&s->outputs, place);
}

static void take_hparam(struct job_source *s, const struct strand *hparam)
{
    const struct block *const last = VEC_LAST(&hparam->all).block;
    const struct datum value = datum_unpack(block_value(last, last->count - 1U));
    if (value.kind != DATUM_TEXT || value.text->len > LIMIT_JOB_OUTPUT_BYTES ||
        !(words_end_with_place(name_bytes(hparam->tag)) || bytes_has(name_bytes(value.text), "/")) ||
        !words_introduce_output(name_bytes(hparam->tag)))
        return;
    const struct bytes place = place_of_job(name_bytes(value.text));
    if (place.len)
        add_output(s, name_intern(place));
}

static void take_file(struct job_source *s, const struct log_file *file)
{
    const enum log_source kind = file->facts.source == SOURCE_CSV ? SOURCE_JSON : file->facts.source;
    s->kinds |= kind ? SOURCE_BIT(kind) : 0;
    s->has_curves = s->has_curves || file->has_scalars;
    s->has_trained_again = s->has_trained_again || file->facts.has_trained_again;
    s->has_process = s->has_process || file->writer.process.file_key;
    s->has_several_writers = s->has_several_writers || file->writer.process.was_shared;
    s->has_ended = s->has_ended || file->facts.outcome >= OUTCOME_DONE;
    if (file->traits.placement == PLACE_LOG_BENEATH ||
        (file->traits.placement == PLACE_EVENTS_BENEATH && file->facts.source))
        s->marked = !s->marked || file->directory->len > s->marked->len ? file->directory : s->marked;
    s->title = file->traits.placement == PLACE_LOG_BENEATH && file->facts.title ? file->facts.title : s->title;
    VEC_EACH (i, &file->strands) {
        const struct strand *const strand = file->strands.at[i];
        s->is_console = s->is_console || strand->kind == KIND_CONSOLE;
        if (strand->kind == KIND_OUTPUT)
            add_output(s, strand->tag);
        else if (strand->kind == KIND_HPARAMS)
            take_hparam(s, strand);
    }
}

static uint64_t digest_of(const struct job_source *s, bool with_curves)
{
    const uint64_t fields[] = {s->kinds,          s->is_console,        s->has_curves,          s->has_ended,
                               s->set->makes_run, map_key(s->marked),   map_key(s->title),      s->is_stream,
                               s->has_own_file,   s->has_trained_again, s->has_several_writers, process_digest(s->set)};
    uint64_t digest = hash_bytes(bytes_at(fields, sizeof fields));
    VEC_EACH (i, &s->outputs)
        digest += hash_mix(0, map_key(s->outputs.at[i]));
    if (!with_curves)
        return digest;
    digest = hash_mix(hash_mix(digest, (uint64_t)s->steps.first), step_span_resumes(s->steps));
    return hash_mix(digest, hash_bytes(bytes_at(s->landmarks.at, s->landmarks.len * sizeof *s->landmarks.at)));
}

void job_source_refresh(struct file_set *set, bool with_curves)
{
    if (!set->source) {
        set->source = xcalloc(1, sizeof *set->source);
        *set->source = (struct job_source){set, chain_new_serial()};
    }
    struct job_source *const s = set->source;
    s->version = chain_new_serial();
    s->kinds = 0;
    s->outputs.len = 0;
    s->marked = s->title = NULL;
    s->is_console = s->has_curves = s->has_ended = s->has_trained_again = s->has_process = s->has_several_writers =
        false;
    VEC_EACH (i, &set->files)
        take_file(s, set->files.at[i]);
    s->is_console = s->is_console && !(s->kinds & ~SOURCE_BIT(SOURCE_CONSOLE));
    /* A log that lies among a logger's files does not rule out the job's standard output. */
    s->kinds &= s->kinds == SOURCE_BIT(SOURCE_CONSOLE) ? s->kinds : ~SOURCE_BIT(SOURCE_CONSOLE);
    s->has_own_file = s->is_console && bytes_starts(log_file_leaf(set->files.at[0]), path_base(set->own_name->text));
    const struct bytes path = name_bytes(set->files.at[0]->path);
    s->is_stream = s->is_console && (bytes_ends(path, ".out") || bytes_ends(path, ".err"));
    if (with_curves)
        job_source_analyse(s);
    s->digest = digest_of(s, with_curves);
}

void job_source_analyse(struct job_source *s)
{
    if (s->studied_version == s->version)
        return;
    s->studied_version = s->version;
    s->steps = (struct step_span){0};
    s->start = INFINITY;
    s->end = s->modified = -INFINITY;
    VEC_EACH (i, &s->set->files) {
        const struct log_file *const file = s->set->files.at[i];
        /* A saved state holds the history of earlier tries too. */
        const bool counts = file->has_scalars && file->facts.source == s->set->first_source && !file->is_copy;
        const struct step_span own = counts ? log_file_steps(file) : (struct step_span){0};
        if (own.count && (!s->steps.count || own.first < s->steps.first ||
                          (own.first == s->steps.first && own.count > s->steps.count)))
            s->steps = own;
        s->modified = file->facts.source ? fmax(s->modified, file->modified) : s->modified;
        if (log_source_has_clock(file->facts.source) && file->first_time > 0 && file->first_time <= file->last_time) {
            s->start = fmin(s->start, file->first_time);
            s->end = fmax(s->end, file->last_time);
        }
    }
    source_find_curves(s);
}

void job_source_free(struct job_source *s)
{
    if (!s)
        return;
    VEC_FREE(&s->outputs);
    VEC_FREE(&s->curves);
    VEC_FREE(&s->landmarks);
    free(s);
}

static bool has_clock(const struct job_source *s)
{
    return s->start <= s->end;
}

bool source_goes_on_from(const struct job_source *later, const struct job_source *earlier)
{
    if (!earlier->steps.count || !step_span_resumes(later->steps))
        return false;
    if (has_clock(later) && has_clock(earlier))
        return later->start >= earlier->end && later->steps.first >= earlier->steps.first;
    return later->steps.first > earlier->steps.first;
}

bool sources_compete(const struct job_source *a, const struct job_source *b)
{
    return (a->kinds & b->kinds) && !source_goes_on_from(a, b) && !source_goes_on_from(b, a);
}

/* A copy renews files' times. That a logger's time still fits its clock shows that there was none. */
static bool has_true_file_time(const struct job_source *s)
{
    return has_clock(s) && fabs(s->modified - s->end) < LATE_WRITE_SECONDS;
}

static bool ended_before(const struct job_source *a, const struct job_source *b)
{
    if (has_clock(a))
        return has_clock(b) && a->end < b->start - APART_SECONDS && (a->has_curves || a->has_ended);
    return has_true_file_time(b) && a->modified < b->start - APART_SECONDS && (a->has_curves || a->has_ended);
}

bool sources_are_apart_in_time(const struct job_source *a, const struct job_source *b)
{
    return ended_before(a, b) || ended_before(b, a);
}

bool source_is_late(const struct job_source *s, const struct job_source *other)
{
    return !has_clock(s) && has_true_file_time(other) &&
           s->modified - other->modified > fmax(2 * LATE_WRITE_SECONDS, other->end - other->start);
}

double sources_end_gap(const struct job_source *a, const struct job_source *b)
{
    return has_true_file_time(a) || has_true_file_time(b) ? fabs(a->modified - b->modified) : (double)INFINITY;
}
