#include "io/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { READ_BYTES = 256 << 10 };

struct channel channel_open(int input, int output)
{
    fcntl(input, F_SETFL, fcntl(input, F_GETFL) | O_NONBLOCK);
    fcntl(output, F_SETFL, fcntl(output, F_GETFL) | O_NONBLOCK);
    return (struct channel){input, output};
}

void channel_free(struct channel *c)
{
    buffer_free(&c->received);
    buffer_free(&c->to_send);
}

void channel_fds(const struct channel *c, struct pollfd fds[CHANNEL_FDS])
{
    fds[0] = (struct pollfd){.fd = c->input, .events = POLLIN};
    fds[1] = (struct pollfd){.fd = channel_unsent(c) ? c->output : -1, .events = POLLOUT};
}

static bool may_work_later(void)
{
    return errno == EAGAIN || errno == EINTR;
}

bool channel_receive(struct channel *c)
{
    const size_t before = c->received.len;
    const ssize_t len = read(c->input, buffer_extend(&c->received, READ_BYTES), READ_BYTES);
    buffer_truncate(&c->received, before + (size_t)MAX(len, 0));
    return len > 0 || (len < 0 && may_work_later());
}

bool channel_send(struct channel *c)
{
    while (channel_unsent(c)) {
        const ssize_t len = write(c->output, c->to_send.at + c->sent, channel_unsent(c));
        if (len < 0 && may_work_later())
            return true;
        if (len < 0)
            break;
        c->sent += (size_t)len;
    }
    const bool is_sent = !channel_unsent(c);
    buffer_truncate(&c->to_send, 0);
    c->sent = 0;
    return is_sent;
}

void channel_keep(struct channel *c, struct bytes rest)
{
    if (rest.len == c->received.len)
        return;
    memmove(c->received.at, rest.data, rest.len);
    buffer_truncate(&c->received, rest.len);
}

void channel_trim(struct channel *c)
{
    if (!c->received.len)
        buffer_free(&c->received);
    if (!c->to_send.len)
        buffer_free(&c->to_send);
}
