/* What other threads want of the thread that talks to a host. */
#pragma once

#include "load/remote/protocol.h"

#include <pthread.h>

enum terminal_turn { TERMINAL_UNWANTED, TERMINAL_WANTED, TERMINAL_GRANTED };

/* The part that can be copied out. */
struct order_state {
    bool is_to_stop, is_connected;
    uint64_t refreshes;
    const struct name *preferred; /* a run, as it is named there */
    enum terminal_turn terminal;
};

struct orders {
    int wake_fd; /* readable when there are new ones */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct order_state state;
    VEC(struct fetch *) fetches;
    uint64_t fetches_made;
};

void orders_init(struct orders *o);
void orders_free(struct orders *o);
struct order_state orders_state(struct orders *o);

/* For the other threads. */
void orders_stop(struct orders *o);
void orders_refresh(struct orders *o);
void orders_prefer(struct orders *o, const struct name *run);
/* If the terminal is wanted, waits until it has been used and given back. */
void orders_grant_terminal(struct orders *o);
/* Waits for PACKET_ENTRIES, and appends them. False if there is no connection, or it ends first. */
bool orders_fetch(struct orders *o, entry_refs refs, struct buffer *entries);

/* For the host's thread. */
void orders_set_terminal(struct orders *o, enum terminal_turn turn);
/* With false, the fetches that are waiting fail. */
void orders_set_connected(struct orders *o, bool is_connected);
/* Appends a packet for each fetch that has had none. */
void orders_write_fetches(struct orders *o, struct buffer *out, struct name_table *table);
/* An answer that no fetch is waiting for is ignored. */
void orders_answer_fetch(struct orders *o, uint64_t number, struct bytes entries);
