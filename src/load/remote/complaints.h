/* What ssh, and whatever it runs, print on standard error. It is untrusted. */
#pragma once

#include "base/buffer.h"

struct complaints {
    int fd;             /* -1 once it has ended */
    struct buffer text; /* the end of it */
    size_t shown;
};

/* Reads once. Call it when `fd` is readable. */
void complaints_read(struct complaints *c);
/* Waits a moment for the rest, as a program may explain itself after it has closed its output. */
void complaints_read_rest(struct complaints *c);
/* Passes the whole lines that are new to our own standard error, escaped. */
void complaints_show(struct complaints *c);

/* The last line that says something; empty if there is none. */
struct bytes last_telling_line(struct bytes text);
