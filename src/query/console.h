/* Finding one's way in what a job printed. A console is a strand, since each file is read by itself. Main thread only.
 */
#pragma once

#include "model/model.h"

/* The run's own consoles, and then those that its job shares with others. NULL past the last. */
const struct strand *run_console_at(const struct run *run, size_t index);
/* NULL if the run has none in that file. */
const struct strand *run_console_in(const struct run *run, const struct name *path);
/* The next of the run's, or the first after the last. */
const struct strand *console_after(const struct run *run, const struct strand *console);
/* The one that holds its failure, or else its curves, or else the last. */
const struct strand *run_main_console(const struct run *run);

/* The first entry that was printed at a point of the console's run, or NO_POINT if the console cannot tell. */
uint64_t console_entry_at(const struct strand *console, struct point point);
/* The step of the run at which an entry was printed. False if that is not known. */
bool console_step_at(const struct strand *console, uint64_t entry, int64_t *step);
