/* Finds the sources that may show the same curve, without comparing each with every other. */
#pragma once

#include "model/jobs/pairs.h"

/* The sources must have been studied. */
void pair_by_curve(const source_list *sources, struct pairs *out);
