/* Computes a run's summary fields from its files and series. Internal to the model. */
#pragma once

#include "model/model.h"

void run_settle(struct model *m, struct run *run);
void run_free(struct run *run);
