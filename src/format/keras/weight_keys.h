/* Names the datasets of Keras's HDF5 files as Keras names their variables: by layer, as in scores/kernel. */
#pragma once

#include "base/map.h"
#include "format/json/json.h"

/* Set `config`, and free `groups` with map_free. */
struct key_maker {
    json_object *config; /* the model's JSON; may be NULL */
    struct map groups;   /* see key_maker_learn */
};

/* Takes in the objects that hdf5_describe lists, which must outlive the maker. */
void key_maker_learn(struct key_maker *k, const json_object *objects);
/* Keras 3, and Keras 2 in a .keras archive, save a layer's variables as layers/dense_1/vars/0 and so on. Any other path
 * is appended as it is. */
void key_of_numbered(const struct key_maker *k, struct bytes path, struct buffer *out);
/* The older layout has model_weights/LAYER/VARIABLE, where the variable's name mostly repeats the layer's. */
void key_of_named(struct bytes path, struct buffer *out);
