/* One entry of a series that is not of scalars, read in full. */
#pragma once

#include "data/tensor.h"

/* Apart from FORM_CONSOLE, these are the field numbers in TensorFlow's Summary.Value. */
enum value_form {
    FORM_NONE = 0,
    FORM_SIMPLE = 2,
    FORM_OBSOLETE = 3,
    FORM_IMAGE = 4,
    FORM_HISTOGRAM = 5,
    FORM_AUDIO = 6,
    FORM_TENSOR = 8,
    FORM_CONSOLE = 100,
};

/* A histogram as a list of limits. Bucket i counts the values from limit i - 1 up to limit i. */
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
    struct bytes encoded;  /* an image, an audio clip, a graph or lines of a console */
    int32_t width, height; /* as the writer stated them */
};
