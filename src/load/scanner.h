/* Finds the files under the PATHs and notices when they change. Polling alone is enough, because network mounts send
 * no events; inotify only makes it prompt. Belongs to one thread. */
#pragma once

#include "base/name.h"
#include "format/source.h"
#include "load/filename.h"

enum sighting_kind { SIGHTING_CHANGED, SIGHTING_GONE, SIGHTING_PROBLEM };

struct sighting {
    enum sighting_kind kind;
    enum file_role role;
    const struct name *path, *run;
    struct file_stamp stamp;
    const struct name *cause; /* of a problem; NULL when it is over */
};

struct scanner;
typedef void sighting_handler(void *context, const struct sighting *sighting);

struct scanner *scanner_create(const char *const *paths, size_t count, bool use_inotify, sighting_handler *handler,
                               void *context);
void scanner_destroy(struct scanner *s);
/* Readable when scanner_poll has news to act on; -1 without inotify. */
int scanner_fd(const struct scanner *s);
/* Looks at whatever is due, or at everything. Returns the clock_steady time at which more is due. */
double scanner_poll(struct scanner *s, bool everything);
