/* What the words before a printed number say about it. */
#pragma once

#include "format/console/shape.h"

enum name_role {
    NAME_VALUE,
    NAME_NOTHING, /* an estimate of the time left, a process id and their like */
    NAME_STEP,
    NAME_EPOCH,
    NAME_EPISODE,
    NAME_FOLD, /* a loop around the epochs */
};

struct name_meaning {
    enum name_role role;
    enum counter_kind kind; /* of a step */
    bool must_lead;         /* it is a counter only as a line's first item, as "steps" and "t" are */
    struct bytes word;      /* the part of the name that says so */
};

struct name_meaning name_meaning(struct bytes name);
/* Whether the name alone shows that its numbers come from a training. */
bool name_is_metric(struct bytes name);
/* The phase named by the last word that names one. Words that are joined, as in test_run or train.py, name none. */
enum phase phase_in_words(struct bytes text);
/* Takes off the words of a sentence that lead up to a name: "finished with a loss of" gives "loss". */
struct bytes name_without_prose(struct bytes words, bool is_assigned);
/* "Loss" in "Loss at step"; may be empty. */
struct bytes name_before_counter(struct bytes name, struct name_meaning counter);

bool word_is_unit(struct bytes word);
/* 0.001 for ms, 1000 for k, and 1 if it is not known. */
double unit_scale(struct bytes unit);
