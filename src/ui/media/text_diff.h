/* Lays out how two texts differ. Any thread. */
#pragma once

#include "ui/widget/doc.h"

struct diff_counts {
    size_t removed, added;
};

/* Unless `whole`, long stretches without a change are folded away. */
struct diff_counts text_diff_layout(struct doc *doc, struct bytes before, struct bytes after, bool whole);
