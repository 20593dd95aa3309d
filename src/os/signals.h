/* Turns signals into events that the main loop can wait for. */
#pragma once

enum signal_news { SIGNAL_NONE, SIGNAL_QUIT, SIGNAL_SUSPEND, SIGNAL_RESIZE };

/* Call before curses starts, which then leaves these signals alone. If the program is still running two seconds after a
 * signal asked it to quit, `on_stuck` runs as a signal handler, and interrupts the call that the program is stuck
 * in. */
void signals_catch(void (*on_stuck)(int signal));
/* Readable when signals_take may have something. */
int signals_fd(void);
enum signal_news signals_take(void);
/* Stops the process as Ctrl-Z does, and returns when it is continued. */
void signals_suspend(void);
/* `rescue` runs in a signal handler, after which the signal takes its usual course. */
void signals_on_crash(void (*rescue)(void));

/* Runs a thread's body with an alternate signal stack for `rescue`. */
void *signals_run_guarded(void *(*body)(void *), void *argument);
