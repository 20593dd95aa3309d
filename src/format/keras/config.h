/* Reading a layer, or a model, in the JSON that Keras 2 and 3 write. Anything may be absent or of the wrong type. */
#pragma once

#include "data/dims.h"
#include "data/dtype.h"
#include "format/json/json.h"

/* The list behind a value that is marked as a tuple; any other value as it is. */
json_object *keras_unwrap(json_object *value);
json_object *keras_option(json_object *layer, const char *key);
const char *keras_name(json_object *layer);
const char *keras_class(json_object *layer);
/* NULL for a layer that is not a model, and for a subclassed model. */
json_object *keras_layers(json_object *model);
/* The shape of the first input that the layer ever had, which may have been in another model. */
json_object *keras_built_for(json_object *layer);

bool keras_flag(json_object *layer, const char *key, bool otherwise);
bool keras_says(json_object *layer, const char *key, const char *word);
/* SIZE_UNKNOWN for anything but a whole number from 0 up. */
int64_t keras_number(json_object *value);
int64_t keras_size(json_object *layer, const char *key);
/* Of an option that has a number for each axis, or one for all. */
int64_t keras_size_along(json_object *layer, const char *key, int axis, int64_t otherwise);
/* From a list such as [null, 8]. */
struct dims keras_dims(json_object *sizes);
/* The same, or from one number. */
struct dims keras_dims_or_size(json_object *sizes);
/* The type that a layer computes in. Unknown if it is quantized. */
enum dtype keras_compute_type(json_object *layer);
/* Whether it has been quantized or adapted, and so has weights that the options do not describe. */
bool keras_has_other_weights(json_object *layer);
