#include "load/monitor/command_output.h"

#include "base/clock.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

bool command_output_read(const struct command *c, double deadline, size_t limit, struct buffer *out)
{
    char piece[4096];
    poll(&(struct pollfd){.fd = c->output, .events = POLLIN}, 1, clock_timeout_ms(deadline));
    while (out->len < limit) {
        const ssize_t len = read(c->output, piece, sizeof piece);
        if (len <= 0)
            return len < 0 && (errno == EAGAIN || errno == EINTR);
        buffer_add(out, bytes_at(piece, (size_t)len));
    }
    return true;
}
