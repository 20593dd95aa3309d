#include "load/remote/orders.h"

#include "base/pool.h"
#include "os/wakeup.h"

#include <unistd.h>

struct fetch {
    struct packet packet;
    struct buffer *entries;
    bool is_sent, is_answered, is_over;
};

void orders_init(struct orders *o)
{
    *o = (struct orders){pool_wakeup_create()};
    pthread_mutex_init(&o->lock, NULL);
    pthread_cond_init(&o->changed, NULL);
}

void orders_free(struct orders *o)
{
    close(o->wake_fd);
    pthread_mutex_destroy(&o->lock);
    pthread_cond_destroy(&o->changed);
    VEC_FREE(&o->fetches);
}

struct order_state orders_state(struct orders *o)
{
    pthread_mutex_lock(&o->lock);
    const struct order_state state = o->state;
    pthread_mutex_unlock(&o->lock);
    return state;
}

void orders_stop(struct orders *o)
{
    pthread_mutex_lock(&o->lock);
    o->state.is_to_stop = true;
    wakeup_signal(o->wake_fd);
    pthread_mutex_unlock(&o->lock);
}

void orders_refresh(struct orders *o)
{
    pthread_mutex_lock(&o->lock);
    o->state.refreshes++;
    wakeup_signal(o->wake_fd);
    pthread_mutex_unlock(&o->lock);
}

void orders_prefer(struct orders *o, const struct name *run)
{
    pthread_mutex_lock(&o->lock);
    if (o->state.preferred != run)
        wakeup_signal(o->wake_fd);
    o->state.preferred = run;
    pthread_mutex_unlock(&o->lock);
}

void orders_grant_terminal(struct orders *o)
{
    pthread_mutex_lock(&o->lock);
    if (o->state.terminal == TERMINAL_WANTED) {
        o->state.terminal = TERMINAL_GRANTED;
        wakeup_signal(o->wake_fd);
    }
    while (o->state.terminal == TERMINAL_GRANTED)
        pthread_cond_wait(&o->changed, &o->lock);
    pthread_mutex_unlock(&o->lock);
}

bool orders_fetch(struct orders *o, entry_refs refs, struct buffer *entries)
{
    pthread_mutex_lock(&o->lock);
    struct fetch f = {{PACKET_FETCH, ++o->fetches_made, .refs = refs}, entries, .is_over = !o->state.is_connected};
    if (!f.is_over)
        VEC_PUSH(&o->fetches, &f);
    wakeup_signal(o->wake_fd);
    while (!f.is_over)
        pthread_cond_wait(&o->changed, &o->lock);
    pthread_mutex_unlock(&o->lock);
    return f.is_answered;
}

void orders_set_terminal(struct orders *o, enum terminal_turn turn)
{
    pthread_mutex_lock(&o->lock);
    o->state.terminal = turn;
    pthread_cond_broadcast(&o->changed);
    pthread_mutex_unlock(&o->lock);
}

static void end_fetch(struct orders *o, size_t index)
{
    o->fetches.at[index]->is_over = true;
    o->fetches.at[index] = o->fetches.at[--o->fetches.len];
    pthread_cond_broadcast(&o->changed);
}

void orders_set_connected(struct orders *o, bool is_connected)
{
    pthread_mutex_lock(&o->lock);
    o->state.is_connected = is_connected;
    while (!is_connected && o->fetches.len)
        end_fetch(o, 0);
    pthread_mutex_unlock(&o->lock);
}

void orders_write_fetches(struct orders *o, struct buffer *out, struct name_table *table)
{
    pthread_mutex_lock(&o->lock);
    VEC_EACH (i, &o->fetches) {
        if (!o->fetches.at[i]->is_sent)
            packet_write(out, table, &o->fetches.at[i]->packet);
        o->fetches.at[i]->is_sent = true;
    }
    pthread_mutex_unlock(&o->lock);
}

void orders_answer_fetch(struct orders *o, uint64_t number, struct bytes entries)
{
    pthread_mutex_lock(&o->lock);
    VEC_EACH (i, &o->fetches) {
        struct fetch *const f = o->fetches.at[i];
        if (f->packet.number != number)
            continue;
        buffer_add(f->entries, entries);
        f->is_answered = true;
        end_fetch(o, i);
    }
    pthread_mutex_unlock(&o->lock);
}
