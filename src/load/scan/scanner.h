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
};

struct scanner;
typedef void file_change_handler(void *context, const struct file_change *change);

struct scanner *scanner_create(const char *const *paths, size_t count, bool use_inotify, file_change_handler *handler,
                               void *context);
void scanner_destroy(struct scanner *s);
/* Readable when scanner_poll has news to act on; -1 without inotify. */
int scanner_fd(const struct scanner *s);
/* Looks at whatever is due, or at everything. Returns the clock_steady time at which more is due. */
double scanner_poll(struct scanner *s, bool everything);
