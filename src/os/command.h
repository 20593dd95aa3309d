/* Runs another program, briefly. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Gives it `input` and discards its output. False if it cannot start, fails, or takes over a second and is killed. */
bool command_run(const char *const *arguments, const void *input, size_t len);
/* The same with no input. Keeps the start of its output as a string. */
bool command_read(const char *const *arguments, char *out, size_t size);
