#include "model/file_set.h"

#include "model/tries.h"

/* A console that only says that training is over may end another source's run, but is none by itself. */
static bool shows_run(const struct log_file *file)
{
    return file->facts.source &&
           (file->facts.source != SOURCE_CONSOLE || file->has_scalars || file->facts.outcome != OUTCOME_DONE);
}

/* How many neighbours to search for a duplicate. A copy starts at the same time as its original, so the two sort next
 * to each other unless many ranks start at that time too. */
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

static bool share_a_tag(const struct log_file *a, const struct log_file *b)
{
    for (size_t i = 0; a->facts.phase == b->facts.phase && i < a->strands.len; i++)
        if (map_get(&b->strands_by_key, series_key(a->strands.at[i]->tag, KIND_SCALAR)))
            return true;
    return false;
}

/* Only files of the highest-priority source get a writer. Outside event files, one writer may keep a file for each
 * phase or metric, so a file that shares no tag with writer 0's belongs to writer 0. */
static uint32_t writer_of(struct writers *w, const struct log_file *file, enum log_source first_source)
{
    if (!file->has_scalars || file->is_copy || file->facts.source != first_source)
        return NO_WRITER;
    return first_source != SOURCE_EVENTS && w->latest.len && !share_a_tag(file, w->latest.at[0])
               ? 0
               : writers_assign(w, file);
}

bool file_set_arrange(struct file_set *set)
{
    bool in_order = true;
    for (size_t i = 1; in_order && i < set->files.len; i++)
        in_order = log_file_compare(set->files.at[i - 1], set->files.at[i]) < 0;
    if (!in_order)
        VEC_SORT(&set->files, compare_files);

    enum log_source first_source = SOURCE_COUNT;
    bool is_deleted = false;
    bool has_parts = false;
    bool has_hparams = false;
    set->makes_run = false;
    set->kind = SOURCE_COUNT;
    VEC_EACH (i, &set->files) {
        const struct log_file *const file = set->files.at[i];
        first_source = file->has_scalars ? MIN(first_source, file->facts.source) : first_source;
        set->kind = file->facts.source ? MIN(set->kind, file->facts.source) : set->kind;
        has_parts = has_parts || file->facts.has_parts;
        has_hparams = has_hparams || (file->traits.role == ROLE_SIDECAR && file->strands.len);
        is_deleted = is_deleted || file->facts.is_deleted;
        set->makes_run = set->makes_run || shows_run(file) || (log_file_is_log(file) && log_file_has_faults(file));
    }
    /* When one table holds several runs, its hyperparameters go in a parent run, from which they inherit them. */
    set->makes_run =
        (set->makes_run || (has_parts && has_hparams)) && !is_deleted && set->files.at[0]->traits.role != ROLE_OUTSIDE;

    set->first_source = first_source;

    struct writers writers = {0};
    const struct log_file *const state = tries_current_state(set);
    bool changed = tries_count_on(set);
    set->writer_of.len = 0;
    VEC_EACH (i, &set->files) {
        struct log_file *const file = set->files.at[i];
        const bool copy = file->facts.history ? file != state : is_copy(set, i);
        changed = changed || file->rank != i || file->is_copy != copy;
        file->rank = (uint32_t)i;
        file->is_copy = copy;
        file->untimed_steps = file->first_time > file->last_time ? log_file_steps(file) : (struct step_span){0};
        VEC_PUSH(&set->writer_of, writer_of(&writers, file, first_source));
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
    VEC_FREE(&set->offered);
    free(set);
}
