/* One run of ssh, from its start to its end. For the host's thread.
 *
 * ssh runs in the background, so it stops if it has to ask for a password. It is then lent the terminal, as a shell's
 * fg does, until the far side has answered. */
#pragma once

#include "load/remote/orders.h"
#include "load/remote/receiver.h"

struct connection_plan {
    const struct far_request *request;
    struct orders *orders;
    struct receiver *receiver;
    double patience; /* the seconds of silence that end it */
    bool may_ask;    /* the user */
    /* Has the main thread notice TERMINAL_WANTED. It gets the receiver's context. */
    void (*wake)(void *context);
};

enum connection_end {
    END_NONE,
    END_CUT, /* by something that may not happen again */
    END_UNREACHABLE,
    END_REFUSED, /* it takes a person to put that right */
    END_UNASKED, /* ssh had a question, which it may have printed */
};

/* END_NONE if it was told to stop. Fetches go on waiting until the caller says that it is not connected. */
enum connection_end connection_run(const struct connection_plan *plan, struct error *cause);
