/* Sums a run up. For the model alone. */
#pragma once

#include "model/model.h"

void run_settle(struct model *m, struct run *run);
void run_free(struct run *run);
