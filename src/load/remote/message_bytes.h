/* The loader's messages as bytes, for a model in another process. */
#pragma once

#include "load/remote/coder.h"
#include "model/model_message.h"

struct format_ref code_format(struct coder *c, struct format_ref format);
/* Reads into a zeroed message, which is then safe to apply unless the coder has a fault. Free it either way. */
void code_message(struct coder *c, struct model_message *m);
