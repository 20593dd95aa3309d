/* TensorFlow's checkpoints, as a format of weights. */
#pragma once

#include "format/weights_format.h"

extern const struct weights_format tfbundle_format;
