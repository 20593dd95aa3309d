/* Joins the strands of a run's files into series. Internal to the model. */
#pragma once

#include "model/model.h"

void run_link_series(struct model *m, struct run *run);
void run_free_duplicates(struct run *run);
bool run_files_are_in_order(const struct run *run);
