/* A pipe that delivers everything late, as a long line does. */
#include "bench.h"

#include "base/clock.h"
#include "base/vec.h"
#include "io/channel.h"

#include <math.h>
#include <unistd.h>

struct arrival {
    double due;
    size_t len;
};

void lag(double seconds)
{
    struct channel c = channel_open(STDIN_FILENO, STDOUT_FILENO);
    VEC(struct arrival) arrivals = {0};
    size_t next = 0;
    size_t passed = 0;
    while (channel_send(&c) && (c.input >= 0 || next < arrivals.len || channel_unsent(&c))) {
        struct pollfd fds[CHANNEL_FDS];
        channel_fds(&c, fds);
        poll(fds, CHANNEL_FDS, clock_timeout_ms(next < arrivals.len ? arrivals.at[next].due : (double)INFINITY));
        const size_t before = c.received.len;
        c.input = c.input >= 0 && channel_receive(&c) ? c.input : -1;
        if (c.received.len > before)
            VEC_PUSH(&arrivals, (struct arrival){clock_steady() + seconds, c.received.len - before});
        for (; next < arrivals.len && arrivals.at[next].due <= clock_steady(); passed += arrivals.at[next++].len)
            buffer_add(&c.to_send, bytes_at(c.received.at + passed, arrivals.at[next].len));
    }
    VEC_FREE(&arrivals);
    channel_free(&c);
}
