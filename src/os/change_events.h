/* File change notifications (inotify). Network mounts send none. One thread uses a queue. */
#pragma once

#include <stdbool.h>

struct change_event {
    int watch;
    const char *name;     /* of the entry in a watched directory; NULL if it is about what is watched itself */
    bool changes_listing; /* the entry was created, deleted or moved */
    bool is_directory;
    bool ends_watch;
    bool overflowed; /* events were lost, so anything may have changed */
};

/* The event is valid only during the call. */
typedef void change_event_handler(void *context, const struct change_event *event);

/* A descriptor that is readable while events wait, or -1. Close it as usual. */
int change_events_open(void);
/* Returns the watch, or -1, as at the system's limit on watches. */
int change_events_watch(int queue, const char *path);
void change_events_unwatch(int queue, int watch);
/* Never waits, and leaves some events for the next call if there are very many. */
void change_events_take(int queue, change_event_handler *handler, void *context);
