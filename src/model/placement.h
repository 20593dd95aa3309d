/* Which run a file belongs to, where that depends on the other files. Internal to the model. */
#pragma once

#include "model/model.h"

static inline bool log_file_may_move(const struct log_file *file)
{
    return file->identity || file->traits.placement != PLACE_DIRECTORY;
}

/* Fills in the run_name that each of the model's `movable` files should have. */
void placement_choose(const struct model *m, const struct name **run_names);
