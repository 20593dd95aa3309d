/* What the two ends of a connection say. The far side begins with GREETING, as a line. After that each sends packets: a
 * length, a checksum of that length, a checksum of the content, and the content. Any thread. */
#pragma once

#include "load/loader.h"
#include "load/remote/coder.h"

/* Raise the last number whenever the bytes of a packet change. */
#define GREETING "tftop-serves " PACKAGE_VERSION " 2"

enum packet_kind {
    /* To the far side. */
    PACKET_REQUEST, /* the first */
    PACKET_PING,
    PACKET_REFRESH,
    PACKET_PREFER,
    PACKET_FETCH,

    /* From it. */
    PACKET_PONG, /* the answer to a ping */
    PACKET_MESSAGE,
    PACKET_PROGRESS, /* the messages so far make a whole */
    PACKET_ENTRIES,  /* the answer to a fetch */
    PACKET_KINDS,
};

struct far_request {
    name_list paths;
    struct load_options load; /* of its pointers, only `pattern` is sent */
    bool shows_secrets;
};

struct pong {
    double asked_at, answered_at; /* Unix times, by the near clock and by the far one */
    const struct name *program;
};

struct packet {
    enum packet_kind kind;
    uint64_t number; /* of a fetch and its answer; in a request, a refresh and progress, the refreshes so far */
    union {
        struct far_request request;
        struct pong pong; /* a ping has only `asked_at` */
        const struct name *run;
        entry_refs refs;
        struct model_message message;
        struct load_progress progress;
        struct bytes entries; /* for the first refs, or all; see entry_bytes.h */
    };
};

/* Appends the packet, and leaves it as it was. */
void packet_write(struct buffer *out, struct name_table *table, struct packet *packet);

enum packet_result { PACKET_IS_READ, PACKET_IS_UNFINISHED, PACKET_IS_BAD };

/* Takes a packet off the front of `in`, which is untrusted. If one is read, free it; its entries borrow from `in`. */
enum packet_result packet_read(struct bytes *in, struct name_table *table, struct packet *out, struct error *err);
void packet_free(struct packet *packet);
