/* Recognises the lines with which Python, a launcher, the shell or Slurm report that something went wrong. */
#pragma once

#include "model/log_facts.h"

enum failure_sign {
    SIGN_NONE,
    SIGN_HARMLESS_NEXT, /* the next traceback is of a thread or a destructor, and ends nothing */
    SIGN_CHAIN,         /* the next traceback belongs with the last */
    SIGN_TRACEBACK,
    SIGN_MODULE_FRAME, /* the first frame under python -m */
    SIGN_SCRIPT_FRAME, /* a frame at the top level of a file */
    SIGN_SYNTAX_FRAME, /* a syntax error has only this before it */
    SIGN_FRAME,
    SIGN_SCHEDULER, /* Slurm ended the job */
    SIGN_LAUNCHER,  /* a launcher saw a process fail */
    SIGN_CRASH,     /* a signal, an abort or a timeout */
    SIGN_EXCEPTION,
    SIGN_BARE_NAME, /* an exception only if it comes right after a traceback's frames */
};

struct failure_line {
    enum failure_sign sign;
    struct bytes text; /* the part that says what happened */
    bool has_rank;
};

/* `line` is as a terminal shows it. */
struct failure_line failure_sign_in(struct bytes line);
/* The same, but faster for missing SIGN_BARE_NAME, which matters only within a traceback. */
enum failure_sign failure_sign_of(struct bytes line);

/* Where to look when jumping to the next error. */
static inline bool failure_sign_is_error(enum failure_sign sign)
{
    return sign >= SIGN_SCHEDULER && sign <= SIGN_EXCEPTION;
}

enum failure_cause failure_cause_in(struct bytes text);

/* How much an exception says about why a job died. */
enum failure_weight {
    WEIGHT_NONE,
    WEIGHT_LAUNCHER,    /* only that a process failed */
    WEIGHT_CONSEQUENCE, /* what the other ranks see when one dies */
    WEIGHT_EXCEPTION,
    WEIGHT_SCHEDULER,
};

enum failure_weight failure_weight_of(struct bytes exception);
/* Whether a frame or an exception names a library or a script for training. */
bool failure_mentions_training(struct bytes line);
