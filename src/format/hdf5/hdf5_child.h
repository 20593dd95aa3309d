/* The calls into libhdf5, which a damaged file can crash. Each is a confined_work, and runs in a child process. */
#pragma once

#include "io/confined.h"

/* Replies with JSON: {"error": TEXT}, or {"attributes": {NAME: TEXT}, "objects": [OBJECT]}. The attributes are the
 * root's, and empty if they are not one text. An OBJECT has "path", and may have its "name" attribute. A dataset also
 * has "dtype" and "shape", and "offset" if its elements lie plainly in the file, or "is_outside" if they are in
 * another. `request` points to a bool, which says whether to go below the root's members. */
confined_work hdf5_describe;

/* Replies with the elements of the dataset whose path is `request`, little-endian, and with a NUL after each string.
 * The reply is empty if they cannot be read. */
confined_work hdf5_read_dataset;
