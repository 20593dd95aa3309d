/* Hyperparameters that trainers log as text: HuggingFace's JSON under `args`, and CleanRL's table under
 * `hyperparameters`. */
#pragma once

#include "data/hparam.h"
#include "format/tfevents/summary.h"

bool text_hparams_has_tag(struct bytes tag);
/* Appends those in a JSON object, or in a Markdown table of names and values. Other text has none. */
void text_hparams_parse(struct bytes text, hparam_list *out);
/* The same for the text in a summary of one value. */
void text_hparams_decode(struct bytes summary, hparam_list *out);
/* Masks the secrets in a value, if it is text and its tag suggests hyperparameters. */
void text_hparams_mask(struct logged_value *value, struct arena *arena);
