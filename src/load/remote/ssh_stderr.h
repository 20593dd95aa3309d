/* What ssh, and whatever it runs, print on standard error. It is untrusted. */
#pragma once

#include "base/buffer.h"

struct ssh_stderr {
    int fd;             /* -1 once it has ended */
    struct buffer text; /* the end of it */
    size_t shown;
};

/* Reads once. Call it when `fd` is readable. */
void ssh_stderr_read(struct ssh_stderr *c);
/* Waits a moment for the rest, as a program may explain itself after it has closed its output. */
void ssh_stderr_read_rest(struct ssh_stderr *c);
/* Passes the whole lines that are new to our own standard error, escaped. */
void ssh_stderr_show(struct ssh_stderr *c);

/* The last line that says something; empty if there is none. */
struct bytes last_telling_line(struct bytes text);
