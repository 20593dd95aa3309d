/* Runs other programs. None goes through a shell. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Gives it `input` and discards its output. False if it cannot start, fails, or takes over a second and is killed. */
bool command_run(const char *const *arguments, const void *input, size_t len);
/* The same with no input. Keeps the start of its output as a string. */
bool command_read(const char *const *arguments, char *out, size_t size);

/* A program whose output is read as it comes. It is killed when tftop exits. */
struct command {
    int pid;    /* 0 if it is not running */
    int output; /* a read of it never waits */
};

/* False if there is no such program. A NULL environment is tftop's own. */
bool command_start(struct command *c, const char *const *arguments, char *const *environment);
/* Kills it, unless it exits within a moment of closing its output. Returns whether it exited with status 0. */
bool command_end(struct command *c, bool has_closed_output);

/* A program with a pipe to each of its standard streams. It runs in the background, and is killed when tftop exits. */
struct subprocess {
    int pid; /* also of its process group */
    int input, output, errors;
};

/* Returns errno or 0. */
int subprocess_start(struct subprocess *c, const char *const *arguments);
/* Whether it has been stopped for using the terminal, as when it asks for a password. */
bool subprocess_wants_terminal(const struct subprocess *c);
/* Closes the pipes, and kills it if that does not end it. Returns its status, as waitpid gives it. */
int subprocess_end(struct subprocess *c);
