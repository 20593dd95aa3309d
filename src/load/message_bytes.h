/* The loader's messages as bytes, for a model in another process of the same version. Any thread. */
#pragma once

#include "base/error.h"
#include "model/model_message.h"

/* Appends the message, and leaves it as it was. */
void model_message_write(struct buffer *out, struct model_message *message);
/* Takes one message off the front of `in`, which is untrusted. Whatever it returns is safe to apply. Its only limit is
 * the input's length: each name and each item of a list must be there in full before memory is spent on it. */
bool model_message_read(struct bytes *in, struct model_message *out, struct error *err);
