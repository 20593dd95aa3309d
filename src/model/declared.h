/* What a run's log declares about its metrics. A declaration for the exact tag wins, then the longest matching
 * pattern. */
#pragma once

#include "data/datum.h"
#include "model/model.h"

/* `kind` is KIND_GOAL or KIND_X_TAG. The datum is missing if nothing is declared. */
struct datum run_declared(const struct run *run, const struct name *tag, enum series_kind kind);
