/* The far side of HOST:PATH: a loader whose messages go to standard output. */
#pragma once

#include "base/error.h"

/* Serves until standard input ends or stays silent. `program` is the command that started it. False if it is sent
 * something that it cannot understand. Exit afterwards, since readers may still be running. */
bool server_run(const char *program, struct error *err);
