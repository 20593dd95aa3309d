#include "load/remote/server.h"

#include "base/clock.h"
#include "base/limits.h"
#include "data/secrets.h"
#include "io/channel.h"
#include "load/fetch/entry_reader.h"
#include "load/remote/entry_bytes.h"
#include "load/remote/protocol.h"

#include <math.h>
#include <unistd.h>

/* Short, so that the near side has something to work on while the next part is put together. */
#define UPDATE_SECONDS 0.001
/* A reply ends at this size, so that the first entries do not wait for thousands of others. */
enum { REPLY_BYTES = 4 << 20, FETCHES_AT_ONCE = 16 };

struct server {
    const struct name *program;
    struct channel channel;
    struct name_table sent_names, received_names;
    VEC(const char *) paths;
    struct loader *loader; /* NULL until the request has come */
    struct pool *fetches;
    uint64_t refreshes;
    struct load_progress progress; /* as it was last sent */
    bool has_news;
};

struct fetch {
    struct job job;
    struct server *server;
    struct packet request;
    struct buffer entries;
};

static void send_packet(struct server *s, struct packet packet)
{
    packet_write(&s->channel.to_send, &s->sent_names, &packet);
}

static void send_message(void *server, struct model_message *message)
{
    struct server *const s = server;
    send_packet(s, (struct packet){PACKET_MESSAGE, .message = *message});
    model_message_free(message);
    s->has_news = true;
}

static void send_progress(void *server)
{
    struct server *const s = server;
    const struct load_progress now = loader_progress(s->loader);
    if (s->has_news || now.idle != s->progress.idle || now.scanning != s->progress.scanning ||
        now.knows_writers != s->progress.knows_writers)
        send_packet(s, (struct packet){PACKET_PROGRESS, s->refreshes, .progress = now});
    s->progress = now;
    s->has_news = false;
}

static void run_fetch(struct job *job)
{
    struct fetch *const f = (struct fetch *)job;
    struct entry_reader reader = {0};
    struct arena arena = {0};
    for (size_t i = 0; i < f->request.refs.len && f->entries.len < REPLY_BYTES; i++) {
        struct logged_value value;
        struct error err;
        if (entry_read_here(&reader, &f->request.refs.at[i], &arena, &value, &err))
            entry_write(&f->entries, &value);
        else
            entry_write_failure(&f->entries, &err);
        arena_reset(&arena);
    }
    arena_free(&arena);
    entry_reader_close(&reader);
}

static void finish_fetch(struct job *job)
{
    struct fetch *const f = (struct fetch *)job;
    send_packet(f->server, (struct packet){PACKET_ENTRIES, f->request.number, .entries = buffer_bytes(&f->entries)});
    packet_free(&f->request);
    buffer_free(&f->entries);
    free(f);
}

/* Takes over the refs. */
static void start_fetch(struct server *s, struct packet *request)
{
    struct fetch *const f = xmalloc(sizeof *f);
    *f = (struct fetch){{.run = run_fetch, .finish = finish_fetch}, s, *request};
    request->refs = (entry_refs){0};
    pool_submit(s->fetches, &f->job);
}

/* No shell has seen the path, so its ~ is still there. */
static const char *with_home(const struct name *path)
{
    const char *const home = getenv("HOME");
    const bool starts_at_home = name_is(path, "~") || bytes_starts(name_bytes(path), "~/");
    return home && starts_at_home ? name_format("%s%s", home, path->text + 1)->text : path->text;
}

static void start_loading(struct server *s, const struct far_request *request)
{
    struct load_options load = request->load;
    VEC_EACH (i, &request->paths)
        VEC_PUSH(&s->paths, with_home(request->paths.at[i]));
    load.paths = s->paths.at;
    load.path_count = s->paths.len;
    secrets_show(request->shows_secrets);
    s->loader = loader_create((struct message_sink){send_message, send_progress, s}, &load);
}

static bool obey(struct server *s, struct packet *packet, struct error *err)
{
    if ((packet->kind == PACKET_REQUEST) != !s->loader || packet->kind >= PACKET_PONG)
        return FAIL(err, "what arrived is out of order");
    if (packet->kind == PACKET_REQUEST)
        start_loading(s, &packet->request);
    else if (packet->kind == PACKET_PING)
        send_packet(s, (struct packet){PACKET_PONG, .pong = {packet->pong.asked_at, clock_wall(), s->program}});
    else if (packet->kind == PACKET_REFRESH)
        loader_refresh(s->loader);
    else if (packet->kind == PACKET_PREFER)
        loader_prefer(s->loader, packet->run);
    else
        start_fetch(s, packet);
    if (packet->kind == PACKET_REQUEST || packet->kind == PACKET_REFRESH) {
        s->refreshes = packet->number;
        s->has_news = true;
    }
    return true;
}

static bool obey_all(struct server *s, struct error *err)
{
    struct bytes rest = buffer_bytes(&s->channel.received);
    struct packet packet;
    enum packet_result result;
    while ((result = packet_read(&rest, &s->received_names, &packet, err)) == PACKET_IS_READ) {
        const bool has_obeyed = obey(s, &packet, err);
        packet_free(&packet);
        if (!has_obeyed)
            return false;
    }
    channel_keep(&s->channel, rest);
    return result != PACKET_IS_BAD;
}

/* The loader waits for a slow connection, so that little piles up here. */
static bool may_load(const struct server *s)
{
    return s->loader && !channel_unsent(&s->channel);
}

static void wait_for_work(const struct server *s, double deadline)
{
    struct pollfd fds[CHANNEL_FDS + 2] = {{.fd = pool_fd(s->fetches), .events = POLLIN},
                                          {.fd = may_load(s) ? loader_fd(s->loader) : -1, .events = POLLIN}};
    channel_fds(&s->channel, fds + 2);
    deadline = !may_load(s) ? deadline : s->has_news ? 0 : fmin(deadline, loader_deadline(s->loader));
    poll(fds, COUNT_OF(fds), clock_timeout_ms(deadline));
}

bool server_run(const char *program, struct error *err)
{
    /* Static and never freed: the program ends next. */
    static struct server s;
    if (isatty(STDIN_FILENO) || isatty(STDOUT_FILENO))
        return FAIL(err, "--serve talks to another tftop, and needs a connection without a terminal");
    s = (struct server){name_of(program), channel_open(STDIN_FILENO, STDOUT_FILENO),
                        .fetches = pool_create_elastic(1, FETCHES_AT_ONCE)};
    buffer_puts(&s.channel.to_send, GREETING "\n");
    for (double deadline = clock_steady() + LIMIT_UNHEARD_SECONDS;
         channel_send(&s.channel) && clock_steady() < deadline;) {
        wait_for_work(&s, deadline);
        const size_t before = s.channel.received.len;
        if (!channel_receive(&s.channel))
            break;
        deadline = s.channel.received.len > before ? clock_steady() + LIMIT_UNHEARD_SECONDS : deadline;
        const bool was_free = may_load(&s);
        if (!obey_all(&s, err))
            return false;
        if (was_free)
            loader_update(s.loader, clock_steady() + UPDATE_SECONDS);
        pool_collect(s.fetches, INFINITY);
        if (s.progress.idle)
            channel_trim(&s.channel);
    }
    return true;
}
