/* Reads the PATHs in the background, and sends messages that build a model and keep it up to date. Main thread only;
 * only loader_wait, loader_lend_terminal and loader_destroy block. */
#pragma once

#include "io/protected_dirs.h"
#include "io/spool.h"
#include "load/monitor/monitor.h"
#include "load/scan/watcher.h"
#include "model/model.h"

struct load_options {
    const char *const *paths;
    size_t path_count;
    const struct name *const *hosts; /* for each PATH, NULL if it is on this machine; NULL if all are */
    bool names_by_path;              /* as with several PATHs, though there may be only one here */
    bool has_screen;                 /* so ssh may ask something after a refresh, and not only at the start */
    double host_patience;            /* in seconds; 0 for the default */
    enum watch_mode watch;
    int threads;               /* 0 for the default */
    uint64_t piece_bytes;      /* how a large file is shared among threads; 0 for the default */
    bool verify;               /* check even the payloads that are only indexed */
    uint32_t refused_sources;  /* as sources_other_than gives them */
    const char *pattern;       /* of --pattern, or NULL; it holds for the whole process */
    const struct spool *spool; /* if a PATH is standard input; else NULL */
    struct monitor_options monitor;
    /* If set, runs that it refuses are not read. */
    bool (*wants_run)(void *context, const struct name *run);
    void *context;
};

struct load_progress {
    bool idle, scanning;
    bool knows_writers; /* the monitor has said all that it can at present */
    uint64_t bytes_done, bytes_total;
    size_t files_refused; /* by wants_run */

    const struct name *awaited_host; /* one that has yet to answer or to fail; NULL if there is none */
    bool is_idle_here;               /* whatever the other hosts are doing */
    bool wants_terminal;             /* see loader_lend_terminal */
    uint32_t stray_prompts;          /* the questions that ssh may have printed without that */
};

struct loader;

struct loader *loader_create(struct message_sink sink, const struct load_options *options);
/* Takes each log out of the model, and waits for running reads. A program that is exiting can skip it, to avoid the
 * wait. */
void loader_destroy(struct loader *l);

/* Call loader_update when loader_fd, which may be -1, is readable, or at the clock_steady time from loader_deadline. */
int loader_fd(const struct loader *l);
double loader_deadline(const struct loader *l);
/* Sends finished work until there is no more or the deadline passes, and flushes the sink. False if there was none.
 */
bool loader_update(struct loader *l, double deadline);
/* Sleeps until there is work or the deadline passes, then updates and lends the terminal. */
void loader_wait(struct loader *l, double deadline);
/* Lets each ssh that has a question, such as for a password, ask it. Returns when they have their answers. */
void loader_lend_terminal(struct loader *l);

struct load_progress loader_progress(const struct loader *l);
/* Reads what wants_run has refused, and asks it no more. */
void loader_stop_refusing(struct loader *l);
/* Looks at every file, process and host again now. */
void loader_refresh(struct loader *l);
/* Reads this run before others. */
void loader_prefer(struct loader *l, const struct name *run);

/* The local PATHs and the directories of their runs. Does no I/O, so call protected_dirs_resolve on the result. */
struct protected_dirs load_protected_dirs(const struct load_options *load, const struct model *model);

static inline const struct name *load_host(const struct load_options *load, size_t path)
{
    return load->hosts ? load->hosts[path] : NULL;
}

/* Whether it is of --running, whose PATHs, if it has any, only name hosts. */
static inline bool load_is_of_jobs(const struct load_options *load)
{
    return load->monitor.seeking == SEEK_JOBS;
}

/* For messages. */
static inline const char *load_first_path(const struct load_options *load)
{
    return load_is_of_jobs(load) ? "your running jobs" : load->paths[0];
}

/* Whether the only PATH was a pipe, to which nothing more will come. */
static inline bool load_input_has_ended(const struct load_options *load)
{
    return load->spool && load->path_count == 1 && load->spool->has_ended;
}
