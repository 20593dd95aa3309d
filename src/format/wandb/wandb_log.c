#include "format/wandb/wandb_log.h"

#include "base/number.h"
#include "base/path.h"
#include "format/wandb/collector.h"
#include "format/wandb/console.h"
#include "format/wandb/frame.h"
#include "io/crc32c.h"

enum { DAMAGE_SAMPLE_BYTES = 2 * FRAME_BLOCK };

enum match wandb_log_match(struct file_head *head)
{
    return bytes_starts(source_read(head->source, 0, FRAME_FILE_HEADER), FRAME_SIGNATURE) ? MATCH_BINARY : MATCH_NONE;
}

static struct fingerprint fingerprint_record(const struct frame *frame)
{
    return (struct fingerprint){{frame->last_chunk, sizeof frame->checksum},
                                crc32c_extend(0, bytes_at(&frame->checksum, sizeof frame->checksum))};
}

/* The client's own log, logs/debug.log, has MainThread:PID on its lines. 0 if it does not. */
static int32_t client_pid(const struct name *path)
{
    enum { SAMPLE_BYTES = 256 };
    char *const log = path_join(path_parent(name_bytes(path)), "logs/debug.log");
    struct source source;
    struct bytes rest = source_open(&source, log) ? source_read(&source, 0, SAMPLE_BYTES) : bytes_of("");
    int64_t pid = 0;
    while (rest.len && !bytes_ends(bytes_cut(&rest, ':'), "Thread"))
        continue;
    const bool is_found = number_parse_whole(bytes_cut(&rest, ' '), 1, INT32_MAX, &pid) && rest.len;
    source_close(&source);
    free(log);
    return is_found ? (int32_t)pid : 0;
}

static void read_range(const struct log_range *range, struct source *source, struct batch *out)
{
    struct frame_reader reader = {.source = source, .offset = range->from};
    struct wandb_collector collector = {0};
    struct frame last = {0};
    if (range->search && !frame_seek(&reader, range->to))
        return;
    out->start = reader.offset;
    wandb_memory_start(&collector.history.memory, range->state);
    while (!out->at_tail && reader.offset < range->to && !log_range_is_cancelled(range)) {
        struct frame frame;
        const enum frame_result result = frame_next(&reader, &frame);
        if (result == FRAME_END) {
            batch_end_at_tail(out, source, frame.place, frame.cause);
        } else if (result == FRAME_DAMAGED) {
            batch_add_damage(out, source, frame.place, frame.cause, frame.place.len, DAMAGE_SAMPLE_BYTES);
        } else {
            const char *const fault = wandb_collect(&collector, frame.payload, frame.place.offset);
            if (fault)
                damage_note(&out->damage, frame.place, fault);
            out->records += !fault;
            if (!last.last_chunk)
                out->first = fingerprint_record(&frame);
            last.last_chunk = frame.last_chunk;
            last.checksum = frame.checksum;
        }
    }
    if (last.last_chunk)
        out->last = fingerprint_record(&last);
    out->end = reader.offset;
    if (collector.facts.outcome == OUTCOME_FAILED)
        wandb_console_explain(source, collector.exit_offset, &collector.facts);
    if (collector.facts.claim.host)
        collector.facts.claim.pid = client_pid(range->path);
    wandb_collector_finish(&collector, out);
    buffer_free(&reader.joined);
}

/* Each try of a run gets a new directory, and the same name for its file. */
static const struct name *identify_run(const struct name *directory, const struct name *path)
{
    (void)directory;
    const struct bytes base = bytes_of(path_base(path->text));
    return bytes_starts(base, "run-") && bytes_ends(base, ".wandb") ? name_intern(base) : NULL;
}

const struct log_format wandb_log_format = {
    .growth = LOG_APPENDED,
    .traits = {.source = SOURCE_WANDB},
    .hides_run_name = true,
    .read = read_range,
    .read_entry = wandb_console_read,
    .can_split = log_always_splits,
    .merge_state = wandb_memory_merge,
    .identify_run = identify_run,
};
