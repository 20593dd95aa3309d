#include "model/file_set.h"

/* A copy starts at the same time as its original, so the two are sorted side by side unless a crowd of ranks does too.
 */
enum { COPY_REACH = 16 };

static int compare_files(const void *a, const void *b)
{
    return log_file_compare(*(const struct log_file *const *)a, *(const struct log_file *const *)b);
}

/* Of two files that are the same, the later is the copy. */
static bool is_copy(const struct file_set *set, size_t at)
{
    const struct log_file *const file = set->files.at[at];
    for (size_t i = at - MIN(at, COPY_REACH); i < MIN(set->files.len, at + COPY_REACH); i++)
        if (i != at && log_file_repeats(file, set->files.at[i]) &&
            (i < at || !log_file_repeats(set->files.at[i], file)))
            return true;
    return false;
}

bool file_set_arrange(struct file_set *set)
{
    bool in_order = true;
    for (size_t i = 1; in_order && i < set->files.len; i++)
        in_order = log_file_compare(set->files.at[i - 1], set->files.at[i]) < 0;
    if (!in_order)
        VEC_SORT(&set->files, compare_files);

    struct writers writers = {0};
    bool changed = false;
    set->writer_of.len = 0;
    VEC_EACH (i, &set->files) {
        struct log_file *const file = set->files.at[i];
        const bool copy = is_copy(set, i);
        changed = changed || file->rank != i || file->is_copy != copy;
        file->rank = (uint32_t)i;
        file->is_copy = copy;
        VEC_PUSH(&set->writer_of, file->has_scalars && !copy ? writers_assign(&writers, file) : NO_WRITER);
    }
    set->writers = (uint32_t)writers.latest.len;
    VEC_FREE(&writers.latest);
    return changed;
}

void file_set_free(struct file_set *set)
{
    VEC_EACH (i, &set->files)
        log_file_free(set->files.at[i]);
    VEC_FREE(&set->files);
    VEC_FREE(&set->writer_of);
    free(set);
}
