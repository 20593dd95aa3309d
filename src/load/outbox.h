/* A directory that images and clips are saved in. Nothing is overwritten, no link inside it is followed, and nothing
 * is made within the fence. One thread uses an outbox at a time. */
#pragma once

#include "format/media.h"
#include "load/fence.h"

struct outbox {
    const struct fence *fence; /* borrowed */
    int fd;
    char *path;
};

/* Opens a directory that the user named, making it and its parents if need be. Close it even on failure. */
bool outbox_open(struct outbox *o, const char *path, const struct fence *fence, struct error *err);
/* The same for a directory within another, named after text from a log. */
bool outbox_open_within(struct outbox *o, const struct outbox *parent, struct bytes name, struct error *err);
void outbox_close(struct outbox *o);

/* Appends text from a log in a form that is safe as one part of a path. */
void outbox_add_name(struct buffer *out, struct bytes text);
/* Appends what tells an item from the others of its series. */
void outbox_add_place(struct buffer *out, int64_t step, size_t sample);

struct saved {
    char *path;     /* for the caller to free */
    uint64_t copy;  /* the number that the name took */
    bool was_there; /* a file with these very bytes had the name already */
};

/* Saves the item as STEM.EXT for copy 1 and STEM.N.EXT for later ones, at the first number from `copy` that is free or
 * holds the same bytes. */
bool outbox_save(const struct outbox *o, const char *stem, uint64_t copy, const struct media_item *item,
                 struct saved *out, struct error *err);
