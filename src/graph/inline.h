/* A graph with its plain calls replaced by the functions' nodes, so that a pass need only follow edges. */
#pragma once

#include "graph/fix_shapes.h"

/* The signature that serves the model, or else the first; NULL if the graph has none. */
const struct name *graph_main_signature(const struct graph *g);

/* With a signature, only what its outputs need is kept, and its ports are the only ones. With NULL, everything is. An
 * inlined node is named as in its function, under the scope of the call, and reads of variables lead straight to the
 * variables. Each node's `origin` is the node of `g` that it was copied from. Branches and loops keep their functions.
 * A call at the top level stays, as an IdentityN of its results that nothing uses. `g` must outlive the result. */
struct graph *graph_inline(const struct graph *g, const struct name *signature);
/* The same, with these shapes for its inputs. */
struct graph *graph_inline_fixed(const struct graph *g, const struct name *signature, const fixed_shapes *shapes);

/* Whether graph_inline, with no signature, would change nothing. */
bool graph_is_flat(const struct graph *g);
