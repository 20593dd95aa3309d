#include "model/log_pace.h"

#include <math.h>

enum { WANDB_BLOCK_BYTES = 32 << 10, PYTHON_BUFFER_BYTES = 8 << 10, EVENT_FLUSH_SECONDS = 120 };
enum { WRITES_TO_KNOW_PAUSES = 4 };

static bool is_system_metric(const struct strand *s)
{
    return s->kind == KIND_SCALAR && bytes_starts(name_bytes(s->tag), SYSTEM_TAG_PREFIX);
}

/* A console's stamps name no time zone, and its last lines may have none, so they count only if they are days old. */
double log_last_activity(const struct log_file *file)
{
    enum { DAY = 24 * 3600 };
    const bool is_near = file->facts.source == SOURCE_CONSOLE;
    const bool goes_by_points = file->last_time > 0 && !(is_near && file->modified - file->last_time < DAY);
    return goes_by_points ? fmin(file->modified, file->last_time) : file->modified;
}

double log_last_progress(const struct log_file *file)
{
    bool is_console = false;
    double last_point = 0;
    VEC_EACH (i, &file->strands) {
        const struct strand *const s = file->strands.at[i];
        is_console = is_console || s->kind == KIND_CONSOLE;
        last_point = is_system_metric(s) ? last_point : fmax(last_point, VEC_LAST(&s->all).block->latest);
    }
    if (!log_file_is_log(file) && !is_console)
        return 0;
    if (!log_source_has_clock(file->facts.source) || last_point <= 0)
        return file->modified;
    return fmax(fmin(file->modified, last_point), file->facts.source == SOURCE_WANDB ? 0 : file->pace.written_at);
}

double log_write_delay(const struct log_file *file)
{
    const enum log_source source = file->facts.source;
    const bool is_remote = file->writer.batch.phase == BATCH_RUNNING && !file->writer.process.liveness;
    const double since = is_remote ? file->writer.batch.started_at : file->writer.process.opened_at;
    const double buffer = source == SOURCE_WANDB ? WANDB_BLOCK_BYTES : PYTHON_BUFFER_BYTES;
    /* Text that was buffered would have come in a larger piece. */
    if (since <= 0 || (!log_source_has_clock(source) && (double)file->size < buffer / 2))
        return 0;
    const double to_fill = fmax(file->modified - since, 0) * buffer / fmax((double)file->size, buffer);
    if (file->pace.writes_seen >= WRITES_TO_KNOW_PAUSES)
        return fmin(to_fill, file->pace.longest_pause);
    return source == SOURCE_EVENTS ? fmin(to_fill, EVENT_FLUSH_SECONDS) : to_fill;
}

bool log_lags_by_blocks(const struct log_file *file)
{
    enum { HEADER_BYTES = 7 };
    return file->facts.source == SOURCE_WANDB && (file->size <= HEADER_BYTES || file->size % WANDB_BLOCK_BYTES == 0);
}

void log_note_write(struct log_file *file, double now)
{
    struct write_pace *const pace = &file->pace;
    if (pace->writes_seen++)
        pace->longest_pause = fmax(pace->longest_pause, now - pace->written_at);
    pace->written_at = now;
}

static const struct strand *densest_curve(const struct log_file *file)
{
    const struct strand *most = NULL;
    VEC_EACH (i, &file->strands) {
        const struct strand *const s = file->strands.at[i];
        if (s->kind == KIND_SCALAR && !is_system_metric(s) && (!most || chain_count(&s->all) > chain_count(&most->all)))
            most = s;
    }
    return most;
}

void log_measure_pauses(struct log_file *file, double restarted_at)
{
    struct write_pace *const pace = &file->pace;
    const struct strand *const curve = densest_curve(file);
    size_t link = curve ? curve->all.len : 0;
    while (link && curve->all.at[link - 1].block->latest > pace->measured_until)
        link--;
    for (; curve && link < curve->all.len; link++) {
        const struct block *const b = curve->all.at[link].block;
        struct block_points points;
        block_unpack(b, &points);
        for (size_t i = 0; i < b->count; i++) {
            const double before = pace->measured_until;
            if (before > 0 && !(before < restarted_at && restarted_at < points.times[i]))
                pace->longest_pause = fmax(pace->longest_pause, points.times[i] - before);
            pace->measured_until = fmax(before, points.times[i]);
        }
    }
}
