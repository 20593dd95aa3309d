/* A summary's values in full, for those that the hot path only indexes. */
#pragma once

#include "data/tensor.h"
#include "format/tfevents/event.h"

#include "base/arena.h"

/* The old encoding of a histogram. Bucket i counts the values from limit i - 1 up to limit i. */
struct stored_histogram {
    double min, max, count, sum;
    const double *limits, *buckets;
    size_t len;
};

/* Lives in the arena that it was decoded into. Which members are set depends on `form`. */
struct logged_value {
    struct bytes tag, plugin, plugin_content;
    enum value_form form;
    float simple;
    struct tensor tensor;
    struct stored_histogram histogram;
    struct bytes encoded;  /* an image, an audio clip or a graph */
    int32_t width, height; /* as the writer stated them */
};

struct logged_values {
    const struct logged_value *at;
    size_t len;
};

bool summary_decode(struct bytes summary, struct arena *arena, struct logged_values *out, struct error *err);
/* The part of a summary that is its nth value, which is itself a summary; empty if there is none. */
struct bytes summary_pick(struct bytes summary, size_t position);
