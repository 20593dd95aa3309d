/* Finds the files under the PATHs and notices when they change. Polling alone is enough, because network mounts send
 * no events; inotify only makes it prompt. Belongs to one thread. */
#pragma once

#include "base/name.h"
#include "format/formats.h"

enum file_change_kind { FILE_CHANGED, FILE_GONE, FILE_PROBLEM };

struct file_change {
    enum file_change_kind kind;
    const struct format *named_as; /* the format that its name suggests, or NULL */
    bool is_root;                  /* it was given as a PATH */
    const struct name *path, *run;
    const struct name *key; /* its name within a directory that its format owns, or NULL */
    struct file_stamp stamp;
    const struct name *cause; /* of a problem; NULL when it is over */
    bool is_implied;          /* by a PATH, whose run it belongs to */
    bool is_outside;          /* see ROLE_OUTSIDE */
};

struct scanner;
typedef void file_change_handler(void *context, const struct file_change *change);

enum watch_mode { WATCH_ONCE, WATCH_BY_POLLING, WATCH_PROMPTLY };

struct scan_paths {
    const char *const *at;
    size_t count;
    bool are_among_others; /* so the names of runs start with their PATH, even if there is only one */
};

/* It starts with a sweep. */
struct scanner *scanner_create(struct scan_paths paths, enum watch_mode mode, file_change_handler *handler,
                               void *context);
/* Waits for the calls that are under way. */
void scanner_destroy(struct scanner *s);
/* The results fd is readable when calls have finished. The events fd is readable when inotify has events, and is -1
 * without inotify. */
int scanner_results_fd(const struct scanner *s);
int scanner_events_fd(const struct scanner *s);
/* Adds a PATH, which need not go on existing. Its runs are named by their paths. */
void scanner_add_path(struct scanner *s, const struct name *path, bool is_outside);
/* Has everything looked at again, and every file reported. */
void scanner_sweep(struct scanner *s);
bool scanner_is_sweeping(const struct scanner *s);
void scanner_take_events(struct scanner *s);
/* Reports what has been found, and starts the calls that are due. Never waits for one. Returns the clock_steady time at
 * which more is due. */
double scanner_poll(struct scanner *s);
