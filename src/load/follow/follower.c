#include "load/follow/follower.h"

#include "base/clock.h"
#include "base/path.h"
#include "load/follow/read_job.h"

#include <math.h>

enum { LONGEST_RETRY_SECONDS = 60, UNSEEN_CHANGE_SECONDS = 2 };

/* A round goes from RESTING to PROBING, then to READING or REPLACING, and back. */
enum follower_state {
    RESTING,
    PROBING,
    READING,   /* each batch is sent at once */
    REPLACING, /* batches are held back, so that what is known stays on screen until its replacement is whole */
    REMOVED,   /* it waits for its last jobs, to be freed */
};

/* What messages have said of the file, or of one of the runs in it. */
struct sent_file {
    uint64_t number;
    struct log_status status;
};

struct follower {
    struct follow_context *context;
    const struct log_format *format;
    struct log_origin origin;
    struct sent_file file;
    struct map parts;       /* of a file that holds several runs: an id -> its struct sent_file */
    const struct name *key; /* these two as in struct log_range */
    bool is_given;
    enum follower_state state;
    struct position position;
    bool has_read, has_damage, changes_unseen;
    bool must_read_anew, must_be_thorough; /* in the next round */
    bool woken;                            /* the file has changed since the round began */
    double retry_at, retry_delay, suspect_until;
    struct saved_state saved, successor; /* see successors.h; the latter is a copy, and each may be zeroed */

    /* The round under way. */
    VEC(struct read_job *) jobs; /* in file order; those before `next` are done with */
    size_t next, jobs_out;
    VEC(struct batch) held;
    double written_at;  /* when the probe saw the file grow, until that is sent; else 0 */
    uint64_t announced; /* bytes counted in the context's total and not yet in its done */
};

static bool is_in_round(enum follower_state state)
{
    return state != RESTING && state != REMOVED;
}

static void enter(struct follower *f, enum follower_state state)
{
    f->context->busy = f->context->busy - is_in_round(f->state) + is_in_round(state);
    f->state = state;
}

static void finish_job(struct job *job);

static struct read_job *make_job(struct follower *f, uint64_t from, uint64_t to)
{
    struct read_job *const j = xcalloc(1, sizeof *j);
    j->job = (struct job){.run = read_job_run, .finish = finish_job, .group = f->origin.directory};
    j->follower = f;
    j->format = f->format;
    const struct spool *const spool = f->context->spool;
    j->before = position_copy(&f->position);
    j->batch.start = UINT64_MAX;
    j->range = (struct log_range){.path = f->origin.path,
                                  .key = f->key,
                                  .successor = f->successor.path,
                                  .is_given = f->is_given,
                                  .from = from,
                                  .to = to,
                                  .is_complete = spool && spool->has_ended && name_is(f->origin.path, spool->path),
                                  .search = from != f->position.offset,
                                  .refused_sources = f->context->refused_sources,
                                  .verify = f->context->verify};
    return j;
}

static struct read_job *submit(struct follower *f, struct read_job *j)
{
    f->jobs_out++;
    pool_submit(f->context->pool, &j->job);
    return j;
}

static void start_round(struct follower *f)
{
    struct read_job *const j = make_job(f, f->position.offset, 0);
    j->probe_bytes = f->context->piece_bytes;
    j->anew = f->must_read_anew;
    j->range.is_thorough = f->must_be_thorough;
    f->woken = f->must_be_thorough = false;
    f->retry_at = INFINITY;
    enter(f, PROBING);
    VEC_PUSH(&f->jobs, submit(f, j));
}

/* Drops the held batches, and the jobs from that one on. Those still out free themselves when they come back. */
static void drop_work(struct follower *f, size_t first_job)
{
    while (f->jobs.len > first_job) {
        struct read_job *const j = f->jobs.at[--f->jobs.len];
        j->job.cancelled = true;
        if (j->returned)
            read_job_free(j);
    }
    VEC_EACH (i, &f->held)
        batch_free(&f->held.at[i]);
    VEC_FREE(&f->held);
}

static void leave_round(struct follower *f, enum follower_state state)
{
    drop_work(f, f->next);
    f->context->bytes_done += f->announced;
    f->jobs.len = f->next = f->announced = 0;
    enter(f, state);
}

static void tell(const struct follower *f, struct model_message message)
{
    message_send(&f->context->sink, message);
}

static struct log_status first_status(const struct log_origin *origin, double modified)
{
    return (struct log_status){.facts.source = origin->traits.source, .modified = modified};
}

static struct sent_file add_file(const struct follower *f, const struct log_origin *origin, double modified)
{
    const uint64_t number = ++f->context->files_added;
    tell(f, (struct model_message){MESSAGE_FILE_ADDED, number, .added = {*origin, modified}});
    return (struct sent_file){number, first_status(origin, modified)};
}

static struct log_origin origin_of_part(const struct follower *f, const struct batch *batch)
{
    struct log_origin origin = f->origin;
    if (batch->is_writer) {
        origin.path = name_format("%s [%s]", f->origin.path->text, batch->run_id->text);
        return origin;
    }
    char *const run = path_join(name_bytes(f->origin.directory), batch->run_id->text);
    origin = (struct log_origin){f->origin.path, name_of(run), .is_part = true, f->format->traits, f->origin.format};
    free(run);
    return origin;
}

static void send_part(struct follower *f, struct batch *batch)
{
    struct sent_file *part = map_get(&f->parts, map_key(batch->run_id));
    if (!part) {
        const struct log_origin origin = origin_of_part(f, batch);
        part = xmalloc(sizeof *part);
        *part = add_file(f, &origin, f->file.status.modified);
        map_put(&f->parts, map_key(batch->run_id), part);
    }
    part->status.modified = f->file.status.modified;
    struct file_batch news = batch_hand_over(batch, &part->status);
    news.written_at = f->state == READING && f->has_read && news.records ? clock_wall() : 0;
    tell(f, (struct model_message){MESSAGE_BATCH, part->number, .batch = news});
}

static void remove_parts(struct follower *f)
{
    size_t cursor = 0;
    for (const struct sent_file *part; (part = map_next(&f->parts, &cursor));)
        tell(f, (struct model_message){MESSAGE_REMOVED, part->number});
    map_free_values(&f->parts);
}

static void send_news(struct follower *f, struct file_batch news)
{
    news.written_at = f->written_at;
    f->written_at = 0;
    tell(f, (struct model_message){MESSAGE_BATCH, f->file.number, .batch = news});
}

static void send_batch(struct follower *f, struct batch *batch)
{
    f->has_damage = f->has_damage || batch->damage.len;
    send_news(f, batch_hand_over(batch, &f->file.status));
    VEC_EACH (i, &batch->parts)
        send_part(f, batch->parts.at[i]);
    if (batch->settles_in > 0)
        f->suspect_until = fmin(f->suspect_until, clock_steady() + batch->settles_in);
    f->changes_unseen = batch->changes_unseen;
}

static void plan_retry(struct follower *f)
{
    const bool unfinished = f->format->growth != LOG_QUERIED && f->position.offset < f->position.stamp.size;
    const bool is_damaged = f->has_damage || f->file.status.damaged_tail.cause;
    const bool troubled = f->file.status.error || (!f->position.compressed && (is_damaged || unfinished));
    f->retry_delay = troubled ? CLAMP(f->retry_delay * 2, 0.5, LONGEST_RETRY_SECONDS) : 0;
    f->retry_at = fmin(troubled ? clock_steady() + f->retry_delay : (double)INFINITY, f->suspect_until);
    f->retry_at = f->changes_unseen ? fmin(f->retry_at, clock_steady() + UNSEEN_CHANGE_SECONDS) : f->retry_at;
    if (f->context->keep_following)
        f->context->next_retry = fmin(f->context->next_retry, f->retry_at);
}

static void note_saved_state(struct follower *f, bool has_failed)
{
    f->saved.modified = f->file.status.modified;
    f->saved.was_tried = true;
    f->saved.has_failed = has_failed;
    successors_note_change(&f->context->successors, f->origin.directory);
}

static void end_round(struct follower *f, const struct error *error)
{
    const bool failed = error->text[0];
    if (f->state == REPLACING && !failed) {
        tell(f, (struct model_message){MESSAGE_RESET, f->file.number});
        remove_parts(f);
        f->file.status = first_status(&f->origin, f->file.status.modified);
        f->file.status.size = f->position.stamp.size;
        f->has_damage = false;
        VEC_EACH (i, &f->held)
            send_batch(f, &f->held.at[i]);
    }
    if (!failed || f->state == REPLACING)
        f->must_read_anew = failed;
    f->file.status.error = failed ? name_of(error->text) : NULL;
    f->has_read = f->has_read || !failed;
    send_news(f, (struct file_batch){.status = f->file.status});
    if (f->saved.path)
        note_saved_state(f, failed);
    leave_round(f, RESTING);
    if (f->woken)
        start_round(f);
    else
        plan_retry(f);
}

static void accept_probe(struct follower *f, const struct read_job *j)
{
    const bool has_grown = j->stamp.size > f->position.stamp.size;
    if (f->has_read && has_grown)
        f->written_at = clock_wall();
    if (j->anew || has_grown)
        f->suspect_until = INFINITY;
    else if (j->suspect)
        f->suspect_until = clock_steady() + (double)j->stamp.size / SUSPECT_BYTES_PER_SECOND;
    if (j->anew)
        position_free(&f->position);
    f->position.stamp = j->stamp;
    f->position.compressed = j->compressed;
    f->file.status.modified = file_stamp_modified(&j->stamp);
    f->file.status.size = j->stamp.size;
    enter(f, j->anew && f->has_read ? REPLACING : READING);
}

/* For a read in the middle of a round that had to go back to the start of the file. */
static void start_over(struct follower *f)
{
    const struct file_stamp stamp = f->position.stamp;
    drop_work(f, f->next + 1);
    position_free(&f->position);
    f->position.stamp = stamp;
    enter(f, REPLACING);
}

/* Asks for the rest of the file, all at once if the format allows, and else for its next piece. */
static void read_on(struct follower *f)
{
    const bool in_parallel = f->format->can_split && f->format->can_split(buffer_bytes(&f->position.state));
    const uint64_t size = f->position.stamp.size;
    const uint64_t piece = f->context->piece_bytes;
    uint64_t from = f->position.offset;
    do {
        const uint64_t to = size - MIN(size, from) > piece ? from + piece : UINT64_MAX;
        VEC_PUSH(&f->jobs, submit(f, make_job(f, from, to)));
        from = to;
    } while (in_parallel && from != UINT64_MAX);
}

/* False, with nothing changed, if the read guessed wrong about where it starts or about what came before. */
static bool accept_batch(struct follower *f, struct batch *batch)
{
    struct position *const p = &f->position;
    if (batch->start != p->offset)
        return false;
    if (!f->format->merge_state) {
        buffer_truncate(&p->state, 0);
        buffer_add(&p->state, buffer_bytes(&batch->state));
    } else if (!f->format->merge_state(&p->state, buffer_bytes(&batch->state))) {
        return false;
    }
    const uint64_t progress = MIN(batch->end - batch->start, f->announced);
    f->announced -= progress;
    f->context->bytes_done += progress;
    position_advance(p, batch);
    if (f->state == REPLACING) {
        VEC_PUSH(&f->held, *batch);
        *batch = (struct batch){0};
    } else {
        send_batch(f, batch);
    }
    return true;
}

/* Takes the result that is next in file order. */
static void take_next(struct follower *f)
{
    struct read_job *const j = f->jobs.at[f->next];
    const bool failed = j->error.text[0];
    const bool at_tail = j->batch.at_tail;
    if (f->state == PROBING && j->batch.start != UINT64_MAX)
        accept_probe(f, j);
    else if (j->batch.starts_over)
        start_over(f);
    const bool passed = !j->probe_bytes && j->range.to <= f->position.offset; /* within one long record */
    const bool guessed_wrong = !passed && !accept_batch(f, &j->batch) && !failed;
    f->next += !guessed_wrong;
    if (guessed_wrong) {
        struct read_job *const again = make_job(f, f->position.offset, j->range.to);
        again->job.urgent = true; /* later pieces are waiting on it */
        f->jobs.at[f->next] = submit(f, again);
    } else if (!passed && (failed || at_tail)) {
        end_round(f, &j->error);
    } else if (f->next == f->jobs.len) {
        read_on(f);
    }
    read_job_free(j);
}

static void free_if_unused(struct follower *f)
{
    if (f->state != REMOVED || f->jobs_out)
        return;
    position_free(&f->position);
    VEC_FREE(&f->jobs);
    free(f);
}

static void finish_job(struct job *job)
{
    struct read_job *const j = (struct read_job *)job;
    struct follower *const f = j->follower;
    f->jobs_out--;
    if (job->cancelled) {
        read_job_free(j);
        free_if_unused(f);
        return;
    }
    j->returned = true;
    while (is_in_round(f->state) && f->jobs.at[f->next]->returned)
        take_next(f);
}

static struct log_origin origin_of(const struct format *format, const struct file_change *found)
{
    const struct log_format *const log = format->log;
    struct log_origin origin = {
        .path = found->path, .directory = found->run, .traits = log->traits, .format = format_ref_to(format)};
    if (found->is_outside) {
        origin.traits.role = ROLE_OUTSIDE;
        return origin;
    }
    if (log->name_run && !found->is_root && !found->is_implied)
        origin.directory = log->name_run(found->run, found->path);
    if (log->adapt_traits && !found->is_root)
        log->adapt_traits(found->path, &origin.traits);
    if (log->identify_run && !((found->is_root || found->is_implied) && log->name_run))
        origin.identity = log->identify_run(origin.directory, found->path);
    return origin;
}

struct follower *follower_create(struct follow_context *context, const struct format *format,
                                 const struct file_change *found)
{
    struct follower *const f = xcalloc(1, sizeof *f);
    f->context = context;
    f->format = format->log;
    f->key = found->key;
    f->is_given = found->is_root;
    f->origin = origin_of(format, found);
    f->file = add_file(f, &f->origin, file_stamp_modified(&found->stamp));
    f->retry_at = f->suspect_until = INFINITY;
    const int64_t saved_at = f->format->saved_at && !context->verify ? f->format->saved_at(found->path) : -1;
    if (saved_at >= 0) {
        f->saved = (struct saved_state){f, found->path, saved_at, f->file.status.modified};
        successors_add(&context->successors, f->origin.directory, &f->saved);
    }
    return f;
}

void follower_wake(struct follower *f, uint64_t size, double modified)
{
    struct follow_context *const context = f->context;
    f->retry_delay = 0;
    f->woken = true;
    if (f->state != RESTING)
        return;
    if (!f->has_read)
        f->file.status.modified = modified;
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
        f->must_read_anew = true;
        f->suspect_until = INFINITY;
    }
    start_round(f);
}

void follower_refresh(struct follower *f)
{
    if (f->format->growth != LOG_QUERIED)
        return;
    f->woken = f->must_be_thorough = true;
    if (f->state == RESTING)
        start_round(f);
}

void follower_take_as_given(struct follower *f)
{
    if (f->is_given || f->state != RESTING)
        return;
    f->is_given = f->must_read_anew = true;
    start_round(f);
}

void follower_set_successor(struct follower *f, const struct saved_state *successor)
{
    const struct saved_state next = successor ? *successor : (struct saved_state){0};
    if (next.path == f->successor.path && next.modified == f->successor.modified)
        return;
    f->successor = next;
    leave_round(f, RESTING);
    start_round(f);
}

bool follower_describe(const struct follower *f, struct followed_log *out)
{
    const struct log_facts *const facts = &f->file.status.facts;
    const struct spool *const spool = f->context->spool;
    *out = (struct followed_log){f->file.number, f->origin.path, f->position.stamp,
                                 facts->source,  facts->claim,   f->origin.traits.role == ROLE_OUTSIDE};
    return f->has_read && f->format->growth == LOG_APPENDED && f->origin.traits.role != ROLE_SIDECAR &&
           !(spool && name_is(f->origin.path, spool->path));
}

void follower_remove(struct follower *f)
{
    if (f->saved.path)
        successors_remove(&f->context->successors, f->origin.directory, &f->saved);
    leave_round(f, REMOVED);
    tell(f, (struct model_message){MESSAGE_REMOVED, f->file.number});
    remove_parts(f);
    free_if_unused(f);
}
