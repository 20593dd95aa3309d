#include "load/loader.h"

#include "base/clock.h"
#include "load/follower.h"
#include "load/identifier.h"

#include <math.h>
#include <poll.h>

enum { DEFAULT_PIECE_BYTES = 32 << 20 };

struct loader {
    struct load_options options;
    struct follow_context context;
    struct identifier identifier;
    struct watcher *watcher;
    struct map followers; /* by path */
    size_t files_refused;
};

static void follow(void *context, const struct sighting *seen)
{
    struct loader *const l = context;
    struct follower *follower = map_get(&l->followers, map_key(seen->path));
    if (seen->kind == SIGHTING_CHANGED) {
        follower = follower ? follower : follower_create(&l->context, seen->run, seen->path);
        map_put(&l->followers, map_key(seen->path), follower);
        follower_wake(follower, seen->stamp.size, (double)seen->stamp.modified_ns / 1e9);
    } else if (follower) {
        follower_remove(follower);
        map_put(&l->followers, map_key(seen->path), NULL);
    }
}

static void take_sighting(void *context, const struct sighting *seen)
{
    struct loader *const l = context;
    if (seen->kind == SIGHTING_PROBLEM)
        model_set_problem(l->context.model, seen->path, seen->cause);
    else if (l->options.wants_run && !l->options.wants_run(l->options.context, seen->run))
        l->files_refused++;
    else if (seen->role == ROLE_EVENTS || map_get(&l->followers, map_key(seen->path)))
        follow(l, seen);
    else
        identifier_take(&l->identifier, seen);
}

struct loader *loader_create(struct model *model, const struct load_options *options)
{
    struct loader *const l = xcalloc(1, sizeof *l);
    l->options = *options;
    l->context = (struct follow_context){
        .model = model,
        .pool = pool_create(options->threads ? options->threads : pool_default_threads()),
        .piece_bytes = options->piece_bytes ? options->piece_bytes : DEFAULT_PIECE_BYTES,
        .verify = options->verify,
        .keep_following = options->watch != WATCH_ONCE,
        .next_retry = INFINITY,
    };
    l->identifier = (struct identifier){.model = model, .pool = l->context.pool, .found_events = follow, .context = l};
    l->watcher = watcher_start(l->context.pool, options->paths, options->path_count, options->watch, take_sighting, l);
    return l;
}

void loader_destroy(struct loader *l)
{
    watcher_stop(l->watcher);
    size_t cursor = 0;
    for (struct follower *follower; (follower = map_next(&l->followers, &cursor));)
        follower_remove(follower);
    pool_destroy(l->context.pool);
    watcher_free(l->watcher);
    model_free(l->context.model);
    map_free(&l->followers);
    map_free(&l->identifier.asked);
    free(l);
}

int loader_fd(const struct loader *l)
{
    return pool_fd(l->context.pool);
}

double loader_deadline(const struct loader *l)
{
    return l->context.next_retry;
}

bool loader_update(struct loader *l, double deadline)
{
    const double now = clock_steady();
    if (now >= l->context.next_retry) {
        l->context.next_retry = INFINITY;
        size_t cursor = 0;
        for (struct follower *follower; (follower = map_next(&l->followers, &cursor));)
            follower_tick(follower, now);
    }
    const bool any = pool_collect(l->context.pool, deadline);
    model_settle(l->context.model);
    return any;
}

void loader_wait(struct loader *l, double deadline)
{
    poll(&(struct pollfd){.fd = loader_fd(l), .events = POLLIN}, 1,
         clock_timeout_ms(fmin(deadline, loader_deadline(l))));
    loader_update(l, deadline);
}

struct load_progress loader_progress(const struct loader *l)
{
    const bool scanning = !watcher_is_idle(l->watcher);
    return (struct load_progress){!scanning && !l->context.busy && !l->identifier.busy, scanning, l->context.bytes_done,
                                  l->context.bytes_total, l->files_refused};
}

void loader_refresh(struct loader *l)
{
    watcher_sweep(l->watcher);
}

void loader_prefer(struct loader *l, const struct name *run)
{
    pool_prefer(l->context.pool, run);
}
