/* How the strands of one run are named, and which of them are shown. Internal to the model. */
#pragma once

#include "model/model.h"

struct linking {
    struct run *run;
    bool has_phases;      /* its files hold several phases, so their tags need a prefix */
    bool has_sources;     /* it has several sources, so some tags may be duplicates */
    bool has_replaced;    /* some hyperparameters may have been replaced */
    struct map tags;      /* a tag -> a strand of the highest-priority source that has it */
    struct map metrics;   /* the same for a metric */
    struct map spellings; /* a spelling_key -> its tag, or this map's address if there are several */
    struct map hparams;   /* the words of a hyperparameter's name -> the first source of the job that has it */
};

/* Set `run`, and zero the rest. */
void linking_start(struct linking *l);
void linking_end(struct linking *l);

/* Each metric comes from the files for which this is lowest. */
uint32_t precedence_of(const struct log_file *file);
const struct name *tag_in_run(const struct linking *l, const struct strand *strand);
/* The strand of a higher-priority source that has the tag or the metric; NULL if there is none. Two curves in one
 * source are two metrics, however they are spelled. */
const struct strand *original_of(const struct linking *l, const struct strand *strand);
/* Whether it is part of a series at all, unlike a hyperparameter that was replaced or that an earlier source has. */
bool strand_is_listed(const struct linking *l, const struct strand *strand);
