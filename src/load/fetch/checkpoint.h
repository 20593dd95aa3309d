/* Finding and opening checkpoints in any format. Locating and opening block, and any thread may do them. */
#pragma once

#include "format/weights.h"
#include "model/graph_source.h"

/* The file to open for the checkpoint that a path refers to, to be freed; NULL if there is none. The path may be any of
 * a checkpoint's files, a directory, which means its latest, or a graph or log, which means the one beside it. *note is
 * a warning that names its file, or else empty. */
char *checkpoint_locate(const char *path, struct error *note);
/* The prefix of the path that users call the checkpoint, as weights_prefix gives it. Does no I/O. */
struct bytes checkpoint_prefix(const char *path);
/* Lists the tensors of a located checkpoint, as weights_list does. */
bool checkpoint_open(struct weights *w, const char *path, struct error *err);
/* For a checkpoint of many files, whether their directory does. */
bool checkpoint_exists(const char *path);

/* Whether the checkpoint can be found from its directory, or from a graph beside it, as TensorFlow's can. */
bool checkpoint_is_locatable(const struct asset *a);

/* For graphs with no checkpoint beside them: if just one run has graphs and just one has checkpoints, the two belong
 * together, and this is a path for checkpoint_locate. Otherwise NULL. Main thread only. */
const struct name *checkpoint_elsewhere(const struct model *m, const graph_sources *graphs);
/* A checkpoint also gives access to the graph that was saved with it. Adds that graph for each run that has none in the
 * list. */
void checkpoints_add_graphs(const struct model *m, graph_sources *sources);
