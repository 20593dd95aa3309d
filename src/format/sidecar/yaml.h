/* A YAML mapping of hyperparameters, through libyaml. */
#pragma once

#include "base/error.h"
#include "data/hparam.h"

/* Appends the values, with nested keys joined by a slash and lists as text. Aliases and merges are followed, and tags
 * are ignored. On failure *err is set, what came before is kept, and *offset is about where the fault lies. */
void yaml_hparams(struct bytes text, hparam_list *out, uint64_t *offset, struct error *err);
/* Appends the items of a list such as Hydra's overrides, each a text of the form NAME=VALUE, up to any fault. */
void yaml_assignments(struct bytes text, hparam_list *out);
