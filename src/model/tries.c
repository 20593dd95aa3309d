#include "model/tries.h"
#include "model/jobs/same_curve.h"

#include <math.h>

/* Copying gives files new mtimes, which differ by as long as the copy takes. */
#define COPY_SECONDS 2.0
#define COPIED_BYTES_PER_SECOND 1e6

/* Whether the file's mtime shows that it was saved after `longest`, the state with the most history. A file that is a
 * prefix of `longest` may only have been copied later, as the best checkpoint often is to the parent directory. A file
 * with no planned steps comes from an evaluation, and does not count. */
static bool was_saved_later(const struct log_file *file, const struct log_file *longest, double bytes)
{
    const double lead = file->facts.history && file->facts.planned_steps ? file->modified - longest->modified : 0;
    return lead > COPY_SECONDS &&
           (!log_file_repeats(file, longest) ||
            (file->facts.checkpoint_bytes && lead > COPY_SECONDS + bytes / COPIED_BYTES_PER_SECOND));
}

static const struct strand *ordered_scalars(const struct log_file *file, const char *tag)
{
    const struct strand *const strand = map_get(&file->strands_by_key, series_key(name_of(tag), KIND_SCALAR));
    return strand && strand->ordered ? strand : NULL;
}

/* Whether it is a saved state, and not one that an earlier job left in the directory with other losses. */
static bool is_own_state(const struct log_file *file, const struct strand *logged)
{
    const struct strand *const saved = file->facts.history && logged ? ordered_scalars(file, "loss") : NULL;
    return file->facts.history &&
           !(saved && stretches_compare(stretch_of(&saved->all), stretch_of(&logged->all)).differs);
}

const struct log_file *tries_current_state(const struct file_set *set)
{
    const struct log_file *longest = NULL;
    const struct log_file *events = NULL;
    bool has_states = false;
    VEC_EACH (i, &set->files) {
        const struct log_file *const file = set->files.at[i];
        events = file->facts.source == SOURCE_EVENTS && file->has_scalars ? file : events;
        has_states = has_states || file->facts.history;
    }
    const struct strand *const logged = has_states && events ? ordered_scalars(events, "train/loss") : NULL;
    double bytes = 0;
    VEC_EACH (i, &set->files) {
        const struct log_file *const file = set->files.at[i];
        bytes += (double)file->facts.checkpoint_bytes;
        if ((!longest || file->facts.history >= longest->facts.history) && is_own_state(file, logged))
            longest = file;
    }
    double newest = 0;
    for (size_t i = 0; longest && i < set->files.len; i++)
        newest = was_saved_later(set->files.at[i], longest, bytes) && is_own_state(set->files.at[i], logged)
                     ? fmax(newest, set->files.at[i]->modified)
                     : newest;
    const struct log_file *current = NULL;
    for (size_t i = 0; longest && i < set->files.len; i++) {
        const struct log_file *const file = set->files.at[i];
        if (file->modified >= newest - COPY_SECONDS && was_saved_later(file, longest, bytes) &&
            (!current || file->facts.history >= current->facts.history) && is_own_state(file, logged))
            current = file;
    }
    return current ? current : longest;
}

bool tries_count_on(struct file_set *set)
{
    const struct log_file *before = NULL;
    bool has_moved = false;
    VEC_EACH (i, &set->files) {
        struct log_file *const file = set->files.at[i];
        int64_t shift = 0;
        const bool counts_calls = file->facts.next_call > 0 && file->facts.unit != UNIT_STEPS;
        if (before && counts_calls && file->facts.counts_from_zero)
            shift = log_files_overlap(before, file) || before->facts.next_call > INT64_MAX / 2 - before->step_shift
                        ? before->step_shift
                        : before->step_shift + before->facts.next_call;
        has_moved = has_moved || shift != file->step_shift;
        log_file_shift(file, shift);
        before = counts_calls ? file : before;
    }
    return has_moved;
}
