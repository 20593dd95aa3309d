/* The part of a run's details that is about its process and its Slurm job. */
#pragma once

#include "ui/ui_state.h"
#include "ui/widget/doc.h"

/* Writes nothing if neither is known. The values start at `column`. */
void job_details_write(struct doc *doc, int column, const struct ui_state *ui, const struct run *run);
