/* Who writes to which file, seeing through pipes, shells and helpers. Valid until the table is next updated. */
#pragma once

#include "base/list_map.h"
#include "load/monitor/process_table.h"

struct holders {
    struct process_table *table;
    struct map writers; /* the key of a file or a pipe -> a pointer_list of processes */
    struct map readers; /* the key of a pipe -> a relay that has it as its input */
    struct map inner;   /* a pid within a container -> a pointer_list of processes */
    struct map sruns;   /* the id of a Slurm job -> an srun within it */
};

struct holders holders_index(struct process_table *t);
void holders_free(struct holders *h);

struct holding {
    struct process *process; /* NULL if none is seen */
    const struct open_file *file;
    bool is_shared; /* by programs of which none runs the others */
};

/* The program whose writing reaches the file. It is a shell only if no program has the file open. */
struct holding holder_of(const struct holders *h, uint64_t key);
/* The file to which a process's stream leads; NULL if it leads to none. */
const struct open_file *stream_destination(const struct holders *h, struct process *p, int fd);
