/* Which job saved each checkpoint or other asset. Internal to the model. */
#pragma once

#include "model/model.h"

/* Sets each asset's `owner`, once the runs are settled. */
void owners_assign(struct model *m);
