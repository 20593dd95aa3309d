/* A directory that images and clips are saved in. Nothing is overwritten, no link inside it is followed, and nothing
 * is made within a protected directory. One thread uses it at a time. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "io/protected_dirs.h"
#include <stdio.h>

struct save_dir {
    const struct protected_dirs *protected; /* borrowed */
    int fd;
    char *path;
};

/* Opens a directory that the user named, making it and its parents if need be. Close it even on failure. */
bool save_dir_open(struct save_dir *dir, const char *path, const struct protected_dirs *protected, struct error *err);
/* The same for a directory within another, named after text from a log. */
bool save_dir_open_within(struct save_dir *dir, const struct save_dir *parent, struct bytes name, struct error *err);
void save_dir_close(struct save_dir *dir);
/* Sets the error for a path inside a protected directory, and returns false. */
bool save_dir_refuse(const char *path, struct error *err);
/* Takes over the descriptor, and leaves the cause of a failure in errno. */
bool write_and_close(int fd, struct bytes content);

/* Appends text from a log in a form that is safe as one part of a path. */
void save_dir_add_name(struct buffer *out, struct bytes text);
/* Appends the step and sample number, which distinguish an item within its series. */
void save_dir_add_place(struct buffer *out, int64_t step, size_t sample);

struct saved {
    char *path;     /* for the caller to free */
    bool was_there; /* a file of that name already had the same bytes */
};

/* Saves the bytes as STEM.EXT for copy 1 and STEM.N.EXT for later ones, at the first number from `copy` that is free or
 * holds the same bytes. */
bool save_dir_write(const struct save_dir *dir, const char *stem, uint64_t copy, const char *extension,
                    struct bytes content, struct saved *out, struct error *err);

/* Calls `write` on a temporary file and, once that is complete, renames it to the user's `name`, replacing any file of
 * that name. */
bool save_dir_replace(const struct save_dir *dir, const char *name,
                      bool (*write)(FILE *file, const void *context, struct error *err), const void *context,
                      struct error *err);
