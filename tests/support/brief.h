/* A model in one line of text, for tests that state all that a file should give. */
#pragma once

#include "support/loaded.h"

/* For each run: "name:" unless it is ".", tag=value@step for each current point, name=value for each hyperparameter,
 * and "!cause" for each damage, cut to 22 bytes. Valid until the next call. */
const char *model_in_brief(const struct model *m);
/* Writes a file under logs/ that was finished an hour ago. */
void put_finished(const char *name, const char *content);
/* Loads logs/, whole and in pieces, compares it, and removes it. */
void assert_logs_are(const char *expected);
/* The two above. */
void assert_reads(const char *name, const char *content, const char *expected);
