/* What decides a saved module's results besides its tensors: its class, its attributes, and any TorchScript code. */
#pragma once

#include "base/map.h"
#include "format/pytorch/pickled.h"
#include "format/weights_format.h"

/* Takes one file of an archive's code/ folder, such as __torch__/models/net.py. Adds its functions to the texts of the
 * weights, and its classes to the map, which is freed with map_free. */
void module_texts_add_code(struct weights *w, struct map *classes, struct bytes file, struct bytes code);
/* Adds the texts of the module with this key. Returns the bytes of text that it went through. */
size_t module_texts_add(struct weights *w, const struct map *classes, struct bytes key, const struct pickled *module);
