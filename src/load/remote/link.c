#include "load/remote/link.h"

#include "base/clock.h"
#include "base/limits.h"
#include "data/secrets.h"
#include "load/remote/address.h"
#include "load/remote/connection.h"
#include "os/wakeup.h"

#include <math.h>
#include <poll.h>

/* Servers ban an address from which logins keep failing, so a refusal is followed by a long pause. */
enum { LONGEST_PAUSE_SECONDS = 60, REFUSED_PAUSE_SECONDS = 600, QUICK_TRIES = 3 };
#define FIRST_PAUSE_SECONDS 0.25

struct host_link {
    struct host host; /* only its name, and how its runs are named */
    struct far_request request;
    struct pool *pool;
    struct message_sink sink;
    pthread_t thread;
    struct orders orders;
    struct receiver receiver; /* belongs to the thread */
    atomic_uint unasked;

    struct link_news news; /* the last to reach the main thread, without its messages */
    bool has_news;
};

struct delivery {
    struct job job;
    struct host_link *link;
    struct link_news news;
};

static pthread_mutex_t links_lock = PTHREAD_MUTEX_INITIALIZER;
static struct map links; /* by host */

static void set_link(const struct name *host, struct host_link *l)
{
    pthread_mutex_lock(&links_lock);
    map_put(&links, map_key(host), l);
    pthread_mutex_unlock(&links_lock);
}

static void finish_delivery(struct job *job)
{
    struct delivery *const d = (struct delivery *)job;
    struct host_link *const l = d->link;
    VEC_EACH (i, &d->news.messages)
        message_send(&l->sink, d->news.messages.at[i]);
    VEC_FREE(&d->news.messages);
    l->news = d->news;
    l->has_news = true;
    free(d);
}

static void deliver(void *link, struct link_news news)
{
    struct delivery *const d = xmalloc(sizeof *d);
    *d = (struct delivery){{.finish = finish_delivery}, link, news};
    pool_post(d->link->pool, &d->job);
}

static void free_job(struct job *job)
{
    free(job);
}

static void wake(void *link)
{
    struct job *const job = xcalloc(1, sizeof *job);
    job->finish = free_job;
    pool_post(((struct host_link *)link)->pool, job);
}

static void answer_fetch(void *link, uint64_t number, struct bytes entries)
{
    orders_answer_fetch(&((struct host_link *)link)->orders, number, entries);
}

/* Ends early on a refresh, or when told to stop. */
static struct order_state pause_for(struct host_link *l, double seconds, uint64_t refreshes)
{
    const double deadline = clock_steady() + seconds;
    struct order_state state;
    while (!(state = orders_state(&l->orders)).is_to_stop && state.refreshes == refreshes &&
           clock_steady() < deadline) {
        poll(&(struct pollfd){.fd = l->orders.wake_fd, .events = POLLIN}, 1, clock_timeout_ms(deadline));
        wakeup_clear(l->orders.wake_fd);
    }
    return state;
}

static void *keep_connected(void *link)
{
    struct host_link *const l = link;
    const struct load_options *const load = &l->request.load;
    const double patience = load->host_patience > 0 ? load->host_patience : LIMIT_SILENT_SECONDS;
    struct connection_plan plan = {&l->request, &l->orders, &l->receiver, patience, true, wake};
    double pause = FIRST_PAUSE_SECONDS;
    for (int tries = 0;; tries++) {
        struct error cause = {""};
        const double start = clock_steady();
        const enum connection_end end = connection_run(&plan, &cause);
        struct order_state state = orders_state(&l->orders);
        /* Whoever is waiting for the first load goes on waiting through a few cuts. */
        const bool goes_on = end == END_CUT && !l->receiver.has_had_all && tries < QUICK_TRIES;
        const uint64_t refreshes = state.refreshes;
        l->unasked += end == END_UNASKED;
        const char *const advice = end == END_UNASKED && load->has_screen ? "; press r to answer it" : "";
        if (!state.is_to_stop)
            receiver_lose(&l->receiver, goes_on ? NULL : name_format("%s%s", cause.text, advice), refreshes);
        /* Only now, so that a mode whose fetch fails also learns that the host is lost. */
        orders_set_connected(&l->orders, false);
        pause = clock_steady() - start > LONGEST_PAUSE_SECONDS ? FIRST_PAUSE_SECONDS : pause;
        const bool gives_up = !goes_on && load->watch == WATCH_ONCE;
        state = pause_for(l,
                          gives_up             ? (double)INFINITY
                          : end >= END_REFUSED ? REFUSED_PAUSE_SECONDS
                                               : pause,
                          refreshes);
        if (state.is_to_stop)
            return NULL;
        pause = fmin(2 * pause, LONGEST_PAUSE_SECONDS);
        /* A prompt that nobody is there to answer would hold up the other hosts. */
        plan.may_ask = goes_on || (load->has_screen && state.refreshes != refreshes);
    }
}

static struct far_request request_of(const struct name *host, const struct load_options *options)
{
    struct far_request r = {.load = *options, .shows_secrets = secrets_are_shown()};
    r.load.names_by_path = options->path_count > 1;
    for (size_t i = 0; !load_is_of_jobs(options) && i < options->path_count; i++)
        if (options->hosts[i] == host)
            VEC_PUSH(&r.paths, name_of(address_far_path(options->paths[i], host)));
    return r;
}

struct host_link *link_start(const struct name *host, const struct load_options *options, struct pool *pool,
                             struct message_sink sink)
{
    struct host_link *const l = xmalloc(sizeof *l);
    const struct link_status status = {.names_runs = options->path_count > 1};
    *l = (struct host_link){
        {host, status},
        request_of(host, options),
        pool,
        sink,
        .receiver = {host, status, deliver, answer_fetch, l, !options->has_screen && options->watch != WATCH_ONCE}};
    orders_init(&l->orders);
    message_send(&sink, (struct model_message){MESSAGE_LINK, .link = status, .host = host});
    set_link(host, l);
    l->thread = thread_start(keep_connected, l);
    return l;
}

void link_stop(struct host_link *l)
{
    orders_stop(&l->orders);
    pthread_join(l->thread, NULL);
    set_link(l->host.name, NULL);
}

void link_free(struct host_link *l)
{
    message_send(&l->sink, (struct model_message){MESSAGE_FORGET, .host = l->host.name});
    receiver_free(&l->receiver);
    orders_free(&l->orders);
    VEC_FREE(&l->request.paths);
    free(l);
}

void link_add_progress(struct host_link *l, struct load_progress *all)
{
    const struct order_state state = orders_state(&l->orders);
    const struct load_progress *const own = &l->news.progress;
    const bool is_current = l->has_news && l->news.refreshes == state.refreshes;
    all->idle = all->idle && is_current && own->idle;
    all->scanning = all->scanning || !is_current || own->scanning;
    all->knows_writers = all->knows_writers && is_current && own->knows_writers;
    all->bytes_done += own->bytes_done;
    all->bytes_total += own->bytes_total;
    all->awaited_host = all->awaited_host || l->has_news ? all->awaited_host : l->host.name;
    all->wants_terminal = all->wants_terminal || state.terminal == TERMINAL_WANTED;
    all->stray_prompts += l->unasked;
}

void link_refresh(struct host_link *l)
{
    orders_refresh(&l->orders);
}

void link_prefer(struct host_link *l, const struct name *run)
{
    const struct bytes own = host_own_run(&l->host, name_bytes(run));
    if (!l->host.link.names_runs || own.len < run->len)
        orders_prefer(&l->orders, name_intern(own));
}

void link_lend_terminal(struct host_link *l)
{
    orders_grant_terminal(&l->orders);
}

bool link_fetch(const struct entry_ref *refs, size_t count, struct buffer *entries, struct error *err)
{
    pthread_mutex_lock(&links_lock);
    struct host_link *const l = map_get(&links, map_key(refs->host));
    pthread_mutex_unlock(&links_lock);
    entry_refs there = {0};
    /* Each entry on a lost host comes here with thousands that are to follow it. */
    const bool is_connected = l && orders_state(&l->orders).is_connected;
    for (size_t i = 0; is_connected && i < count; i++) {
        VEC_PUSH(&there, refs[i]);
        there.at[i].path = name_intern(host_own_path(&l->host, name_bytes(refs[i].path)));
    }
    const bool is_fetched = is_connected && orders_fetch(&l->orders, there, entries);
    VEC_FREE(&there);
    return is_fetched || FAIL(err, "%s: the connection is lost", refs->host->text);
}
