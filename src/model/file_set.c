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

/* What some of a set's files mean for the others. */
struct company {
    bool has[STANDING_EVENTS + 1];
    const struct log_file *latest_edition;
    bool is_deleted, has_unreadable;
};

static struct company company_of(const struct file_set *set)
{
    struct company c = {0};
    VEC_EACH (i, &set->files) {
        const struct log_file *const file = set->files.at[i];
        c.has[file->facts.standing] = true;
        c.is_deleted = c.is_deleted || file->facts.is_deleted;
        c.has_unreadable = c.has_unreadable || (file->error && !file->traits.is_companion);
        if (file->facts.edition && (!c.latest_edition || file->facts.edition >= c.latest_edition->facts.edition))
            c.latest_edition = file;
    }
    return c;
}

static bool is_muted(const struct log_file *file, const struct company *c)
{
    const enum standing own = file->facts.standing;
    if (file->traits.is_companion)
        return !c->has[STANDING_SPARE] && !c->has[STANDING_TABLE];
    return (own == STANDING_SPARE || own == STANDING_TABLE) &&
           (c->has[STANDING_EVENTS] || (own == STANDING_SPARE && c->has[STANDING_TABLE]));
}

static uint32_t writer_of(struct writers *w, const struct log_file *file)
{
    if (!file->has_scalars || !log_file_is_heard(file))
        return NO_WRITER;
    return file->traits.is_one_writer && w->latest.len ? 0 : writers_assign(w, file);
}

bool file_set_arrange(struct file_set *set)
{
    bool in_order = true;
    for (size_t i = 1; in_order && i < set->files.len; i++)
        in_order = log_file_compare(set->files.at[i - 1], set->files.at[i]) < 0;
    if (!in_order)
        VEC_SORT(&set->files, compare_files);

    struct writers writers = {0};
    const struct company c = company_of(set);
    set->makes_run = c.has_unreadable;
    for (enum standing s = STANDING_SPARE; s <= STANDING_EVENTS; s++)
        set->makes_run = set->makes_run || c.has[s];
    set->makes_run = set->makes_run && !c.is_deleted;
    bool changed = false;
    set->writer_of.len = 0;
    VEC_EACH (i, &set->files) {
        struct log_file *const file = set->files.at[i];
        const bool copy = file->facts.edition ? file != c.latest_edition : is_copy(set, i);
        const bool muted = is_muted(file, &c);
        changed = changed || file->rank != i || file->is_copy != copy || file->is_muted != muted;
        file->rank = (uint32_t)i;
        file->is_copy = copy;
        file->is_muted = muted;
        VEC_PUSH(&set->writer_of, writer_of(&writers, file));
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
