/* A JSON object of hyperparameters, as hyperparameters. */
#pragma once

#include "data/hparam.h"
#include "format/json/json.h"
#include "format/json/json_scan.h"

/* Appends the members, with the keys of nested objects joined by "/". Those past the limit on their number are left
 * out.
 */
void json_hparams(const json_object *object, hparam_list *out);
void json_hparams_scanned(const struct scanned *object, hparam_list *out);

/* The same for any value, whose name is in the buffer; that is left changed. */
void json_hparams_under(struct buffer *name, char separator, json_object *value, hparam_list *out);
