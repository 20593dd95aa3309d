/* The value of a tensor, wherever it is kept, or else the reason that it has none. Reading one blocks;
 * one thread uses it at a time. It borrows from the graph or the checkpoint that it was found in. */
#pragma once

#include "format/weights.h"
#include "graph/values.h"
#include "model/graph_source.h"

enum value_source { VALUE_NONE, VALUE_CONST, VALUE_CHECKPOINT, VALUE_LOGGED, VALUE_COMPUTED };

/* Each is INPUT=VALUE, and is owned. */
typedef VEC(char *) feed_list;
void feed_list_free(feed_list *feeds);

/* Starts zeroed, and must not move once it is in use. */
struct value {
    enum value_source source;
    struct tensor tensor; /* with VALUE_NONE, only the type and the shape, as far as they are known */
    const char *file;     /* the graph's or the log's, or a checkpoint's prefix */
    const struct weights_entry *entry;
    struct bytes slice; /* of the entry; empty for all of it */
    summary_list summaries;
    struct error warning;
    struct buffer nonfinite; /* where the NaN or infinity of a computed value comes from */

    /* With VALUE_NONE. If there is no `obstacle`, the value is computed as the graph runs. */
    struct error obstacle;
    const struct node *node;
    struct needs needs;
    struct error refusal; /* why tftop cannot compute it, even with what it needs */
    feed_list proposed;   /* with which it can */

    struct arena arena;
    struct weights checkpoint;
    struct weights_reader *stored;
    struct source *graph_file;
    uint64_t content_offset;
};

void value_take_constant(struct value *v, const struct tensor *constant, const struct name *file);
/* `slice` is as for weights_open. */
void value_take_entry(struct value *v, const struct weights *w, const struct weights_entry *e, struct bytes slice);
void value_find_in_checkpoint(struct value *v, const struct weights *w, const struct weights_entry *e);
/* The series of a summary that holds all of it, or NULL. `run` may be NULL. Main thread only. */
const struct series *value_logged_series(const struct value *v, const struct run *run);
/* Takes the latest thing that a series holds as the value. Main thread only; it blocks unless the series is scalar. */
void value_take_logged(struct value *v, const struct series *s);
/* Reads all that has a checksum, and calls value_give_up on a mismatch. `cancelled` may be NULL. */
void value_verify(struct value *v, const atomic_bool *cancelled);
/* Makes it VALUE_NONE, for this reason. */
void value_give_up(struct value *v, const struct error *why);
void value_free(struct value *v);

/* Whether it has no value only because it is computed as the graph runs. */
static inline bool value_is_unstored(const struct value *v)
{
    return v->source == VALUE_NONE && !v->obstacle.text[0];
}

const char *value_source_name(enum value_source source);
