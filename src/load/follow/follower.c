#include "load/follow/follower.h"

#include "base/clock.h"
#include "format/tfrecord/record.h"
#include "load/follow/piece.h"

#include <math.h>

enum { MOST_FINGERPRINTS = 256, FIRST_PIECE_SHARE = 32, LONGEST_RETRY_SECONDS = 60 };
/* NFS moves a file's time when its data is flushed, with no change to read. So a file that was modified without
 * growing is read anew only after staying so for a second per this many bytes. */
enum { SUSPECT_BYTES_PER_SECOND = 4 << 20 };

/* How far a file has been read, and how to tell whether that still holds. */
struct position {
    struct file_stamp stamp;
    uint64_t offset, doubt_until;
    bool compressed;
    struct fingerprint first, last;
    fingerprints damage_prints;
};

struct read_job {
    struct job job;
    struct follower *follower;
    const struct name *path;
    struct piece piece;
    uint64_t piece_bytes; /* not 0 in the probe, which chooses its own range */
    struct position before;
    bool anew; /* asked of the probe, or found necessary by it */

    struct file_stamp stamp; /* from the probe; other pieces must find the same file */
    bool compressed, suspect, returned;
    struct batch batch;
    struct error error;
};

struct follower {
    struct follow_context *context;
    struct log_file *file; /* NULL once removed */
    struct position position;
    struct map plugins; /* tag -> plugin, where that is not scalars */
    plugin_notes asked; /* the tags whose plugin a piece has needed */
    bool has_damaged_tail, must_restart, woken, has_read;
    double retry_at, retry_delay, suspect_until;

    /* The round under way. */
    VEC(struct read_job *) jobs; /* in file order; those before `next` are done with */
    size_t next, jobs_out;
    bool staging; /* what is known stays on screen until its replacement is whole */
    VEC(struct batch) staged;
    uint64_t announced; /* bytes counted in the context's total and not yet in its done */
};

static bool fingerprint_holds(struct source *source, const struct fingerprint *print)
{
    uint32_t crc;
    return print->place.len == 0 || (source_checksum_exactly(source, print->place, &crc) && crc == print->crc);
}

static bool position_holds(const struct position *p, struct source *source)
{
    const struct file_stamp *const now = &source->stamp;
    if (p->compressed || now->device != p->stamp.device || now->inode != p->stamp.inode || now->size < p->offset ||
        (p->doubt_until && now->size >= p->doubt_until))
        return false;
    VEC_EACH (i, &p->damage_prints)
        if (!fingerprint_holds(source, &p->damage_prints.at[i]))
            return false;
    return fingerprint_holds(source, &p->first) && fingerprint_holds(source, &p->last);
}

static void probe(struct read_job *j, struct source *source)
{
    const struct position *const before = &j->before;
    j->stamp = source->stamp;
    j->suspect = j->stamp.size <= before->stamp.size && j->stamp.modified_ns != before->stamp.modified_ns;
    j->anew = j->anew || (j->suspect && j->stamp.size < SUSPECT_BYTES_PER_SECOND) || !position_holds(before, source);
    j->piece.from = j->anew ? 0 : before->offset;
    if (j->anew)
        j->piece.known.len = 0;
    if (j->piece.from == 0)
        record_detect(source);
    j->compressed = source->inflater != NULL;
    /* The first piece is short, so that there is something to show and the other workers can start. */
    const bool split = !j->compressed && j->stamp.size - j->piece.from > 2 * j->piece_bytes;
    j->piece.to = split ? j->piece.from + j->piece_bytes / FIRST_PIECE_SHARE + 1 : UINT64_MAX;
}

static void run_job(struct job *job)
{
    struct read_job *const j = (struct read_job *)job;
    struct source source;
    if (source_open(&source, j->path->text)) {
        if (j->piece_bytes)
            probe(j, &source);
        else if (source.stamp.inode != j->stamp.inode || source.size < j->stamp.size)
            error_set(&source.error, "changed while it was being read");
        else
            source.size = j->stamp.size;
    }
    if (!source.error.text[0])
        piece_read(&j->piece, &source, &job->cancelled, &j->batch);
    j->error = source.error;
    source_close(&source);
}

static void finish_job(struct job *job);

static struct read_job *make_job(struct follower *f, uint64_t from, uint64_t to)
{
    struct read_job *const j = xcalloc(1, sizeof *j);
    j->job = (struct job){.run = run_job, .finish = finish_job, .group = f->file->run->name};
    j->follower = f;
    j->path = f->file->path;
    j->stamp = f->position.stamp;
    j->batch.start = UINT64_MAX;
    j->piece = (struct piece){.file = f->file, .from = from, .to = to, .verify = f->context->verify};
    VEC_EACH (i, &f->asked) {
        const struct name *const tag = f->asked.at[i].tag;
        VEC_PUSH(&j->piece.known, (struct plugin_note){.tag = tag, .named = map_get(&f->plugins, map_key(tag))});
    }
    return j;
}

static void submit(struct follower *f, struct read_job *j)
{
    f->jobs_out++;
    pool_submit(f->context->pool, &j->job);
}

static void free_job(struct read_job *j)
{
    batch_free(&j->batch);
    VEC_FREE(&j->piece.known);
    VEC_FREE(&j->before.damage_prints);
    free(j);
}

static void start_round(struct follower *f)
{
    struct read_job *const j = make_job(f, 0, 0);
    j->piece_bytes = f->context->piece_bytes;
    j->anew = f->must_restart;
    j->before = f->position;
    j->before.damage_prints = (fingerprints){0};
    VEC_EACH (i, &f->position.damage_prints)
        VEC_PUSH(&j->before.damage_prints, f->position.damage_prints.at[i]);
    f->woken = false;
    f->retry_at = INFINITY;
    f->context->busy++;
    VEC_PUSH(&f->jobs, j);
    submit(f, j);
}

/* Jobs still out free themselves when they come back cancelled. */
static void drop_round(struct follower *f)
{
    for (; f->next < f->jobs.len; f->next++) {
        struct read_job *const j = f->jobs.at[f->next];
        j->job.cancelled = true;
        if (j->returned)
            free_job(j);
    }
    VEC_EACH (i, &f->staged)
        batch_free(&f->staged.at[i]);
    VEC_FREE(&f->staged);
    f->context->busy -= f->jobs.len > 0;
    f->context->bytes_done += f->announced;
    f->jobs.len = f->next = f->announced = 0;
    f->staging = false;
}

static void apply(struct follower *f, struct batch *batch)
{
    struct model *const model = f->context->model;
    VEC_EACH (i, &batch->blocks) {
        const struct batch_block *const b = &batch->blocks.at[i];
        model_add_block(model, b->tag, b->kind, b->plugin, b->block);
    }
    batch->blocks.len = 0;
    f->file->damage.len -= f->has_damaged_tail; /* it has just been read again */
    VEC_EACH (i, &batch->damage)
        damage_note(&f->file->damage, batch->damage.at[i]);
    f->has_damaged_tail = batch->damaged_tail.cause != NULL;
    if (f->has_damaged_tail)
        VEC_PUSH(&f->file->damage, batch->damaged_tail);
    f->file->records += batch->records;
    model_touch(model, f->file->run);
}

static void plan_retry(struct follower *f)
{
    const bool unfinished = f->position.offset < f->position.stamp.size;
    const bool troubled = f->file->error || (!f->position.compressed && (f->file->damage.len || unfinished));
    f->retry_delay = troubled ? CLAMP(f->retry_delay * 2, 0.5, LONGEST_RETRY_SECONDS) : 0;
    f->retry_at = fmin(troubled ? clock_steady() + f->retry_delay : (double)INFINITY, f->suspect_until);
    if (f->context->keep_following)
        f->context->next_retry = fmin(f->context->next_retry, f->retry_at);
}

static void end_round(struct follower *f, const struct error *error)
{
    const bool failed = error->text[0];
    f->must_restart = f->must_restart && failed;
    if (f->staging && !failed) {
        model_empty_file(f->context->model, f->file);
        f->has_damaged_tail = false;
        VEC_EACH (i, &f->staged)
            apply(f, &f->staged.at[i]);
    }
    f->must_restart = f->must_restart || (f->staging && failed);
    f->file->error = failed ? name_of(error->text) : NULL;
    f->has_read = f->has_read || !failed;
    model_touch(f->context->model, f->file->run);
    drop_round(f);
    if (f->woken)
        start_round(f);
    else
        plan_retry(f);
}

static void accept_probe(struct follower *f, const struct read_job *j)
{
    if (f->has_read && j->stamp.size > f->position.stamp.size)
        model_note_write(f->context->model, f->file->run, clock_wall());
    if (j->anew || j->stamp.size > f->position.stamp.size)
        f->suspect_until = INFINITY;
    else if (j->suspect)
        f->suspect_until = clock_steady() + (double)j->stamp.size / SUSPECT_BYTES_PER_SECOND;
    if (j->anew) {
        f->staging = f->file->records || f->file->damage.len;
        VEC_FREE(&f->position.damage_prints);
        f->position = (struct position){0};
        map_free(&f->plugins);
    }
    f->position.stamp = j->stamp;
    f->position.compressed = j->compressed;
    f->file->modified = file_stamp_modified(&j->stamp);
    for (uint64_t from = j->piece.to, to; from != UINT64_MAX; from = to) {
        to = j->stamp.size - from > j->piece_bytes ? from + j->piece_bytes : UINT64_MAX;
        struct read_job *const later = make_job(f, from, to);
        later->piece.search = true;
        VEC_PUSH(&f->jobs, later);
        submit(f, later);
    }
}

static bool guessed_right(struct follower *f, const struct batch *batch)
{
    bool right = batch->start == f->position.offset;
    VEC_EACH (i, &batch->notes) {
        const struct plugin_note *const note = &batch->notes.at[i];
        if (note->has_assumed && note->assumed != map_get(&f->plugins, map_key(note->tag))) {
            VEC_PUSH(&f->asked, *note);
            right = false;
        }
    }
    return right;
}

static void advance_position(struct follower *f, const struct batch *batch)
{
    struct position *const p = &f->position;
    const uint64_t progress = MIN(batch->end - batch->start, f->announced);
    f->announced -= progress;
    f->context->bytes_done += progress;
    p->offset = batch->end;
    p->first = p->first.place.len ? p->first : batch->first;
    p->last = batch->last.place.len ? batch->last : p->last;
    if (batch->doubt_until)
        p->doubt_until = p->doubt_until ? MIN(p->doubt_until, batch->doubt_until) : batch->doubt_until;
    for (size_t i = 0; i < batch->damage_prints.len && p->damage_prints.len < MOST_FINGERPRINTS; i++)
        VEC_PUSH(&p->damage_prints, batch->damage_prints.at[i]);
    VEC_EACH (i, &batch->notes)
        if (batch->notes.at[i].has_named)
            map_put_const(&f->plugins, map_key(batch->notes.at[i].tag), batch->notes.at[i].named);
}

/* Returns whether the round goes on. */
static bool take_next(struct follower *f)
{
    struct read_job *const j = f->jobs.at[f->next];
    if (j->piece_bytes && j->batch.start != UINT64_MAX)
        accept_probe(f, j);
    const bool passed = !j->piece_bytes && j->piece.to <= f->position.offset;
    const bool usable = !passed && guessed_right(f, &j->batch);
    if (!passed && !usable && !j->error.text[0]) {
        f->jobs.at[f->next] = make_job(f, f->position.offset, j->piece.to);
        f->jobs.at[f->next]->job.urgent = true; /* later pieces are waiting on it */
        submit(f, f->jobs.at[f->next]);
        free_job(j);
        return true;
    }
    const bool over = !passed && (j->error.text[0] || j->batch.at_tail);
    if (usable) {
        advance_position(f, &j->batch);
        if (f->staging) {
            VEC_PUSH(&f->staged, j->batch);
            j->batch = (struct batch){0};
        } else {
            apply(f, &j->batch);
        }
    }
    f->next++;
    if (over)
        end_round(f, &j->error);
    free_job(j);
    return !over;
}

static void free_if_unused(struct follower *f)
{
    if (f->file || f->jobs_out)
        return;
    VEC_FREE(&f->position.damage_prints);
    VEC_FREE(&f->asked);
    VEC_FREE(&f->jobs);
    map_free(&f->plugins);
    free(f);
}

static void finish_job(struct job *job)
{
    struct read_job *const j = (struct read_job *)job;
    struct follower *const f = j->follower;
    f->jobs_out--;
    if (job->cancelled) {
        free_job(j);
        free_if_unused(f);
        return;
    }
    j->returned = true;
    while (f->jobs.at[f->next]->returned && take_next(f)) {
    }
}

struct follower *follower_create(struct follow_context *context, const struct name *run, const struct name *path)
{
    struct follower *const f = xcalloc(1, sizeof *f);
    f->context = context;
    f->file = model_add_file(context->model, run, path);
    f->retry_at = f->suspect_until = INFINITY;
    return f;
}

void follower_wake(struct follower *f, uint64_t size, double modified)
{
    struct follow_context *const context = f->context;
    f->retry_delay = 0;
    f->woken = true;
    if (f->jobs.len)
        return;
    if (!f->has_read)
        f->file->modified = modified;
    if (context->busy == 0)
        context->bytes_total = context->bytes_done = 0;
    f->announced = size - MIN(size, f->position.offset);
    context->bytes_total += f->announced;
    start_round(f);
}

void follower_tick(struct follower *f, double now)
{
    if (f->retry_at > now) {
        f->context->next_retry = fmin(f->context->next_retry, f->retry_at);
        return;
    }
    if (f->suspect_until <= now) {
        f->must_restart = true;
        f->suspect_until = INFINITY;
    }
    start_round(f);
}

void follower_remove(struct follower *f)
{
    drop_round(f);
    model_remove_file(f->context->model, f->file);
    f->file = NULL;
    free_if_unused(f);
}
