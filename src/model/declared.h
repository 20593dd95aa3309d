/* What a run's log declares of its metrics. A metric's own declaration comes first, and then the longest pattern. */
#pragma once

#include "data/datum.h"
#include "model/model.h"

/* `kind` is KIND_GOAL or KIND_X_TAG. The datum is missing if nothing is declared. */
struct datum run_declared(const struct run *run, const struct name *tag, enum series_kind kind);
