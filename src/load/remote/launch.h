/* Starts tftop on another host, and copies this one there if it has none. Any thread. */
#pragma once

#include "base/error.h"
#include "base/name.h"
#include "os/command.h"

/* Runs ssh, and appends what is to be sent to it first. */
bool launch_start(struct subprocess *ssh, const struct name *host, struct buffer *to_send, struct error *err);

enum launch_news {
    LAUNCH_GOES_ON,
    LAUNCH_IS_DONE,    /* packets follow */
    LAUNCH_FINDS_NONE, /* the host has no tftop that will do, and waits for a copy */
    LAUNCH_IS_DROWNED, /* in more text than a banner would be */
};

/* What a host without tftop says of itself. These are untrusted. */
struct far_system {
    const struct name *machine; /* as in "Linux x86_64" */
    const struct name *version; /* of the tftop that it does have; may be empty */
    const struct name *cache;
};

/* Looks through all that has arrived, in which a login script may have printed anything. Takes off `in` what it has
 * understood. */
enum launch_news launch_listen(struct bytes *in, struct far_system *out);
/* Appends the copy, for a host whose PATHs are `paths`. False, with what the user can do, if this tftop would not run
 * there. */
bool launch_send_copy(struct buffer *to_send, const struct far_system *far, const name_list *paths, struct error *err);
/* For a host that could not take the copy. */
void launch_add_advice(struct error *err);
