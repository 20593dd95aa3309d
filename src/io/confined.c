#include "io/confined.h"

#include "base/limits.h"
#include "io/procfs.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { REPLY_FD = 0, READ_BYTES = 64 << 10, STATM_BYTES = 64, STUCK_AFTER_MS = 100, MOST_TRIES = 16 };

static uint64_t addresses_in_use(void)
{
    struct buffer text = {0};
    const uint64_t pages =
        proc_read(getpid(), "statm", STATM_BYTES, &text) ? strtoull(buffer_text(&text), NULL, 10) : 0;
    buffer_free(&text);
    return pages * (uint64_t)getpagesize();
}

#define AT_MOST(amount) (&(struct rlimit){amount, amount})

/* The parent's handlers would tidy up the terminal, which is still in use. */
static void confine(int reply, uint64_t addresses)
{
    sigset_t none;
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    dup2(reply, REPLY_FD);
    closefrom(REPLY_FD + 1);
    setrlimit(RLIMIT_NOFILE, AT_MOST(0));
    setrlimit(RLIMIT_CORE, AT_MOST(0));
    setrlimit(RLIMIT_CPU, AT_MOST(LIMIT_CONFINED_CPU_SECONDS));
    if (addresses)
        setrlimit(RLIMIT_AS, AT_MOST(addresses + LIMIT_CONFINED_BYTES));
    alarm(LIMIT_CONFINED_SECONDS);
}

/* A mapping is safe here, where a file that is cut short kills only the child. */
static struct bytes map_range(const struct source *s, struct extent range)
{
    if (s->fd < 0)
        return bytes_at(s->window.data + range.offset, range.len);
    const uint64_t lead = range.offset % (uint64_t)getpagesize();
    const uint8_t *const start =
        mmap(NULL, lead + range.len, PROT_READ, MAP_PRIVATE, s->fd, (off_t)(range.offset - lead));
    if (start == MAP_FAILED)
        _exit(EXIT_FAILURE);
    return bytes_at(start + lead, range.len);
}

static _Noreturn void send_reply(struct bytes reply)
{
    for (ssize_t sent; reply.len && (sent = write(REPLY_FD, reply.data, reply.len)) > 0;)
        reply = bytes_from(reply, (size_t)sent);
    _exit(reply.len ? EXIT_FAILURE : EXIT_SUCCESS);
}

static bool can_read(int fd, int within_ms)
{
    return poll(&(struct pollfd){fd, POLLIN}, 1, within_ms) != 0;
}

/* A child that sleeps with nothing to say waits for a lock that another thread held at the fork, and for good. */
static bool gets_stuck(pid_t child, int reply)
{
    struct buffer text = {0};
    struct proc_stat stat;
    bool sleeps = false;
    while (!sleeps && !can_read(reply, STUCK_AFTER_MS))
        sleeps = proc_read(child, "stat", PROC_STAT_BYTES, &text) && proc_parse_stat(buffer_bytes(&text), &stat) &&
                 stat.state == 'S';
    buffer_free(&text);
    return sleeps && !can_read(reply, 0);
}

static void receive_reply(int fd, size_t limit, struct buffer *reply)
{
    ssize_t got;
    do {
        const size_t len = reply->len;
        got = read(fd, buffer_extend(reply, READ_BYTES), READ_BYTES);
        buffer_truncate(reply, len + (got > 0 ? (size_t)got : 0));
    } while (reply->len <= limit && (got > 0 || (got < 0 && errno == EINTR)));
}

bool confined_run(struct source *s, struct extent range, confined_work *work, const void *request, size_t limit,
                  struct buffer *reply, struct error *err)
{
    if (range.offset > s->size || range.len > s->size - range.offset)
        return FAIL(err, "cut short or still being written");
    for (int tries = 1;; tries++) {
        int ends[2];
        if (pipe2(ends, O_CLOEXEC) != 0)
            return FAIL(err, "%s", error_describe(errno));
        const uint64_t addresses = addresses_in_use();
        const pid_t child = fork();
        if (child == 0) {
            const struct bytes content = map_range(s, range);
            confine(ends[1], addresses ? addresses + range.len : 0);
            work(content, request, reply);
            send_reply(buffer_bytes(reply));
        }
        const int failure = errno;
        close(ends[1]);
        const bool is_stuck = child > 0 && tries < MOST_TRIES && gets_stuck(child, ends[0]);
        if (is_stuck)
            kill(child, SIGKILL);
        else
            receive_reply(ends[0], limit, reply);
        close(ends[0]);
        if (child < 0)
            return FAIL(err, "cannot start a process to read it: %s", error_describe(failure));
        int status = 0;
        while (waitpid(child, &status, 0) < 0 && errno == EINTR)
            continue;
        if (!is_stuck)
            return (!status && reply->len <= limit) ||
                   FAIL(err, "it is damaged: reading it crashed, or ran past the limits on time and memory");
    }
}
