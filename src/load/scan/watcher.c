#include "load/scan/watcher.h"

#include "base/clock.h"
#include "base/vec.h"
#include "os/wakeup.h"

#include <math.h>
#include <poll.h>
#include <unistd.h>

/* After acting on an event, further ones are left to gather: a busy writer sends thousands a second. */
#define GATHER_SECONDS 0.2

struct news {
    struct job job;
    struct watcher *watcher;
    VEC(struct file_change) changes;
    uint64_t requests_done;
};

/* To add a path, or with none to sweep. */
struct request {
    const struct name *path;
    bool is_outside;
};

struct watcher {
    struct pool *pool;
    pthread_t thread;
    int wake_fd;
    atomic_bool stopping;
    pthread_mutex_t lock;
    VEC(struct request) requests;

    /* The watcher thread's. */
    struct scanner *scanner;
    struct news *news;

    /* The main thread's. */
    file_change_handler *handler;
    void *context;
    uint64_t requests_made, requests_done; /* the first sweep is one */
};

static void deliver(struct job *job)
{
    struct news *const news = (struct news *)job;
    struct watcher *const w = news->watcher;
    for (size_t i = 0; !job->cancelled && i < news->changes.len; i++)
        w->handler(w->context, &news->changes.at[i]);
    w->requests_done = MAX(w->requests_done, news->requests_done);
    VEC_FREE(&news->changes);
    free(news);
}

static struct news *pending_news(struct watcher *w)
{
    if (!w->news) {
        w->news = xcalloc(1, sizeof *w->news);
        w->news->job.finish = deliver;
        w->news->watcher = w;
    }
    return w->news;
}

static void post(struct watcher *w)
{
    if (w->news)
        pool_post(w->pool, &w->news->job);
    w->news = NULL;
}

static void gather(void *context, const struct file_change *change)
{
    struct watcher *const w = context;
    struct news *const news = pending_news(w);
    VEC_PUSH(&news->changes, *change);
}

/* Returns how many there were. */
static size_t take_requests(struct watcher *w)
{
    pthread_mutex_lock(&w->lock);
    const size_t count = w->requests.len;
    for (size_t i = 0; i < count; i++) {
        if (w->requests.at[i].path)
            scanner_add_path(w->scanner, w->requests.at[i].path, w->requests.at[i].is_outside);
        else if (!i || w->requests.at[i - 1].path)
            scanner_sweep(w->scanner);
    }
    w->requests.len = 0;
    pthread_mutex_unlock(&w->lock);
    return count;
}

static void *watch(void *argument)
{
    struct watcher *const w = argument;
    uint64_t started = 1;
    uint64_t finished = 0;
    double listens_from = 0;
    while (!w->stopping) {
        started += take_requests(w);
        const double due = scanner_poll(w->scanner);
        if (finished != started && !scanner_is_sweeping(w->scanner))
            pending_news(w)->requests_done = finished = started;
        post(w);
        const bool listens = clock_steady() >= listens_from;
        struct pollfd fds[] = {{.fd = listens ? scanner_events_fd(w->scanner) : -1, .events = POLLIN},
                               {.fd = w->wake_fd, .events = POLLIN},
                               {.fd = scanner_results_fd(w->scanner), .events = POLLIN}};
        poll(fds, COUNT_OF(fds), clock_timeout_ms(listens ? due : fmin(due, listens_from)));
        if (fds[0].revents) {
            scanner_take_events(w->scanner);
            listens_from = clock_steady() + GATHER_SECONDS;
        }
        if (fds[1].revents)
            wakeup_clear(w->wake_fd);
    }
    return NULL;
}

struct watcher *watcher_start(struct pool *pool, struct scan_paths paths, enum watch_mode mode,
                              file_change_handler *handler, void *context)
{
    struct watcher *const w = xcalloc(1, sizeof *w);
    w->pool = pool;

    w->handler = handler;
    w->context = context;
    w->requests_made = 1;
    pthread_mutex_init(&w->lock, NULL);
    w->wake_fd = pool_wakeup_create();
    w->scanner = scanner_create(paths, mode, gather, w);
    w->thread = thread_start(watch, w);
    return w;
}

static void ask(struct watcher *w, struct request request)
{
    pthread_mutex_lock(&w->lock);
    VEC_PUSH(&w->requests, request);
    pthread_mutex_unlock(&w->lock);
    w->requests_made++;
    wakeup_signal(w->wake_fd);
}

void watcher_sweep(struct watcher *w)
{
    ask(w, (struct request){0});
}

void watcher_add_path(struct watcher *w, const struct name *path, bool is_outside)
{
    ask(w, (struct request){path, is_outside});
}

bool watcher_is_idle(const struct watcher *w)
{
    return w->requests_done == w->requests_made;
}

void watcher_stop(struct watcher *w)
{
    w->stopping = true;
    wakeup_signal(w->wake_fd);
    pthread_join(w->thread, NULL);
}

void watcher_free(struct watcher *w)
{
    scanner_destroy(w->scanner);
    close(w->wake_fd);
    pthread_mutex_destroy(&w->lock);
    VEC_FREE(&w->requests);
    free(w);
}
