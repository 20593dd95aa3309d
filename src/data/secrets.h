/* Keeps tokens, keys and passwords that a job logged with its hyperparameters off the screen and out of the output. */
#pragma once

#include "data/datum.h"

#define SECRET_MASK "********"

/* For --show-secrets. Call it before any other thread starts. */
void secrets_show(bool show);
bool secrets_are_shown(void);

/* The value, or the mask if the name says that it is a secret; any other text goes through secrets_mask_text. */
struct datum secrets_mask(struct bytes name, struct datum value);
/* Masks the password in a URL, the value after a secret's name, as in --hf_token=VALUE, and keys that are known by
 * their prefix. Returns the text itself if it holds none, and else a copy in `spare`. */
struct bytes secrets_mask_text(struct bytes text, struct buffer *spare);
/* The same for the text of a named value. */
struct bytes secrets_mask_value(struct bytes name, struct bytes text, struct buffer *spare);
