#include "load/follow/read_job.h"

#include "os/machine.h"

enum { MOST_FINGERPRINTS = 256, FIRST_PIECE_SHARE = 32, MANY_BLOCKS = 10000 };

struct position position_copy(const struct position *p)
{
    struct position copy = *p;
    copy.damage_prints = (fingerprints){0};
    copy.state = (struct buffer){0};
    VEC_EACH (i, &p->damage_prints)
        VEC_PUSH(&copy.damage_prints, p->damage_prints.at[i]);
    buffer_add(&copy.state, buffer_bytes(&p->state));
    return copy;
}

void position_advance(struct position *p, const struct batch *batch)
{
    p->offset = batch->end;
    p->first = p->first.place.len ? p->first : batch->first;
    p->last = batch->last.place.len ? batch->last : p->last;
    if (batch->doubt_until)
        p->doubt_until = p->doubt_until ? MIN(p->doubt_until, batch->doubt_until) : batch->doubt_until;
    for (size_t i = 0; i < batch->damage_prints.len && p->damage_prints.len < MOST_FINGERPRINTS; i++)
        VEC_PUSH(&p->damage_prints, batch->damage_prints.at[i]);
}

void position_free(struct position *p)
{
    VEC_FREE(&p->damage_prints);
    buffer_free(&p->state);
    *p = (struct position){0};
}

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
    const bool is_rewritten = j->format->growth == LOG_REWRITTEN;
    j->stamp = source->stamp;
    j->suspect = j->format->growth != LOG_QUERIED && j->stamp.size <= before->stamp.size &&
                 j->stamp.modified_ns != before->stamp.modified_ns;
    j->anew = j->anew || is_rewritten || (j->suspect && j->stamp.size < SUSPECT_BYTES_PER_SECOND) ||
              !position_holds(before, source);
    j->range.from = j->anew ? 0 : before->offset;
    if (j->range.from == 0 && j->format->prepare)
        j->format->prepare(source);
    j->compressed = source->inflater || source->fd < 0; /* either way, its offsets are not the file's */
    /* The first piece is short, so that there is something to show and the other workers can start. */
    const bool in_pieces =
        j->format->growth == LOG_APPENDED && !j->compressed && j->stamp.size - j->range.from > 2 * j->probe_bytes;
    j->range.to = in_pieces ? j->range.from + j->probe_bytes / FIRST_PIECE_SHARE + 1 : UINT64_MAX;
}

/* A compressed stream has no end while it is being written. One that still has none afterwards was cut short. */
static void judge_compressed_end(struct read_job *j, struct source *source)
{
    struct batch *const out = &j->batch;
    if (!source_is_cut_short(source) || source_ends_with_flush(source) || (!j->format->traits.source && !out->records))
        return;
    const double wait = j->range.is_complete ? 0 : COMPRESSED_QUIET_SECONDS - source_quiet_seconds(source);
    if (wait > 0)
        out->settles_in = wait;
    else
        out->damaged_tail = damage_at((struct extent){out->end, source->size - out->end},
                                      "the compressed file is cut short, and all that followed is lost");
}

void read_job_run(struct job *job)
{
    struct read_job *const j = (struct read_job *)job;
    struct source source;
    if (source_open(&source, j->range.path->text)) {
        if (j->probe_bytes)
            probe(j, &source);
        else if (source.stamp.inode != j->before.stamp.inode || source.size < j->before.stamp.size)
            error_set(&source.error, "changed while it was being read");
        else
            source.size = j->before.stamp.size;
    }
    j->range.state = j->anew ? bytes_of("") : buffer_bytes(&j->before.state);
    j->range.cancelled = &job->cancelled;
    if (!source.error.text[0])
        j->format->read(&j->range, &source, &j->batch);
    judge_compressed_end(j, &source);
    j->anew = j->anew || j->batch.starts_over;
    j->error = source.error;
    source_close(&source);
    /* The memory freed after collecting so many series stays in this thread's heap, where the main thread cannot reuse
     * it. */
    if (j->batch.blocks.len > MANY_BLOCKS && j->range.from == 0)
        machine_trim_heap();
}

void read_job_free(struct read_job *j)
{
    batch_free(&j->batch);
    position_free(&j->before);
    free(j);
}
