/* Bytes to and from another process, through descriptors on which nothing here waits. One thread uses it. */
#pragma once

#include "base/buffer.h"

#include <poll.h>

enum { CHANNEL_FDS = 2 };

struct channel {
    int input, output;
    struct buffer received, to_send;
    size_t sent; /* of `to_send` */
};

/* Makes the descriptors non-blocking. They stay the caller's to close. */
struct channel channel_open(int input, int output);
void channel_free(struct channel *c);

/* What to poll, so as to know when either of the next two can go on. */
void channel_fds(const struct channel *c, struct pollfd fds[CHANNEL_FDS]);
/* Appends what has arrived to `received`. False once no more can. */
bool channel_receive(struct channel *c);
/* Sends as much as is taken now. False, with the rest dropped, if nobody reads it. */
bool channel_send(struct channel *c);
/* Drops all of `received` but `rest`, which is its end. */
void channel_keep(struct channel *c, struct bytes rest);
/* Gives back the room that large packets took. */
void channel_trim(struct channel *c);

static inline size_t channel_unsent(const struct channel *c)
{
    return c->to_send.len - c->sent;
}
