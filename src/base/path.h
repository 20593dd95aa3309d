/* Names with slashes in them: paths, runs, tags and name scopes. No I/O. */
#pragma once

#include "base/bytes.h"

/* What follows the last slash; all of it if there is none. */
struct bytes path_leaf(struct bytes path);
/* The same, as the end of the given text. */
const char *path_base(const char *path);
/* What follows the last dot of the leaf; empty if it has none. */
struct bytes path_extension(struct bytes path);
/* What comes before the leaf, with its slash; empty if there is none. */
struct bytes path_folder(struct bytes path);
/* The folder without its slash, and "." if there is none. */
struct bytes path_parent(struct bytes path);
/* The parent as a path that can be opened, to be freed. */
char *path_directory(const char *path);
/* To be freed. A name in "." is just the name. */
char *path_join(struct bytes directory, const char *name);
/* Without its final slashes, so that the root is empty. */
struct bytes path_trim(struct bytes path);
/* Without any "./" at its start. */
struct bytes path_without_dot(struct bytes path);
/* Whether the path is the folder or lies under it, comparing only their text. The folder has no final slash. */
bool path_is_within(struct bytes path, struct bytes folder);
