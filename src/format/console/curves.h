/* Names a console's values, and collects them into series. Of several values at one step the last counts, so each
 * curve holds its latest point back until a line with another step comes. */
#pragma once

#include "format/batch_builder.h"
#include "format/console/steps.h"

/* Plain data. */
struct curve {
    uint64_t key, origin, label;
    const struct name *tag; /* NULL until it has a point to show; names are never freed */
    char text[2 * LIMIT_CONSOLE_NAME_BYTES];
    int64_t step;
    double time, value, scale;
    uint64_t seen_at;     /* the number of the last line that had it */
    uint32_t points;      /* before the held one; it stops rising at a few */
    uint32_t same_origin; /* likewise, how many in a row came from one kind of line */
    uint8_t writer;       /* whose values it holds */
    bool is_extra;        /* another writer had the name first */
    bool is_bare;         /* it is of a phase that its tag does not name */
    bool has_own_step, is_aside;
    bool stands_alone; /* it is shown even with one point */
};

typedef VEC(struct curve) curve_list;

struct curves {
    curve_list list;
    /* The rest is made anew for each read. */
    struct map by_key; /* to one more than an index */
    VEC(struct batch_stream *) streams;
    struct batch_builder builders[1 + LIMIT_CONSOLE_WRITERS]; /* the file's own, then for each writer's extra curves */
    bool is_muted;
    bool is_full;
};

/* The line that some values are from. */
struct value_origin {
    const struct line_shape *shape;
    struct place place;
    double time;
    uint64_t number; /* counts the lines with values */
    uint8_t writer;
    enum phase phase; /* for the values that have none of their own */
    bool is_in_epoch, has_seen_training;
    bool is_declared; /* by --pattern */
};

/* Call it once `list` is loaded. */
void curves_index(struct curves *c);
/* Returns the value's curve, or NULL if it is left out. */
const struct curve *curves_add(struct curves *c, const struct value_origin *s, const struct value_field *field,
                               double value);
/* Adds the points that are held back to the builders. */
void curves_flush(struct curves *c);
/* Moves a builder's points to the batch. */
void curves_drain(struct curves *c, size_t builder, struct batch *out);
void curves_free(struct curves *c);
