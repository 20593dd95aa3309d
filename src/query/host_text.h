/* What is said of the hosts. */
#pragma once

#include "base/error.h"
#include "model/model.h"

/* The numbers of jobs on all of them together, without any GPUs. */
struct host_status hosts_jobs(const struct model *m);
/* Why no run, or not every job, is shown. */
struct error jobs_remark(const struct model *m, bool has_paths);

/* What the user has been told of each host. A zeroed one is ready. */
struct host_news {
    struct map causes; /* a host -> why it was last said to be lost */
    struct map notices;
};

enum host_event { HOST_IS_UNCHANGED, HOST_WAS_ALTERED, HOST_IS_LOST, HOST_IS_BACK };

/* The next thing to say of the host, which from then on counts as said. */
enum host_event host_news_next(struct host_news *news, const struct host *host, struct error *text);

/* The ssh command that runs tftop there with these options, on paths that start with HOST:. */
void host_put_command(struct buffer *out, const struct host *host, const name_list *options, const name_list *paths);
