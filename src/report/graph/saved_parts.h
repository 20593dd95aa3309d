/* The models and checkpoints that a directory holds, but for those that a later step has replaced. */
#pragma once

#include "graph/compare/pairing.h"
#include "model/graph_source.h"

struct saved_part {
    const struct name *name; /* from the directory down */
    const struct name *path;
    bool is_graph;
    struct graph_source graph;
    const struct name *elsewhere; /* as in struct compared_model */
    uint64_t moment;              /* the same for parts with one step, or a word such as "best"; 0 if it has neither */
    const struct saved_part *partner;
};

typedef VEC(struct saved_part) saved_parts;

void saved_parts_list(saved_parts *out, const struct model *m);
/* Sets the partners. False if the directories are not alike, so that one model of each is all that can be compared. */
bool saved_parts_pair(saved_parts *const lists[SIDES]);
/* For one with no partner: whether it is from another point in the training than any that has one. */
bool saved_part_is_of_another_time(const saved_parts *all, const struct saved_part *part);
/* Whether it is another model than the one in the file that was used, and not the same at another time. */
bool saved_part_is_passed_over(const saved_parts *all, const struct saved_part *part, const struct name *used);
