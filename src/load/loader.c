#include "load/loader.h"

#include "base/clock.h"
#include "base/limits.h"
#include "base/path.h"
#include "format/console/rewrite.h"
#include "load/follow/follower.h"
#include "load/remote/link.h"
#include "load/scan/classifier.h"
#include "os/machine.h"

#include <math.h>
#include <poll.h>

enum { DEFAULT_PIECE_BYTES = 32 << 20 };
/* Settling a run costs as much for one changed file as for thousands. So while many files are being read, results
 * accumulate for REST_FACTOR times as long as the last flush took. */
enum { REST_FACTOR = 4, MANY_FILES = 16 };
#define LEAST_REST_SECONDS 0.002
#define LONGEST_REST_SECONDS 0.25

struct loader {
    struct load_options options;
    struct follow_context context;
    struct classifier classifier;
    struct watcher *watcher;
    struct monitor *monitor;
    struct map followers; /* by path */
    struct map opened;    /* the paths that the monitor has asked for */
    struct map outside;   /* the key of such a file, if it is followed as one outside the PATHs -> its path */
    struct map refused;   /* a path -> its latest struct file_change */
    VEC(struct host_link *) links;
    double rests_until;
};

/* The format matters only for a file that is not followed yet. */
static void follow(void *context, const struct file_change *change, const struct format *format)
{
    struct loader *const l = context;
    struct follower *follower = map_get(&l->followers, map_key(change->path));
    if (!follower && format && format->sources && !(format->sources & ~l->options.refused_sources))
        return;
    if (change->kind == FILE_CHANGED) {
        follower = follower ? follower : follower_create(&l->context, format, change);
        map_put(&l->followers, map_key(change->path), follower);
        follower_wake(follower, change->stamp.size, file_stamp_modified(&change->stamp));
    } else if (follower) {
        follower_remove(follower);
        map_put(&l->followers, map_key(change->path), NULL);
    }
}

static bool is_refused(const struct loader *l, const struct file_change *change)
{
    const struct log_format *const log = change->named_as ? change->named_as->log : NULL;
    if (!l->options.wants_run || (change->is_root && !change->named_as) || (log && log->hides_run_name))
        return false;
    return !l->options.wants_run(l->options.context, log && log->name_run && !change->is_root
                                                         ? log->name_run(change->run, change->path)
                                                         : change->run);
}

static void put_off(struct loader *l, const struct file_change *change)
{
    struct file_change *held = map_get(&l->refused, map_key(change->path));
    held = held ? held : xmalloc(sizeof *held);
    *held = *change;
    map_put(&l->refused, map_key(change->path), held);
}

/* A job's output may turn up under a PATH after all, or be opened by --running. */
static void stop_following_outside(struct loader *l, const struct file_change *change)
{
    const uint64_t key = file_key(change->stamp.device, change->stamp.inode);
    const struct name *const path = map_get(&l->outside, key);
    if (path)
        follow(l, &(struct file_change){FILE_GONE, .path = path}, NULL);
    map_put(&l->outside, key, NULL);
}

/* Each is followed only from its first report until it is gone, or found elsewhere. */
static void take_outside(struct loader *l, const struct file_change *change)
{
    const uint64_t key = file_key(change->stamp.device, change->stamp.inode);
    if (map_get(&l->opened, map_key(change->path)) == l && !map_get(&l->followers, map_key(change->path)))
        map_put_const(&l->outside, key, change->path);
    map_put_const(&l->opened, map_key(change->path), change->path);
    if (map_get(&l->outside, key) == change->path)
        follow(l, change, change->named_as);
}

static void take_change(void *context, const struct file_change *change)
{
    struct loader *const l = context;
    if (change->is_outside) {
        take_outside(l, change);
        return;
    }
    stop_following_outside(l, change);
    if (change->kind == FILE_PROBLEM)
        message_send(&l->context.sink,
                     (struct model_message){MESSAGE_PROBLEM, .problem = {change->path, change->cause}});
    else if (is_refused(l, change))
        put_off(l, change);
    else if (format_needs_only_name(change->named_as) || map_get(&l->followers, map_key(change->path)))
        follow(l, change, change->named_as);
    else
        classifier_take(&l->classifier, change);
}

static void open_path(void *context, const struct name *path, bool is_outside)
{
    struct loader *const l = context;
    struct follower *const follower = is_outside ? map_get(&l->followers, map_key(path)) : NULL;
    if (follower)
        follower_take_as_given(follower);
    if (follower || (is_outside && map_get(&l->opened, map_key(path))))
        return;
    if (is_outside)
        map_put(&l->opened, map_key(path), l);
    watcher_add_path(l->watcher, path, is_outside);
}

/* A reader may hold several files at once, so with too many readers, each would wait for another to free a
 * descriptor. */
static int most_readers(void)
{
    enum { OTHER_DESCRIPTORS = 12, EACH = 6, PLENTY = 1 << 20 };
    const uint64_t limit = machine_allow_descriptors();
    return MAX(((int)MIN(limit, PLENTY) - OTHER_DESCRIPTORS) / EACH, 1);
}

static bool is_first_on_its_host(const struct load_options *options, size_t path)
{
    size_t first = 0;
    while (load_host(options, first) != load_host(options, path))
        first++;
    return first == path;
}

static void start_watching(struct loader *l)
{
    const struct load_options *const options = &l->options;
    VEC(const char *) here = {0};
    for (size_t i = 0; i < options->path_count; i++) {
        if (!load_host(options, i))
            VEC_PUSH(&here, options->paths[i]);
        else if (is_first_on_its_host(options, i))
            VEC_PUSH(&l->links, link_start(load_host(options, i), options, l->context.pool, l->context.sink));
    }
    l->watcher =
        watcher_start(l->context.pool, (struct scan_paths){here.at, here.len, options->names_by_path || l->links.len},
                      options->watch, take_change, l);
    const struct monitor_options monitor = l->links.len && !here.len ? (struct monitor_options){0} : options->monitor;
    l->monitor = monitor_create(monitor, (struct monitor_context){&l->context, &l->followers, open_path, l});
    VEC_FREE(&here);
}

struct loader *loader_create(struct message_sink sink, const struct load_options *options)
{
    struct loader *const l = xcalloc(1, sizeof *l);
    const int most = most_readers();
    l->options = *options;
    rewrite_set_pattern(options->pattern);
    l->context = (struct follow_context){
        .sink = sink,
        .pool = pool_create_elastic(MIN(options->threads ? options->threads : pool_default_threads(), most),
                                    MIN(LIMIT_CALLS_IN_FLIGHT, most)),
        .spool = options->spool,
        .piece_bytes = options->piece_bytes ? options->piece_bytes : DEFAULT_PIECE_BYTES,
        .verify = options->verify,
        .refused_sources = options->refused_sources,
        .keep_following = options->watch != WATCH_ONCE,
        .next_retry = INFINITY,
    };
    l->classifier = (struct classifier){
        .sink = sink, .pool = l->context.pool, .found_log = follow, .context = l, .spool = options->spool};
    start_watching(l);
    return l;
}

void loader_destroy(struct loader *l)
{
    VEC_EACH (i, &l->links)
        link_stop(l->links.at[i]);
    watcher_stop(l->watcher);
    monitor_stop(l->monitor);
    size_t cursor = 0;
    for (struct follower *follower; (follower = map_next(&l->followers, &cursor));)
        follower_remove(follower);
    pool_destroy(l->context.pool);
    VEC_EACH (i, &l->links)
        link_free(l->links.at[i]);
    VEC_FREE(&l->links);
    watcher_free(l->watcher);
    monitor_free(l->monitor);
    successors_free(&l->context.successors);
    map_free(&l->opened);
    map_free(&l->outside);
    map_free(&l->followers);
    map_free_values(&l->refused);
    classifier_free(&l->classifier);
    free(l);
}

int loader_fd(const struct loader *l)
{
    return l->rests_until > 0 ? -1 : pool_fd(l->context.pool);
}

double loader_deadline(const struct loader *l)
{
    return l->rests_until > 0 ? l->rests_until : fmin(l->context.next_retry, monitor_deadline(l->monitor));
}

static bool has_read_all(const struct loader *l)
{
    return watcher_is_idle(l->watcher) && !l->context.busy && !l->classifier.busy;
}

static bool is_reading_many(const struct loader *l)
{
    return l->context.busy + l->classifier.busy > MANY_FILES || (l->links.len && !loader_progress(l).idle);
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
    successors_update(&l->context.successors);
    monitor_update(l->monitor, has_read_all(l));
    const double before = machine_thread_usage().cpu_seconds;
    l->context.sink.flush(l->context.sink.context);
    const double rest = fmin((machine_thread_usage().cpu_seconds - before) * REST_FACTOR, LONGEST_REST_SECONDS);
    l->rests_until = rest > LEAST_REST_SECONDS && is_reading_many(l) ? clock_steady() + rest : 0;
    return any;
}

void loader_wait(struct loader *l, double deadline)
{
    poll(&(struct pollfd){.fd = loader_fd(l), .events = POLLIN}, 1,
         clock_timeout_ms(fmin(deadline, loader_deadline(l))));
    loader_update(l, deadline);
    loader_lend_terminal(l);
}

void loader_lend_terminal(struct loader *l)
{
    VEC_EACH (i, &l->links)
        link_lend_terminal(l->links.at[i]);
}

struct load_progress loader_progress(const struct loader *l)
{
    const bool is_seeking = load_is_of_jobs(&l->options) && monitor_is_seeking(l->monitor);
    struct load_progress p = {has_read_all(l) && !is_seeking, is_seeking || !watcher_is_idle(l->watcher),
                              monitor_is_settled(l->monitor), l->context.bytes_done,
                              l->context.bytes_total,         l->refused.len};
    p.is_idle_here = p.idle;
    VEC_EACH (i, &l->links)
        link_add_progress(l->links.at[i], &p);
    return p;
}

void loader_stop_refusing(struct loader *l)
{
    l->options.wants_run = NULL;
    size_t cursor = 0;
    for (const struct file_change *change; (change = map_next(&l->refused, &cursor));)
        take_change(l, change);
    map_free_values(&l->refused);
}

void loader_refresh(struct loader *l)
{
    size_t cursor = 0;
    for (struct follower *follower; (follower = map_next(&l->followers, &cursor));)
        follower_refresh(follower);
    watcher_sweep(l->watcher);
    monitor_refresh(l->monitor);
    VEC_EACH (i, &l->links)
        link_refresh(l->links.at[i]);
}

void loader_prefer(struct loader *l, const struct name *run)
{
    pool_prefer(l->context.pool, run);
    VEC_EACH (i, &l->links)
        link_prefer(l->links.at[i], run);
}

static bool is_a_path(const struct load_options *load, const struct name *file)
{
    for (size_t i = 0; i < load->path_count; i++)
        if (name_is(file, load->paths[i]))
            return true;
    return false;
}

struct protected_dirs load_protected_dirs(const struct load_options *load, const struct model *model)
{
    struct protected_dirs dirs = {0};
    for (size_t i = 0; i < load->path_count; i++)
        if (!load_host(load, i))
            VEC_PUSH(&dirs.paths, xstrdup(load->paths[i]));
    VEC_EACH (i, &model->runs) {
        const struct run *const run = model->runs.at[i];
        if (run->files.len && !run->files.at[0]->host->name && run->files.at[0]->traits.role != ROLE_OUTSIDE &&
            !is_a_path(load, run->files.at[0]->path))
            VEC_PUSH(&dirs.paths, path_directory(run->files.at[0]->path->text));
    }
    return dirs;
}
