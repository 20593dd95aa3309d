/* What is said of the hosts. */
#pragma once

#include "base/error.h"
#include "model/model.h"

/* The numbers of jobs on all of them together, without any GPUs. */
struct host_status hosts_jobs(const struct model *m);
/* Why no run, or not every job, is shown. */
struct error jobs_remark(const struct model *m, bool has_paths);

/* The ssh command that runs tftop there with these options, on paths that start with HOST:. */
void host_put_command(struct buffer *out, const struct host *host, const name_list *options, const name_list *paths);
