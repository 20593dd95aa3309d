/* Reads tests/data/models/keras/layers.txt, whose head gives its notation. */
#pragma once

#include "base/buffer.h"

struct keras_case {
    struct bytes line;
    struct bytes shapes, parameters, trainable; /* as the line has them */
    struct buffer model;                        /* JSON, in which the layer is called `it` and gives the outputs */
};

/* Takes the next case off the text. The caller frees its model. */
bool keras_case_next(struct bytes *text, struct keras_case *out);
