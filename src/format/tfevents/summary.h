/* A summary's values in full, for those that the hot path only indexes. */
#pragma once

#include "format/tfevents/event.h"

#include "base/arena.h"

struct logged_values {
    const struct logged_value *at;
    size_t len;
};

bool summary_decode(struct bytes summary, struct arena *arena, struct logged_values *out, struct error *err);
/* The part of a summary that is its nth value, which is itself a summary; empty if there is none. */
struct bytes summary_pick(struct bytes summary, size_t position);
