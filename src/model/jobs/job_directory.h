/* What the name of a source says about the directory of its job. */
#pragma once

#include "model/file_set.h"

struct job_directory {
    struct bytes directory; /* the name without the folders that loggers make; "." if nothing is left */
    bool may_be_project;    /* the logger puts every job's folder there, unless it is told otherwise */
};

struct job_directory job_directory_of(const struct name *name);
/* The id of a set that W&B or MLflow wrote, as a job would print it; else empty. */
struct bytes logger_id_of(const struct file_set *set);
/* Whether the set only adds to another run: Keras's validation/, or the folder that add_hparams makes. */
bool set_is_auxiliary(const struct file_set *set);
