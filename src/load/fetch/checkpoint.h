/* Finding and opening checkpoints. The functions that take a path block, and any thread may call them. */
#pragma once

#include "format/tfbundle/bundle.h"
#include "model/graph_source.h"

/* The index of the checkpoint that a path stands for, to be freed; NULL if there is none. The path may be any of a
 * checkpoint's files, a `checkpoint` text file, a directory, which means its latest, or a graph or log, which means the
 * one beside it. *note is a warning that names its file, or else empty. */
char *checkpoint_locate(const char *path, struct error *note);

struct bytes checkpoint_prefix(const char *index);

/* Reads the index and the variables' names, and no other data. Returns whether it is usable. *err names the file and
 * the first thing that went wrong, and is otherwise empty. Free the bundle even on failure. */
bool checkpoint_open(struct bundle *b, const char *index, struct error *err);

/* For graphs with no checkpoint beside them: if just one run has graphs and just one has checkpoints, the two belong
 * together, and this is a path for checkpoint_locate. Otherwise NULL. Main thread only. */
const struct name *checkpoint_elsewhere(const struct model *m, const graph_sources *graphs);
/* Positive if the first of two checkpoints or other files is the later one. */
int checkpoint_compare_age(const struct asset *a, const struct asset *b);
