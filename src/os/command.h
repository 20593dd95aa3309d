/* Runs another program, briefly. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Gives it `input` and discards its output. False if it cannot start, fails, or takes over a second and is killed. */
bool command_run(const char *const *arguments, const void *input, size_t len);
