/* How a set of values is spread. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The count is finite and above zero. The edges are as logged, so they may be equal, infinite or NaN. */
struct bucket {
    double left, right, count;
};

struct histogram {
    const struct bucket *buckets; /* borrowed; in the order logged */
    size_t len;
    double count;
    double min, max; /* NaN if there are no buckets */
    bool nonfinite;  /* some value was NaN or infinite, which can leave a writer with nothing counted */
};
