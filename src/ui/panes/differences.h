/* Comparing the open graph or checkpoint with another: a menu to choose that one, and a popup of the differences. */
#pragma once

#include "model/graph_source.h"
#include "ui/ui_state.h"

/* A graph or a checkpoint. The comparison reads it afresh, so it borrows nothing from a view. */
struct comparable {
    const struct name *label;
    struct graph_source graph;     /* unless it is a checkpoint */
    size_t member;                 /* which of the source's graphs */
    const struct name *elsewhere;  /* see checkpoint_elsewhere */
    const struct name *checkpoint; /* a path; NULL for a graph */
};

/* Compares all[open] with the only other one, or else asks with which. The one that is listed first is A. */
void differences_open(struct ui_state *ui, const struct comparable *all, size_t count, size_t open);
