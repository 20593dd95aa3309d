/* Entries as bytes: what the far side found when it was asked for an image, a text or lines of a console. */
#pragma once

#include "base/arena.h"
#include "data/logged_value.h"

void entry_write(struct buffer *out, const struct logged_value *value);
void entry_write_failure(struct buffer *out, const struct error *err);
/* Takes one entry off the front of `in`, which is untrusted, and copies it into the arena. */
bool entry_read(struct bytes *in, struct arena *arena, struct logged_value *out, struct error *err);
void entry_skip(struct bytes *in);
