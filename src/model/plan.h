/* How long a run's hyperparameters say that it is to train. */
#pragma once

#include "model/model.h"

struct plan plan_in(struct series_list hparams);
