/* The length of training that a run's hyperparameters specify. */
#pragma once

#include "model/model.h"

struct plan plan_in(struct series_list hparams);
