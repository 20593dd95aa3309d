/* The steps that model_apply and model_settle are made of. Internal to the model. */
#pragma once

#include "model/model.h"

/* NULL is this machine. */
struct host *model_obtain_host(struct model *m, const struct name *name);
struct log_file *model_add_file(struct model *m, struct host *host, const struct log_origin *origin, double modified);
/* Forgets what was read from the file. */
void model_empty_file(struct model *m, struct log_file *file);
void model_remove_file(struct model *m, struct log_file *file);
/* Also marks the file's run as changed. */
void model_set_status(struct model *m, struct log_file *file, const struct log_status *status);
/* Takes over the block, which follows all earlier ones from its file. */
void model_add_block(struct model *m, struct log_file *file, struct series_block block);
void model_set_writer(struct model *m, struct log_file *file, const struct log_writer *writer);
void model_note_write(struct log_file *file, double now);
void model_set_problem(struct model *m, struct path_problem problem);
void model_set_asset(struct model *m, struct asset asset);
void model_settle_assets(struct model *m);
