#include "report/output.h"

#include "base/error.h"
#include "base/text.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

static enum exit_status verdict = EXIT_DONE;

void output_set_verdict(enum exit_status status)
{
    verdict = status;
}

void output_flush(struct buffer *text)
{
    for (size_t done = 0; done < text->len;) {
        const ssize_t written = write(STDOUT_FILENO, text->at + done, text->len - done);
        if (written >= 0) {
            done += (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, -1);
        } else if (errno == EPIPE) {
            quick_exit((int)verdict);
        } else if (errno != EINTR) {
            complain("cannot write to standard output: %s", error_describe(errno));
            quick_exit(EXIT_TROUBLE);
        }
    }
    buffer_truncate(text, 0);
}

void complain(const char *format, ...)
{
    struct buffer message = {0};
    struct buffer line = {0};
    va_list args;
    va_start(args, format);
    buffer_vprintf(&message, format, args);
    va_end(args);
    text_escape(&line, buffer_bytes(&message));
    fprintf(stderr, "tftop: %s\n", buffer_text(&line));
    buffer_free(&message);
    buffer_free(&line);
}

int output_width(void)
{
    struct winsize size;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}
