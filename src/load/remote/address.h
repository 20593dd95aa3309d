/* PATHs of the form HOST:PATH. */
#pragma once

#include "base/error.h"
#include "base/name.h"

/* Sets the host that the PATH is on, as it was typed, or NULL for this machine. Looks for a local file of that name.
 * False if the host's name could make ssh run something. */
bool address_find_host(const char *path, const struct name **host, struct error *err);
/* What follows HOST:, or "." if nothing does. */
const char *address_far_path(const char *path, const struct name *host);
/* The words that stand in for ssh, or NULL. */
const char *address_wrapper(void);
