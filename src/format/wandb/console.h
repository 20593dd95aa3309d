/* A run's console output, put together from its fragments. Any thread. */
#pragma once

#include "format/log_format.h"

/* The lines that end after ref->since and no later than the entry, as a terminal would leave them: without escape
 * sequences, and without what a carriage return has overwritten. */
bool wandb_console_read(const struct entry_ref *ref, struct source *source, struct arena *arena,
                        struct logged_value *out, struct error *err);
/* For a run that has failed: sets the cause and the detail, if what it printed last shows them. */
void wandb_console_explain(struct source *source, uint64_t exit_offset, struct log_facts *facts);
