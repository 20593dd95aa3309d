/* Runs a scanner on a thread of its own, so that a dead mount can hold up nothing else. */
#pragma once

#include "base/pool.h"
#include "load/scan/scanner.h"

struct watcher;

/* The handler is called on the main thread, from pool_collect. */
struct watcher *watcher_start(struct pool *pool, struct scan_paths paths, enum watch_mode mode,
                              file_change_handler *handler, void *context);
/* Asks for everything to be looked at again. */
void watcher_sweep(struct watcher *w);
/* As scanner_add_path. */
void watcher_add_path(struct watcher *w, const struct name *path, bool is_outside);
/* Whether the handler has had all that was found by the first sweep, by those asked for, and in added paths. */
bool watcher_is_idle(const struct watcher *w);
/* Ends the thread. Free the watcher once the pool is destroyed. */
void watcher_stop(struct watcher *w);
void watcher_free(struct watcher *w);
