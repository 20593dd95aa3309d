/* How many jobs a pool runs at once. */
#include "base/alloc.h"
#include "base/clock.h"
#include "base/pool.h"
#include "support/loaded.h"
#include "support/test.h"

#include <poll.h>
#include <semaphore.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 2, MOST = 6, JOBS = 20 };

/* Its jobs sleep until they are let through, as reads do on a dead mount. */
struct gate {
    sem_t permits;
    atomic_int waiting, most_waiting;
    int finished;
};

struct gated_job {
    struct job job;
    struct gate *gate;
};

static void wait_at_gate(struct job *job)
{
    struct gate *const g = ((struct gated_job *)job)->gate;
    const int waiting = ++g->waiting;
    for (int most = g->most_waiting; most < waiting && !atomic_compare_exchange_weak(&g->most_waiting, &most, waiting);)
        continue;
    sem_wait(&g->permits);
    g->waiting--;
}

static void count_finished(struct job *job)
{
    ((struct gated_job *)job)->gate->finished++;
    free(job);
}

static void submit(struct pool *p, struct gate *g, int jobs)
{
    for (int i = 0; i < jobs; i++) {
        struct gated_job *const j = xcalloc(1, sizeof *j);
        *j = (struct gated_job){{.run = wait_at_gate, .finish = count_finished}, g};
        pool_submit(p, &j->job);
    }
}

static void let_through(struct gate *g, int jobs)
{
    for (int i = 0; i < jobs; i++)
        sem_post(&g->permits);
}

#define COLLECT_UNTIL(p, condition)                                          \
    for (const double deadline = load_deadline(); !(condition);) {           \
        assert_that(clock_steady() < deadline, "gave up on %s", #condition); \
        poll(&(struct pollfd){.fd = pool_fd(p), .events = POLLIN}, 1, 20);   \
        pool_collect(p, deadline);                                           \
    }

TEST(an_elastic_pool_grows_to_its_limit_while_jobs_sleep_and_shrinks_afterwards)
{
    struct gate g = {0};
    sem_init(&g.permits, 0, 0);
    struct pool *const p = pool_create_elastic(THREADS, MOST);
    assert_false(pool_is_stretched(p));
    submit(p, &g, JOBS);
    COLLECT_UNTIL(p, g.waiting == MOST)
    assert_true(pool_is_stretched(p));
    let_through(&g, JOBS);
    COLLECT_UNTIL(p, g.finished == JOBS)
    assert_int_equal(g.most_waiting, MOST);

    /* With their permits ready, these do not sleep. */
    let_through(&g, JOBS);
    for (int i = 1; i <= JOBS; i++) {
        submit(p, &g, 1);
        COLLECT_UNTIL(p, g.finished == JOBS + i)
    }
    assert_false(pool_is_stretched(p));
    pool_destroy(p);
}

TEST(a_plain_pool_keeps_its_size_while_jobs_sleep)
{
    struct gate g = {0};
    sem_init(&g.permits, 0, 0);
    struct pool *const p = pool_create_elastic(THREADS, THREADS);
    submit(p, &g, JOBS);
    for (int i = 1; i <= JOBS; i++) {
        COLLECT_UNTIL(p, g.waiting >= MIN(THREADS, JOBS - g.finished))
        let_through(&g, 1);
        COLLECT_UNTIL(p, g.finished == i)
    }
    assert_int_equal(g.most_waiting, THREADS);
    pool_destroy(p);
}

TEST(a_limit_on_threads_is_named)
{
    enum { NOBODY = 65534, CANNOT_LIMIT = 77 };
    int ends[2];
    int status = 0;
    char message[200] = "";
    assert_int_equal(pipe(ends), 0);
    const pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], STDERR_FILENO);
        /* The limit does not bind root. */
        if ((getuid() == 0 && setuid(NOBODY) != 0) || setrlimit(RLIMIT_NPROC, &(struct rlimit){0}) != 0)
            _exit(CANNOT_LIMIT);
        pool_create_elastic(THREADS, MOST);
        _exit(CANNOT_LIMIT); /* some sandboxes do not enforce it */
    }
    close(ends[1]);
    assert_true(read(ends[0], message, sizeof message - 1) >= 0 && waitpid(child, &status, 0) == child);
    close(ends[0]);
    if (WEXITSTATUS(status) == CANNOT_LIMIT)
        skip();
    assert_int_equal(WEXITSTATUS(status), 2);
    assert_contains(message, "out of threads");
}
