/* Puts points into a model directly, with no files or threads. */
#pragma once

#include "model/model_edit.h"
#include "support/random.h"

typedef VEC(struct point) points;

/* Adds an empty event file to the run. */
struct log_file *points_add_file(struct model *m, const char *run, const char *path);
/* Appends a float64 point, at the wall time that goes with its step. */
void points_add(points *p, int64_t step, double value);
/* Adds the points to a scalar series and settles the model. Blocks hold `most` points, or given `r`, up to that many.
 */
const struct series *points_store(struct model *m, struct log_file *file, const char *tag, const points *p,
                                  struct random *r, size_t most);
/* The same, for the series "loss" of a new run, in full blocks. Frees the points. */
const struct series *points_as_run(struct model *m, points *p);
/* Bit for bit. */
bool point_equal(struct point a, struct point b);
