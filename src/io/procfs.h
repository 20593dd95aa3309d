/* Reads /proc. Nothing here asks a file server, but a process that is stuck may hold up a read of its memory, which is
 * where its command, environment and maps are. */
#pragma once

#include "base/buffer.h"
#include "base/vec.h"
#include "io/file.h"

typedef VEC(int32_t) pid_list;

/* False if /proc cannot be listed. */
bool proc_list(pid_list *out);
/* Replaces the buffer's content with the start of /proc/PID/LEAF. */
bool proc_read(int32_t pid, const char *leaf, size_t limit, struct buffer *out);
/* Where the link /proc/PID/LEAF leads, to be freed; NULL if that cannot be seen. */
char *proc_link(int32_t pid, const char *leaf);
bool proc_is_own_users(int32_t pid);
/* Whether a process that ran under this host's name, and is not in /proc, has ended. It may not have if /proc is a
 * container's, and the container has the name of its host. */
bool proc_shows_whole_host(void);

enum { PROC_STAT_BYTES = 1024 };

struct proc_stat {
    char name[16];
    char state;
    int32_t parent;
    bool is_kernel_thread;
    bool is_fork; /* it has not run a program of its own, so it shares its parent's memory */
    uint32_t threads;
    double cpu_seconds;
    double start;    /* in seconds since the machine's */
    double resident; /* in bytes */
};

bool proc_parse_stat(struct bytes text, struct proc_stat *out);
/* In Unix time; NaN if it cannot be seen. */
double proc_started_at(int32_t pid);
/* What follows `label` in text of lines such as "Pss: 12 kB", or with a `separator` of 0, of an environment. */
struct bytes proc_field(struct bytes text, char separator, const char *label);

enum open_kind { OPEN_FILE, OPEN_PIPE, OPEN_TERMINAL, OPEN_GPU };

struct open_file {
    enum open_kind kind;
    int fd;
    uint64_t key; /* see file_key */
    char *path;   /* as the process sees it; NULL but for OPEN_FILE */
    double modified;
    double created; /* 0 if it is not known, or the file is not opened to append */
};

typedef VEC(struct open_file) open_files;

/* Replaces the list with the files that the process has open for writing, its GPUs, and the pipes and terminals of its
 * standard streams. False if they cannot be seen. */
bool proc_open_files(int32_t pid, open_files *out);
void open_files_free(open_files *files);
/* Updates its `modified`. */
void proc_refresh_open_file(int32_t pid, struct open_file *file);
