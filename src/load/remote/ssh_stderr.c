#include "load/remote/ssh_stderr.h"

#include "base/clock.h"
#include "base/text.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

enum { KEPT_BYTES = 4096 };
#define REST_SECONDS 0.2

void ssh_stderr_read(struct ssh_stderr *c)
{
    char piece[KEPT_BYTES];
    const ssize_t len = read(c->fd, piece, sizeof piece);
    c->fd = len > 0 ? c->fd : -1;
    if (c->text.len > KEPT_BYTES) {
        const size_t dropped = c->text.len - KEPT_BYTES;
        memmove(c->text.at, c->text.at + dropped, KEPT_BYTES);
        buffer_truncate(&c->text, KEPT_BYTES);
        c->shown -= MIN(c->shown, dropped);
    }
    buffer_add(&c->text, bytes_at(piece, (size_t)MAX(len, 0)));
}

void ssh_stderr_read_rest(struct ssh_stderr *c)
{
    const double deadline = clock_steady() + REST_SECONDS;
    while (c->fd >= 0 && clock_steady() < deadline &&
           poll(&(struct pollfd){.fd = c->fd, .events = POLLIN}, 1, clock_timeout_ms(deadline)) > 0)
        ssh_stderr_read(c);
}

void ssh_stderr_show(struct ssh_stderr *c)
{
    struct buffer escaped = {0};
    for (struct bytes rest = bytes_from(buffer_bytes(&c->text), c->shown); bytes_has(rest, "\n");) {
        text_escape(&escaped, bytes_trim(bytes_cut(&rest, '\n')));
        buffer_putc(&escaped, '\n');
        c->shown = c->text.len - rest.len;
    }
    fputs(buffer_text(&escaped), stderr);
    buffer_free(&escaped);
}

struct bytes last_telling_line(struct bytes text)
{
    /* After a jump host has said why it failed, ssh adds lines that say nothing. */
    static const char *const idle[] = {"UNKNOWN port 65535", "stdio forwarding failed", "kex_exchange_identification",
                                       "Warning: Permanently added"};
    struct bytes last = bytes_of("");
    while (text.len) {
        const struct bytes line = bytes_trim(bytes_cut_line(&text));
        bool tells = line.len;
        for (size_t i = 0; last.len && i < COUNT_OF(idle); i++)
            tells = tells && !bytes_has(line, idle[i]);
        last = tells ? line : last;
    }
    return last;
}
