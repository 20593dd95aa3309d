/* Sorts the values of events into blocks, one series at a time. Belongs to one worker. */
#pragma once

#include "base/arena.h"
#include "format/batch_builder.h"
#include "format/tfevents/event.h"

struct collector {
    struct batch_builder builder;
    struct tag *previous;
    struct map tags_by_name;
    VEC(struct tag *) tags;
    summary_values values;
    struct arena arena;
};

/* `state` is what collector_merge_state has made of earlier reads. */
void collector_start(struct collector *c, struct bytes state);
/* Adds all of the event's values, or none. Returns NULL, or the reason why the record is damage. */
const char *collector_add(struct collector *c, struct bytes record, uint64_t offset);
/* The fast path. Takes framed, checked records off the front for as long as each is one scalar of the tag that is
 * expected next, and returns how many. */
uint64_t collector_add_expected(struct collector *c, struct bytes *records);
/* Whether an event's outline shows anything that must be read and checked now, rather than when it is shown. */
bool collector_needs_whole(struct collector *c, struct bytes outline);
/* Moves the blocks to the batch, with what it learnt of plugins as the state, and frees the collector. */
void collector_finish(struct collector *c, struct batch *out);

/* As in struct log_format. */
bool collector_merge_state(struct buffer *state, struct bytes left);
