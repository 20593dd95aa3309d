/* TensorBoard's Rust loader: the `server` binary of the tensorboard-data-server package. */
#pragma once

#include "bench.h"
#include "measure.h"

/* Prints the peer's version, or that there is none. */
bool peer_introduce(const struct bench *b);
/* At its defaults, with which it keeps 1,000 points a series and skips payload checksums. */
struct cost peer_load(const struct bench *b, const char *directory);
