/* Chooses the few curves by which a source is compared with others. */
#pragma once

#include "model/jobs/job_source.h"

/* Replaces its curves, in which those of a tag are together, and its landmarks. */
void source_find_curves(struct job_source *s);
