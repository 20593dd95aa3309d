/* The model's checkpoints, by run and in the order of their steps. No I/O; main thread only. */
#pragma once

#include "model/model.h"

struct listed_checkpoint checkpoint_describe(const struct asset *a);
/* What a script would load: the numbered folder that it has to itself, or else its file or prefix. */
struct bytes checkpoint_address(const struct listed_checkpoint *c);
/* The same for files whose paths differ only in their numbers, other than that of a fold, a seed or a rank. */
uint64_t checkpoint_family(const struct name *path);
/* Finds the steps that only a whole list shows, and sorts it. Within a group, those with no step come last, the oldest
 * first. */
void checkpoints_put_in_order(listed_checkpoints *all);
/* Replaces the list, in that order. */
void checkpoints_list(listed_checkpoints *out, const struct model *m, bool (*is_wanted)(const struct asset *));
/* A Keras job saves its whole model as one. */
bool asset_is_checkpoint(const struct asset *a);
/* Whether it is a graph with its weights inside, which can be opened as a checkpoint. */
bool asset_holds_weights(const struct asset *a);
/* The checkpoints or, if there are none, such graphs. */
void weights_in_order(listed_checkpoints *out, const struct model *m);
bool model_has_weights(const struct model *m);
/* Positive if the first is the later one: by step if both have one in the same group, and else by age. */
int checkpoints_compare_progress(const struct listed_checkpoint *a, const struct listed_checkpoint *b);
/* What one in that list follows, or NULL. A run may save several models at each step, so a name that differs only in
 * its numbers comes first. One with no step follows only what is older. */
const struct listed_checkpoint *checkpoint_before(const listed_checkpoints *all, size_t index);
