/* What the lines with one skeleton say: which of their numbers are the time, the counters and the named values. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "data/metric_name.h"
#include "format/console/failure_sign.h"
#include "format/console/template.h"

/* One more than an index into a line's numbers, so that 0 is none. */
typedef uint16_t number_ref;

static inline double line_number(const struct lexed_line *line, number_ref ref)
{
    return ref ? line->numbers[ref - 1] : 0;
}

/* A line with several takes the one that comes last here. */
enum counter_kind {
    COUNTER_NONE,
    COUNTER_GUESS, /* a line's first number, such as [12] or s:12 */
    COUNTER_BAR,   /* 12/500, with no name */
    COUNTER_BATCH,
    COUNTER_TOTAL, /* total_timesteps */
    COUNTER_STEP,
    COUNTER_GLOBAL, /* global_step */
};

struct counter_field {
    number_ref value, total;
    enum counter_kind kind;
    uint64_t name; /* a hash */
    double scale;  /* 1000 for 12k */
};

struct value_field {
    struct bytes name;
    uint64_t key; /* a hash of the name */
    number_ref value;
    number_ref mean;  /* as in 0.52 (0.61) */
    number_ref whole; /* as in 9800/10000 */
    double scale;     /* of its unit */
    enum phase phase; /* from its name, or else from the words before it */
    bool names_phase;
    bool is_metric;   /* its name shows that it comes from a training */
    bool is_real;     /* it is not printed as an integer */
    bool is_assigned; /* with : or = */
    uint32_t *curve;  /* the index at which its curve was last found; only a guess */
    bool is_sticky;   /* a bar goes on showing it until it is measured again */
};

enum stamp_form { STAMP_NONE, STAMP_DATE, STAMP_MONTH_AND_DAY, STAMP_NAMED_MONTH, STAMP_TIME };

struct stamp_field {
    enum stamp_form form;
    number_ref first, hour, year; /* `year` only after the time */
    int month, day;               /* where they are not numbers of their own; else 0 */
    bool has_zone;
    int zone_sign;
    number_ref zone_hours, zone_minutes;
};

enum line_kind {
    LINE_TEXT,
    LINE_BLANK,
    LINE_RULE,
    LINE_HEADER,  /* it may name the columns of the rows under it */
    LINE_NUMBERS, /* it may be such a row */
    LINE_PAIR,    /* | name | value | */
};

struct line_shape {
    struct bytes skeleton;
    enum line_kind kind;
    struct stamp_field stamp;
    struct bytes writer; /* the rank's prefix, without any number of its own; empty if there is none */
    number_ref writer_number;
    struct bytes label; /* the words before its first item */
    uint64_t origin;    /* a hash of the label, and of whether it has a step */
    enum phase phase;

    struct counter_field step, epoch, fold;
    bool step_may_be_rank; /* "3: " is how srun labels a line */
    bool leads_with_rank;  /* it has such a label and a counter as well */
    bool epoch_trails;     /* it comes after a metric, as in HuggingFace's dicts */
    bool counts_episodes;
    struct value_field *values;
    size_t value_count;
    bool has_metric;

    bool is_frame; /* of a progress bar */
    bool may_name_output, may_name_job, names_version;
    bool says_done;         /* as in "Training complete" */
    bool introduces_repeat; /* as in "Best iteration:" */
    enum failure_sign sign;

    /* To guess the next line by. */
    struct line_template last_line;
    struct line_shape *successor;
};

/* Remembers the shapes that it has seen. A zeroed one is empty. */
struct shape_cache {
    struct map by_hash;
    struct arena arena;
    struct line_shape *latest; /* NULL at first */
};

/* Lexes the text, and shortens it to what was taken. NULL for junk. The shape is valid until shape_cache_trim. */
const struct line_shape *shape_read(struct shape_cache *cache, struct bytes *text, struct lexed_line *line);
/* Forgets them all, if they have grown large. */
void shape_cache_trim(struct shape_cache *cache);
void shape_cache_free(struct shape_cache *cache);
