#include "model/tries.h"

/* Files that are copied get new times, as far apart as the copying takes. */
#define COPY_SECONDS 2.0
#define COPIED_BYTES_PER_SECOND 1e6

const struct log_file *tries_current_state(const struct file_set *set)
{
    const struct log_file *longest = NULL;
    double bytes = 0;
    VEC_EACH (i, &set->files) {
        const struct log_file *const file = set->files.at[i];
        bytes += (double)file->facts.checkpoint_bytes;
        if (file->facts.history && (!longest || file->facts.history >= longest->facts.history))
            longest = file;
    }
    const struct log_file *current = longest;
    VEC_EACH (i, &set->files) {
        const struct log_file *const file = set->files.at[i];
        const double lead = file->facts.history ? file->modified - longest->modified : 0;
        if (lead > COPY_SECONDS && file->modified > current->modified &&
            (lead > COPY_SECONDS + bytes / COPIED_BYTES_PER_SECOND || !log_file_repeats(file, longest)))
            current = file;
    }
    return current;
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
