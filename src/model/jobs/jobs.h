/* Joins the sources of one job, on the evidence in man/jobs.roff. A source is a file set, and the result is each set's
 * `membership` and `offered`. It depends only on what the files hold, not on the order in which they came. Internal
 * to the model. */
#pragma once

#include "model/file_set.h"

struct jobs *jobs_create(void);
/* After the set has been arranged. */
void jobs_note_change(struct jobs *j, struct file_set *set);
/* Before the set is freed. */
void jobs_note_removal(struct jobs *j, struct file_set *set);
/* Appends the sets whose membership or offers have changed. Returns whether any source has changed what it says of
 * where its job writes. With `apart`, nothing is joined. */
bool jobs_update(struct jobs *j, bool apart, set_list *changed);
void jobs_free(struct jobs *j);
