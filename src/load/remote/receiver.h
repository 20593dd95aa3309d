/* Turns the packets from a host, over one connection after another, into news for the model. No I/O.
 *
 * A new connection sends everything again. That is held back until it is whole, and then replaces the old at once. */
#pragma once

#include "load/remote/protocol.h"

typedef VEC(struct model_message) message_list;

struct link_news {
    message_list messages;
    struct load_progress progress;
    uint64_t refreshes; /* that the progress allows for */
};

/* Set the first group of fields, and zero the rest. */
struct receiver {
    const struct name *host;
    struct link_status status;
    void (*deliver)(void *context, struct link_news news); /* takes over the messages */
    void (*answer_fetch)(void *context, uint64_t number, struct bytes entries);
    void *context;
    bool is_holding; /* at first, for a reader that cannot take back what it makes of a part */

    struct name_table names;
    struct link_news pending;
    struct link_news told; /* the last that was delivered, without its messages */
    double holds_until;    /* a clock_steady time */
    bool has_had_all;      /* over some connection */
};

/* Call it when the far side has greeted. */
void receiver_begin(struct receiver *r);
/* Takes the whole packets off the front of `in`, which is untrusted. After a failure, the connection is of no use. */
bool receiver_take(struct receiver *r, struct bytes *in, struct error *err);
/* Call it when a connection has ended or failed. With a NULL cause, the host still counts as loading. */
void receiver_lose(struct receiver *r, const struct name *cause, uint64_t refreshes);
void receiver_free(struct receiver *r);
