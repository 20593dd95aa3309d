#include "load/scan/scanner.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/limits.h"
#include "base/pool.h"
#include "load/scan/scan_tree.h"

/* Quick calls go to a worker many at a time. A job that proves slow hands the rest back. */
#define JOB_SECONDS 0.002
enum { PROBES_IN_QUICK_JOB = 64, QUICK_JOBS = 4 };

struct scanner {
    struct scan_tree tree;
    struct pool *pool;
};

struct probe_job {
    struct job job;
    struct scan_tree *tree;
    struct scan_root *root;
    size_t count, done;
    struct probe_item items[];
};

static void run_probes(struct job *job)
{
    struct probe_job *const j = (struct probe_job *)job;
    const double deadline = clock_steady() + JOB_SECONDS;
    do
        probe_run(&j->items[j->done++].probe, &j->tree->watches);
    while (j->done < j->count && clock_steady() < deadline);
}

static void finish_probes(struct job *job)
{
    struct probe_job *const j = (struct probe_job *)job;
    j->root->jobs_out--;
    for (size_t i = 0; i < j->count; i++) {
        scan_tree_end_probe(j->tree, &j->items[i], i < j->done);
        probe_free(&j->items[i].probe);
    }
    free(j);
}

/* False if nothing is queued. */
static bool start_job(struct scanner *s, struct scan_root *root, size_t most)
{
    struct probe_job *j = NULL;
    for (struct scan_node *n; (!j || j->count < most) && (n = schedule_take(root));) {
        if (n->is_removed) {
            free(n);
            continue;
        }
        if (!j) {
            j = xmalloc(sizeof *j + most * sizeof j->items[0]);
            *j = (struct probe_job){{.run = run_probes, .finish = finish_probes}, &s->tree, root};
        }
        j->items[j->count++] = scan_tree_begin_probe(&s->tree, n);
    }
    root->jobs_out += j != NULL;
    if (j)
        pool_submit(s->pool, &j->job);
    return j != NULL;
}

double scanner_poll(struct scanner *s)
{
    struct scan_tree *const t = &s->tree;
    t->now = clock_steady();
    pool_collect(s->pool, t->now + JOB_SECONDS);
    const double due = schedule_advance(&t->schedule, t->now);
    const bool is_slow = pool_is_stretched(s->pool);
    /* A share of the workers for each PATH. */
    const size_t most_jobs = MAX(1, (is_slow ? LIMIT_CALLS_IN_FLIGHT : QUICK_JOBS) / MAX(t->roots.len, 1));
    VEC_EACH (i, &t->roots)
        while (t->roots.at[i]->jobs_out < most_jobs && start_job(s, t->roots.at[i], is_slow ? 1 : PROBES_IN_QUICK_JOB))
            continue;
    return due;
}

void scanner_add_path(struct scanner *s, const struct name *path, bool is_outside)
{
    scan_tree_add_later_root(&s->tree, path, is_outside);
}

void scanner_sweep(struct scanner *s)
{
    scan_tree_sweep(&s->tree);
}

bool scanner_is_sweeping(const struct scanner *s)
{
    return s->tree.sweeping > 0;
}

void scanner_take_events(struct scanner *s)
{
    if (s->tree.watches.queue >= 0)
        change_events_take(s->tree.watches.queue, scan_tree_take_event, &s->tree);
}

struct scanner *scanner_create(struct scan_paths paths, enum watch_mode mode, file_change_handler *handler,
                               void *context)
{
    struct scanner *const s = xmalloc(sizeof *s);
    *s = (struct scanner){
        {{0}, mode, handler, context, .watches.queue = mode == WATCH_PROMPTLY ? change_events_open() : -1},
        pool_create_elastic(1, LIMIT_CALLS_IN_FLIGHT)};
    scan_tree_add_roots(&s->tree, paths);
    scan_tree_sweep(&s->tree);
    return s;
}

void scanner_destroy(struct scanner *s)
{
    scan_tree_remove_all(&s->tree);
    pool_destroy(s->pool);
    scan_tree_free(&s->tree);
    free(s);
}

int scanner_results_fd(const struct scanner *s)
{
    return pool_fd(s->pool);
}

int scanner_events_fd(const struct scanner *s)
{
    return s->tree.watches.queue;
}
