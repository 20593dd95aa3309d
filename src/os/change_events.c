#include "os/change_events.h"

#include <sys/inotify.h>
#include <unistd.h>

int change_events_open(void)
{
    return inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
}

int change_events_watch(int queue, const char *path)
{
    return inotify_add_watch(queue, path, IN_MODIFY | IN_ATTRIB | IN_CREATE | IN_DELETE | IN_MOVE | IN_MOVE_SELF);
}

void change_events_unwatch(int queue, int watch)
{
    inotify_rm_watch(queue, watch);
}

void change_events_take(int queue, change_event_handler *handler, void *context)
{
    enum { MOST_READS = 16 }; /* a busy writer must not keep us here */
    _Alignas(struct inotify_event) char events[16 << 10];
    ssize_t len;
    for (int reads = 0; reads < MOST_READS && (len = read(queue, events, sizeof events)) > 0; reads++) {
        for (size_t at = 0; at < (size_t)len;) {
            const struct inotify_event *const event = (const void *)(events + at);
            handler(context, &(struct change_event){
                                 .watch = event->wd,
                                 .name = event->len ? event->name : NULL,
                                 .changes_listing = event->mask & (IN_CREATE | IN_DELETE | IN_MOVE),
                                 .is_directory = event->mask & IN_ISDIR,
                                 .ends_watch = event->mask & IN_IGNORED,
                                 .overflowed = event->mask & IN_Q_OVERFLOW,
                             });
            at += sizeof *event + event->len;
        }
    }
}
