/* One log, and what has been read from it. Main thread only. */
#pragma once

#include "model/entry.h"
#include "model/host.h"
#include "model/log_writer.h"
#include "model/strand.h"

struct damage {
    struct extent place;
    const struct name *cause;
};

typedef VEC(struct damage) damage_list;

/* Appends an entry, or extends the last one if the two are adjacent and have the same cause. */
void damage_note(damage_list *list, struct extent place, const char *cause);

/* With a NULL cause, no damage. */
static inline struct damage damage_at(struct extent place, const char *cause)
{
    return (struct damage){place, cause ? name_of(cause) : NULL};
}

/* Appends, unless the list has the note or is full. */
void note_add(name_list *list, const struct name *note);

struct series_block {
    const struct name *tag, *plugin;
    enum series_kind kind; /* not one that holds datums */
    struct block *block;
    bool is_provisional; /* its points are the last of the series, and the next read replaces them */
};

/* The steps of a curve. */
struct step_span {
    int64_t first, last;
    uint64_t count; /* of its points */
};

/* Whether it begins later than a job that logs at this pace would, had it started from step 0. */
static inline bool step_span_resumes(struct step_span s)
{
    return s.count > 1 && (double)s.first > 1 + 2 * ((double)s.last - (double)s.first) / (double)(s.count - 1);
}

/* How often a log is written to. See log_pace.h. */
struct write_pace {
    double written_at; /* the last write that we saw happen */
    uint32_t writes_seen;
    double longest_pause;  /* between such writes, or between points */
    double measured_until; /* the time of the last point that counts in it */
};

struct log_file {
    struct host *host;
    const struct name *path;
    const struct name *directory; /* the name that its format gives its run, on its host */
    const struct name *identity;  /* files that share one are one run, wherever they are; may be NULL */
    bool is_part;                 /* it is one of several runs that the file holds */
    struct log_traits traits;
    struct log_facts facts;
    struct format_ref format;
    const struct name *error; /* why it cannot be read at present, or NULL */
    damage_list damage;
    bool has_damaged_tail;     /* the last entry of `damage` is the tail, which each batch replaces */
    name_list notes;           /* about content that looks like data but is not read */
    const struct name *notice; /* a note about the end of the file; may be NULL */
    uint64_t records;
    uint64_t revision; /* changes when the file is reread from the start, and so its entries may have moved */
    double modified;
    uint64_t size;
    struct log_writer writer;
    struct write_pace pace;

    VEC(struct strand *) strands;
    struct map strands_by_key;
    bool has_scalars, has_provisional;
    double first_time, last_time; /* of its scalars, or of its other points if it has none; infinite if not known */

    /* Set by model_settle. */
    const struct name *run_name; /* the name of its run on its host, before any joining or splitting */
    struct file_set *set;
    struct run *run;    /* NULL while its set creates no run */
    uint32_t rank;      /* its place in the order of the set's files */
    bool is_copy;       /* a duplicate of another file, or an outdated saved state; it adds nothing to its run */
    int64_t step_shift; /* added to the steps that were logged */
    struct step_span untimed_steps; /* zeroed if it has times */
};

/* Takes over the block, which follows all earlier ones. Returns whether it starts a strand, or follows a lone scalar.
 */
bool log_file_add(struct log_file *file, struct series_block block);
/* Call these around the blocks of each read, to drop the provisional points that it does not repeat. The second returns
 * whether that has ended a strand. */
void log_file_begin_read(struct log_file *file);
bool log_file_end_read(struct log_file *file);
/* Appends the list, and replaces the damaged tail. */
void log_file_add_damage(struct log_file *file, const damage_list *damage, struct damage tail);
/* Sets step_shift, and adjusts the points' steps to match. */
void log_file_shift(struct log_file *file, int64_t shift);
/* Forgets what was read. */
void log_file_empty(struct log_file *file);
void log_file_free(struct log_file *file);

/* For a point of any kind but scalars. */
static inline struct entry_ref log_file_entry(const struct log_file *file, struct point point)
{
    return (struct entry_ref){file->path,      file->revision, entry_unpack(point.value), point.step,
                              point.wall_time, file->format,   file->host->name};
}

/* The last part of its path on its host. */
struct bytes log_file_leaf(const struct log_file *file);
/* Of its scalar series with the most points. */
struct step_span log_file_steps(const struct log_file *file);
/* By when they started, and then by name. */
int log_file_compare(const struct log_file *a, const struct log_file *b);
/* Whether its points are a prefix of the other file's. */
bool log_file_repeats(const struct log_file *file, const struct log_file *other);

/* Whether the file is a log, or was expected to be one. Only the faults of such a file damage its run. */
static inline bool log_file_is_log(const struct log_file *file)
{
    return file->facts.source || file->traits.role == ROLE_LOG;
}

static inline bool log_file_has_faults(const struct log_file *file)
{
    return (file->damage.len || file->error) && (log_file_is_log(file) || file->traits.role == ROLE_SIDECAR);
}

/* The file's remarks that are not faults, one sentence for each index; NULL past the last. */
const struct name *log_file_note(const struct log_file *file, size_t index);

/* Whether two files were written at the same time, or may have been. `later` must not come before `earlier`.
 * With no times, only steps that go on show that one file follows the other. */
static inline bool log_files_overlap(const struct log_file *earlier, const struct log_file *later)
{
    if (later->has_scalars && later->first_time > later->last_time)
        return !step_span_resumes(later->untimed_steps) || !earlier->untimed_steps.count ||
               later->untimed_steps.first <= earlier->untimed_steps.first;
    return later->first_time < earlier->last_time;
}

/* Works out which files may have come from one writer, as when a job was resumed. Free `latest` afterwards. */
struct writers {
    VEC(const struct log_file *) latest;
};

/* Given the files in order, returns the first writer that had stopped when this file started, or else a new one. */
uint32_t writers_assign(struct writers *w, const struct log_file *file);
