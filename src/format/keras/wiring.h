/* Which layers of one Keras model are called on which tensors. A layer that is shared is called several times. */
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "format/json/json.h"

#define NO_CALL SIZE_MAX

/* An output of a call. It borrows from the JSON, as everything here does. */
struct tensor_use {
    const char *layer;
    int64_t ordinal; /* which of that layer's calls, from 0 */
    int64_t output;
    size_t call;         /* the same among the model's calls, or NO_CALL */
    const char *keyword; /* that it is passed under; empty if it is passed by position */
    json_object *stated; /* Keras 3's description of the tensor; may be NULL */
};

typedef VEC(struct tensor_use) tensor_uses;

struct call {
    json_object *layer;
    size_t ordinal;
    size_t first_input, input_count; /* among `taken` */
    size_t output_count;             /* as many as are used, and at least 1 */
    size_t fed_by;                   /* which input of the model it is given, or NO_CALL */
    json_object *built_for;          /* the shape that a layer after it was built for; may be NULL */
    json_object *arguments;          /* as the file has them; may be NULL */
};

struct wiring {
    VEC(struct call) calls;
    VEC(size_t) order; /* of the calls, each after its inputs unless they form a cycle */
    tensor_uses taken, inputs, outputs;
    struct map stated;
};

void wiring_read(struct wiring *w, json_object *model);
void wiring_free(struct wiring *w);
/* Keras 3's description of an output, with a `shape` and a `dtype`; NULL if no layer takes it. */
json_object *wiring_stated(const struct wiring *w, size_t call, size_t output);
