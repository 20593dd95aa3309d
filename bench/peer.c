#include "peer.h"

#include "base/bytes.h"

#include <stdio.h>

bool peer_introduce(const struct bench *b)
{
    char version[80];
    const bool found = read_first_line((const char *[]){b->peer, "--version", NULL}, version, sizeof version) &&
                       bytes_starts(bytes_of(version), "rustboard");
    if (found)
        printf("The peer is TensorBoard's data server, %s.\n", version);
    else
        printf("No peer: '%s' is missing or is not TensorBoard's data server. Set TFTOP_BENCH_PEER to compare.\n",
               b->peer);
    return found;
}

struct cost peer_load(const struct bench *b, const char *directory)
{
    const char *const argv[] = {b->peer, "--logdir", directory, "--host", "127.0.0.1", "--port",
                                "0",     "--reload", "once",    "-v",     NULL};
    return measure((struct command){argv, .until = "Finished load cycle"}, b->repeats);
}
