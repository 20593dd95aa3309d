/* The field that gives a tensor's scale and zero point, which comes last in several modes. */
#pragma once

#include "data/quantization.h"
#include "model/model.h"
#include "report/rows.h"

/* Only if one of the files is in a format that has scales. */
void rows_add_quantization(struct rows *rows, const struct model *m);
/* Does nothing if the field was left out. `q` may be NULL. */
void row_quantization(struct rows *rows, const struct quantization *q);
