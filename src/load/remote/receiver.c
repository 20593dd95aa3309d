#include "load/remote/receiver.h"

#include "base/clock.h"

/* A dead mount there may keep the host from ever reading all its files, and a hung command from knowing their writers.
 */
enum { HOLD_SECONDS = 60, WRITERS_SECONDS = 3 };

static void deliver(struct receiver *r, struct link_news news)
{
    r->told = (struct link_news){.progress = news.progress, .refreshes = news.refreshes};
    r->deliver(r->context, news);
}

static struct model_message status_message(const struct receiver *r)
{
    return (struct model_message){MESSAGE_LINK, .link = r->status, .host = r->host};
}

static void deliver_status(struct receiver *r)
{
    struct link_news news = r->told;
    VEC_PUSH(&news.messages, status_message(r));
    deliver(r, news);
}

void receiver_begin(struct receiver *r)
{
    r->pending.progress = (struct load_progress){.scanning = true};
    r->holds_until = clock_steady() + HOLD_SECONDS;
    r->status.cause = NULL;
    if (r->status.is_lost)
        VEC_PUSH(&r->pending.messages, (struct model_message){MESSAGE_FORGET, .host = r->host});
    else
        r->told.progress = r->pending.progress;
    deliver_status(r);
}

static void deliver_if_whole(struct receiver *r)
{
    const struct load_progress *const progress = &r->pending.progress;
    const bool has_all = progress->idle && progress->knows_writers;
    if (progress->idle)
        r->holds_until = MIN(r->holds_until, clock_steady() + WRITERS_SECONDS);
    r->is_holding = r->is_holding && !has_all && clock_steady() < r->holds_until;
    if (r->is_holding)
        return;
    if (r->status.is_lost) {
        r->status.is_lost = false;
        VEC_PUSH(&r->pending.messages, status_message(r));
    }
    r->has_had_all = r->has_had_all || has_all;
    deliver(r, r->pending);
    r->pending.messages = (message_list){0};
}

/* The far clock was read between the ping and its answer. The estimate moves only as far as that forces it to, so
 * clocks that agree are taken to agree exactly. */
static void take_pong(struct receiver *r, const struct pong *pong)
{
    const double most = pong->answered_at - pong->asked_at;
    const double least = pong->answered_at - clock_wall();
    const bool is_news = !r->status.program || r->status.clock_lead < least || r->status.clock_lead > most;
    r->status.clock_lead = least <= most ? CLAMP(r->status.clock_lead, least, most) : r->status.clock_lead;
    r->status.program = pong->program;
    if (is_news)
        deliver_status(r);
    if (r->is_holding)
        deliver_if_whole(r);
}

static void take_message(struct receiver *r, struct model_message *message)
{
    const bool is_first_read =
        message->kind == MESSAGE_BATCH && message->batch.is_read && !(message->batch.written_at > 0);
    if (is_first_read || message->kind == MESSAGE_FILE_ADDED)
        r->holds_until = clock_steady() + HOLD_SECONDS;
    message->host = r->host;
    VEC_PUSH(&r->pending.messages, *message);
}

bool receiver_take(struct receiver *r, struct bytes *in, struct error *err)
{
    struct packet packet;
    enum packet_result result;
    while ((result = packet_read(in, &r->names, &packet, err)) == PACKET_IS_READ) {
        if (packet.kind == PACKET_MESSAGE) {
            take_message(r, &packet.message);
        } else if (packet.kind == PACKET_PROGRESS) {
            r->pending.progress = packet.progress;
            r->pending.refreshes = packet.number;
            deliver_if_whole(r);
        } else if (packet.kind == PACKET_PONG) {
            take_pong(r, &packet.pong);
        } else if (packet.kind == PACKET_ENTRIES) {
            r->answer_fetch(r->context, packet.number, packet.entries);
        } else {
            packet_free(&packet);
            return FAIL(err, "what arrived is a request, not an answer");
        }
    }
    return result != PACKET_IS_BAD;
}

void receiver_lose(struct receiver *r, const struct name *cause, uint64_t refreshes)
{
    receiver_free(r);
    r->is_holding = r->status.is_lost = true;
    r->status.cause = cause;
    r->told.progress =
        (struct load_progress){.idle = cause != NULL, .scanning = !cause, .knows_writers = cause != NULL};
    r->told.refreshes = refreshes;
    deliver_status(r);
}

void receiver_free(struct receiver *r)
{
    name_table_free(&r->names);
    VEC_EACH (i, &r->pending.messages)
        model_message_free(&r->pending.messages.at[i]);
    VEC_FREE(&r->pending.messages);
}
