#include "load/remote/connection.h"

#include "base/clock.h"
#include "base/text.h"
#include "io/channel.h"
#include "io/terminal_loan.h"
#include "load/remote/launch.h"
#include "load/remote/ssh_stderr.h"
#include "os/wakeup.h"

#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* Silence is counted in pings, so the time for which tftop is suspended counts as one. */
enum { PINGS_IN_PATIENCE = 10 };
#define PROMPT_POLL_SECONDS 0.02

struct connection {
    const struct connection_plan *plan;
    struct error *cause;
    struct subprocess ssh;
    struct channel channel;
    struct ssh_stderr ssh_stderr;
    struct terminal_loan loan;
    struct name_table sent_names;
    struct order_state sent;
    const struct name *copied_to; /* NULL unless a copy has been sent */
    bool is_greeted, has_closed;
    double next_ping;
    int silent_pings;
};

static enum connection_end end_with(struct connection *c, enum connection_end end, const char *cause)
{
    error_set(c->cause, "%s", cause);
    return end;
}

static void send_packet(struct connection *c, struct packet packet)
{
    packet_write(&c->channel.to_send, &c->sent_names, &packet);
}

static void send_ping(struct connection *c)
{
    send_packet(c, (struct packet){PACKET_PING, .pong.asked_at = clock_wall()});
}

static void send_orders(struct connection *c, struct order_state state)
{
    if (state.refreshes != c->sent.refreshes)
        send_packet(c, (struct packet){PACKET_REFRESH, state.refreshes});
    if (state.preferred != c->sent.preferred)
        send_packet(c, (struct packet){PACKET_PREFER, .run = state.preferred});
    c->sent = state;
    orders_write_fetches(c->plan->orders, &c->channel.to_send, &c->sent_names);
}

static void give_terminal_back(struct connection *c)
{
    terminal_take_back(&c->loan);
    orders_set_terminal(c->plan->orders, TERMINAL_UNWANTED);
}

/* A question about a passphrase does not say which host it is for. */
static bool begin_loan(struct connection *c)
{
    if (!terminal_lend(&c->loan, c->ssh.pid))
        return false;
    struct buffer host = {0};
    text_escape(&host, name_bytes(c->plan->receiver->host));
    dprintf(c->loan.fd, "\r\033[Ktftop: connecting to %s\n", host.at);
    buffer_free(&host);
    return true;
}

static enum connection_end attend_to_prompt(struct connection *c, enum terminal_turn turn)
{
    if (turn == TERMINAL_UNWANTED && subprocess_wants_terminal(&c->ssh)) {
        if (!c->plan->may_ask)
            return end_with(c, END_UNASKED, "ssh has a question, such as for a password");
        orders_set_terminal(c->plan->orders, TERMINAL_WANTED);
        c->plan->wake(c->plan->receiver->context);
    }
    if (turn == TERMINAL_GRANTED && !c->loan.group && !begin_loan(c))
        return end_with(c, END_REFUSED,
                        "ssh asks for a password or about a host key, and tftop is not in the foreground");
    if (c->loan.group)
        ssh_stderr_show(&c->ssh_stderr);
    terminal_loan_resume(&c->loan);
    c->silent_pings = turn == TERMINAL_UNWANTED ? c->silent_pings : 0;
    return END_NONE;
}

static void begin(struct connection *c, struct order_state state)
{
    struct receiver *const receiver = c->plan->receiver;
    if (c->copied_to)
        receiver->status.notice = name_format("%s had no " PACKAGE_STRING ", so this one was copied to %s there",
                                              receiver->host->text, c->copied_to->text);
    c->is_greeted = true;
    c->sent.refreshes = state.refreshes;
    send_packet(c, (struct packet){PACKET_REQUEST, state.refreshes, .request = *c->plan->request});
    send_ping(c);
    orders_set_connected(c->plan->orders, true);
    receiver_begin(receiver);
}

static enum connection_end await_greeting(struct connection *c, struct bytes *in, struct order_state state)
{
    struct far_system far;
    const enum launch_news news = launch_listen(in, &far);
    if (news == LAUNCH_GOES_ON)
        return attend_to_prompt(c, state.terminal);
    give_terminal_back(c);
    if (news == LAUNCH_IS_DONE) {
        begin(c, state);
        return END_NONE;
    }
    if (news == LAUNCH_IS_DROWNED || c->copied_to)
        return end_with(c, END_REFUSED, "a login script there prints without end");
    if (!launch_send_copy(&c->channel.to_send, &far, &c->plan->request->paths, c->cause))
        return END_REFUSED;
    c->copied_to = far.cache;
    return END_NONE;
}

/* What ssh or the far side said last is the best account. */
static enum connection_end explain(struct connection *c, const char *event)
{
    const struct bytes said = buffer_bytes(&c->ssh_stderr.text);
    struct bytes line = last_telling_line(said);
    line = line.len || c->is_greeted ? line : last_telling_line(buffer_bytes(&c->channel.received));
    error_set(c->cause, "%s%s%.*s", event, line.len ? ": " : "", (int)MIN(line.len, sizeof c->cause->text), line.data);
    /* A server turns connections away while it has many that are yet to log in. */
    if (bytes_has(said, "kex_exchange_identification"))
        return END_CUT;
    return bytes_has(line, "Permission denied") || bytes_has(line, "Host key verification failed") ? END_REFUSED
                                                                                                   : END_UNREACHABLE;
}

static enum connection_end explain_closing(struct connection *c, int status)
{
    enum { SSH_FAILED = 255 };
    if (!c->is_greeted && !c->copied_to)
        return explain(c, "cannot connect");
    if (c->is_greeted || !WIFEXITED(status) || WEXITSTATUS(status) == SSH_FAILED) {
        explain(c, "the connection was lost");
        return END_CUT;
    }
    explain(c, "it has no " PACKAGE_STRING ", and this one could not be copied there");
    launch_add_advice(c->cause);
    return END_REFUSED;
}

static enum connection_end keep_time(struct connection *c)
{
    if (clock_steady() < c->next_ping)
        return END_NONE;
    c->next_ping = clock_steady() + c->plan->patience / PINGS_IN_PATIENCE;
    channel_trim(&c->channel);
    if (c->is_greeted)
        send_ping(c);
    if (c->silent_pings++ < PINGS_IN_PATIENCE)
        return END_NONE;
    explain(c, name_format("no answer for %g seconds", c->plan->patience)->text);
    return END_UNREACHABLE;
}

static void wait_for_news(struct connection *c)
{
    struct pollfd fds[CHANNEL_FDS + 2] = {{.fd = c->plan->orders->wake_fd, .events = POLLIN},
                                          {.fd = c->ssh_stderr.fd, .events = POLLIN}};
    channel_fds(&c->channel, fds + 2);
    poll(fds, COUNT_OF(fds), clock_timeout_ms(c->is_greeted ? c->next_ping : clock_steady() + PROMPT_POLL_SECONDS));
    if (fds[0].revents)
        wakeup_clear(fds[0].fd);
    if (fds[1].revents)
        ssh_stderr_read(&c->ssh_stderr);
}

static enum connection_end exchange(struct connection *c, struct order_state state)
{
    const size_t received = c->channel.received.len;
    const size_t unsent = channel_unsent(&c->channel);
    const bool is_open = channel_receive(&c->channel);
    channel_send(&c->channel);
    /* A copy may take a while to go up. */
    if (c->channel.received.len > received || (!c->is_greeted && channel_unsent(&c->channel) < unsent))
        c->silent_pings = 0;

    struct bytes in = buffer_bytes(&c->channel.received);
    enum connection_end end = c->is_greeted ? END_NONE : await_greeting(c, &in, state);
    if (c->is_greeted && !receiver_take(c->plan->receiver, &in, c->cause))
        end = END_CUT;
    channel_keep(&c->channel, in);
    if (c->is_greeted)
        send_orders(c, state);
    c->has_closed = !end && !is_open;
    return c->has_closed ? END_CUT : end ? end : keep_time(c);
}

enum connection_end connection_run(const struct connection_plan *plan, struct error *cause)
{
    struct connection c = {plan, cause};
    struct buffer opening = {0};
    if (!launch_start(&c.ssh, plan->receiver->host, &opening, cause))
        return END_REFUSED;
    c.channel = channel_open(c.ssh.output, c.ssh.input);
    c.channel.to_send = opening;
    c.ssh_stderr.fd = c.ssh.errors;
    enum connection_end end = END_NONE;
    for (struct order_state state = {0}; !end && !state.is_to_stop; end = exchange(&c, state)) {
        wait_for_news(&c);
        state = orders_state(plan->orders);
    }
    if (c.has_closed)
        ssh_stderr_read_rest(&c.ssh_stderr);
    const int status = subprocess_end(&c.ssh);
    end = c.has_closed ? explain_closing(&c, status) : end;
    const bool was_interrupted = c.loan.group && WIFSIGNALED(status) && WTERMSIG(status) == SIGINT;
    terminal_take_back(&c.loan);
    /* Ctrl-C at a prompt reaches only ssh, but is meant for tftop too. */
    if (was_interrupted)
        kill(getpid(), SIGINT);
    give_terminal_back(&c);
    channel_free(&c.channel);
    buffer_free(&c.ssh_stderr.text);
    name_table_free(&c.sent_names);
    return end;
}
