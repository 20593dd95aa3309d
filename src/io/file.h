/* File status and directory listings. Each call may block on a network mount, so the UI thread makes none. */
#pragma once

#include "base/hash.h"

#include <stdbool.h>
#include <stdint.h>

/* Identifies one version of a file. */
struct file_stamp {
    uint64_t device, inode, size;
    int64_t modified_ns, changed_ns;
};

bool file_stamp_equal(const struct file_stamp *a, const struct file_stamp *b);

/* The same for every path to a file, and never 0. */
static inline uint64_t file_key(uint64_t device, uint64_t inode)
{
    return hash_mix(hash_mix(0, device), inode) | 1;
}

/* In Unix time. */
static inline double file_stamp_modified(const struct file_stamp *stamp)
{
    return (double)stamp->modified_ns / 1e9;
}

enum file_type {
    TYPE_UNRESOLVED, /* in a listing: a link, or the file system does not say */
    TYPE_REGULAR,
    TYPE_DIRECTORY,
    TYPE_SPECIAL,
};

struct file_status {
    enum file_type type;
    struct file_stamp stamp;
};

/* These two follow links, and return errno or 0. */
int file_stat(const char *path, struct file_status *out);
int file_stat_open(int fd, struct file_status *out);
bool file_exists(const char *path);
bool file_is_regular(const char *path);
bool file_is_link(const char *path);

/* For reading, without waiting for the writer of a FIFO. If descriptors run short, this and directory_list wait for
 * other threads to close theirs. If none does, the program ends rather than skip files. */
int file_open(const char *path);

/* The name is valid only during the call. */
typedef void directory_visitor(void *context, const char *name, enum file_type type);
/* Visits every entry but "." and "..", in no set order. Returns errno or 0. */
int directory_list(const char *path, directory_visitor *visit, void *context);
