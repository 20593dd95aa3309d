/* The hyperparameters that the hparams plugin logs at the start of a session. */
#pragma once

#include "data/hparam.h"

/* Appends those in a value's plugin content, of which the plugin's other messages have none. Lists and structures
 * become text. False if the content is malformed. */
bool hparams_decode(struct bytes content, hparam_list *out);
