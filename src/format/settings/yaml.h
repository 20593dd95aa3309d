/* A YAML mapping of settings, through libyaml. */
#pragma once

#include "base/error.h"
#include "data/hparam.h"

/* Appends the scalars and the lists of scalars, with nested keys joined by a slash. Python's objects are passed over,
 * and an alias is followed only to a scalar, so nothing is multiplied. On failure, what came before is kept, and
 * *offset is about where the fault lies. */
bool yaml_settings(struct bytes text, hparam_list *out, uint64_t *offset, struct error *err);
