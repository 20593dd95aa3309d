/* What a saved tensor is for. Few formats say, so it is judged by the names that the usual libraries give. */
#pragma once

#include "data/tensor.h"

enum tensor_role {
    AS_PARAMETER,
    AS_BUFFER,          /* the model's, and not a parameter: a running mean, or a quantizer's scales */
    AS_CONSTANT,        /* what the model makes for itself, such as a mask. It may be infinite, and need not be saved */
    AS_OPTIMIZER_STATE, /* or anything else that only the training needs, such as an average of the weights */
    AS_PLAIN_VALUE,     /* such as the epoch or the best loss, which need not be finite */
    AS_METADATA,        /* the format's own bookkeeping */
};

static inline bool role_is_of_model(enum tensor_role role)
{
    return role <= AS_CONSTANT;
}

/* A key's parts are joined by slashes and dots. */
struct bytes key_last_part(struct bytes key);
/* All but the last part, without its separator. */
struct bytes key_module(struct bytes key);

/* `section` is where the tensor lies in a checkpoint, such as optimizer_states/0/, and `name` is the rest of its key.
 */
enum tensor_role tensor_role_by_name(struct bytes section, struct bytes name, enum dtype dtype, struct shape shape);
