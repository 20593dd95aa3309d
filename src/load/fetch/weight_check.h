/* Reads every tensor of a checkpoint once, for damage and for values that are not finite. */
#pragma once

#include "data/nonfinite.h"
#include "format/weights.h"

enum weight_verdict {
    WEIGHT_UNWANTED,
    WEIGHT_WANTED,
    WEIGHT_SOUND,
    WEIGHT_NONFINITE,
    WEIGHT_FAILED,
    WEIGHT_UNDECODED, /* a weight of a type that tftop cannot decode */
    WEIGHT_OPAQUE,    /* something else that it cannot, such as the state of an iterator */
};

struct weight_result {
    enum weight_verdict verdict;
    struct nonfinite found;
    char *error; /* for WEIGHT_FAILED; to be freed */
};

/* `results` has one for each entry. Those that are WEIGHT_WANTED get a verdict. Blocks until they all have. */
void weights_check(const struct weights *w, struct weight_result *results, int threads);
