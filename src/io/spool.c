#include "io/spool.h"

#include "base/alloc.h"
#include "base/pool.h"
#include "base/text_encoding.h"
#include "io/temp_dir.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define FILE_NAME "standard input"
enum { TEXT_SAMPLE = 4 << 10 };

static bool write_all(int fd, const char *data, size_t len)
{
    for (ssize_t written = 0; len; data += written, len -= (size_t)written)
        if ((written = write(fd, data, len)) < 0)
            return false;
    return true;
}

static void note_failure(struct spool *s)
{
    error_set(&s->error, "cannot copy standard input to %s: %s", s->path, error_describe(errno));
    s->has_failed = true;
}

static void *copy(void *argument)
{
    struct spool *const s = argument;
    static char block[64 << 10];
    char last = '\n';
    bool is_text = true;
    ssize_t len;
    /* The pipe is drained even once the disk is full, or else the job would block on it. */
    for (size_t copied = 0; (len = read(s->from, block, sizeof block)) > 0; copied += (size_t)len) {
        if (!s->has_failed && !write_all(s->to, block, (size_t)len))
            note_failure(s);
        is_text = is_text &&
                  (copied >= TEXT_SAMPLE || text_is_plain(bytes_at(block, MIN((size_t)len, TEXT_SAMPLE - copied))));
        last = block[len - 1];
    }
    /* When the pipe closes, the last line of a text is complete, so add its missing newline. */
    if (!s->has_failed && (len != 0 || (is_text && last != '\n' && last != '\r' && !write_all(s->to, "\n", 1))))
        note_failure(s);
    s->has_ended = true;
    return NULL;
}

bool spool_start(struct spool *s, bool in_background, struct error *err)
{
    if (isatty(STDIN_FILENO))
        return FAIL(err, "- reads a log from a pipe, as in: python train.py | tftop -");
    const char *const directory = temp_dir_create(err);
    s->to = directory ? temp_dir_create_file(FILE_NAME, err) : -1;
    if (s->to < 0)
        return false;
    s->path = xformat("%s/" FILE_NAME, directory);
    s->from = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (in_background) {
        s->thread = thread_start(copy, s);
        return true;
    }
    copy(s);
    *err = s->error;
    return !err->text[0];
}

void spool_pass_on(const struct spool *s)
{
    dup2(STDOUT_FILENO, s->to);
    pthread_join(s->thread, NULL);
}

bool spool_take_keyboard(struct error *err)
{
    const int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC);
    if (terminal < 0 || dup2(terminal, STDIN_FILENO) < 0)
        return FAIL(err, "there is no terminal to read keys from: %s", error_describe(errno));
    close(terminal);
    return true;
}
