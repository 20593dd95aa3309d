/* Findings in words, for the screen and for the modes that print. */
#pragma once

#include "base/buffer.h"
#include "model/findings/findings.h"

/* Appends the evidence, as a sentence that does not need the finding's step beside it. */
void finding_put_detail(struct buffer *out, const struct run *run, const struct finding *f);
/* A bit for each kind among them. */
unsigned finding_kinds(struct finding_list findings);
/* The names of those kinds, with commas between them; NULL for none. */
const struct name *finding_kinds_name(unsigned kinds);
/* The kind with that name, as its bit; 0 if there is none. */
unsigned finding_kind_named(struct bytes name);
