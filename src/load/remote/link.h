/* Keeps up a connection to one host, on a thread of its own, and sends what arrives to the loader's sink. Main thread
 * only, but for link_fetch. */
#pragma once

#include "base/pool.h"
#include "load/remote/protocol.h"

struct host_link;

/* For all the PATHs that are on the host. Messages are sent from pool_collect. */
struct host_link *link_start(const struct name *host, const struct load_options *options, struct pool *pool,
                             struct message_sink sink);
/* Waits for the thread. Free the link once the pool is destroyed, and no fetch is under way. */
void link_stop(struct host_link *l);
void link_free(struct host_link *l);

/* Adds to what the loader has to report. */
void link_add_progress(struct host_link *l, struct load_progress *all);
/* A host that is lost is tried again at once. */
void link_refresh(struct host_link *l);
/* Does nothing for a run on another host. */
void link_prefer(struct host_link *l, const struct name *run);
/* If ssh has a question, waits until the user has answered it. */
void link_lend_terminal(struct host_link *l);

/* Waits for the first of these entries or more, all on one host, and appends them; see entry_bytes.h. Any thread. */
bool link_fetch(const struct entry_ref *refs, size_t count, struct buffer *entries, struct error *err);
