#include "load/monitor/holders.h"

#include <unistd.h>

enum { MOST_PIPES = 4 };
/* A script's commands hold its files too, for a moment each. */
#define BRIEF_SECONDS 1.0

struct holders holders_index(struct process_table *t)
{
    struct holders h = {t};
    VEC_EACH (i, &t->all) {
        struct process *const p = t->all.at[i];
        if (p->inner_pid && p->inner_pid != p->pid)
            list_map_add(&h.inner, (uint64_t)p->inner_pid, p);
        if (strcmp(p->stat.name, "srun") == 0 && !p->stat.is_fork && process_details(t, p)->job_id)
            map_put(&h.sruns, map_key(p->details.job_id), p);
        for (size_t j = 0; p->role != PROCESS_TFTOP && j < p->files.len; j++) {
            const struct open_file *const file = &p->files.at[j];
            if (file->kind == OPEN_FILE || (file->kind == OPEN_PIPE && file->fd != STDIN_FILENO))
                list_map_add(&h.writers, file->key, p);
            else if (file->kind == OPEN_PIPE && p->role == PROCESS_RELAY)
                map_put(&h.readers, file->key, p);
        }
    }
    return h;
}

void holders_free(struct holders *h)
{
    list_map_free(&h->writers);
    list_map_free(&h->inner);
    map_free(&h->readers);
    map_free(&h->sruns);
}

static const struct open_file *file_of(const struct process *p, uint64_t key)
{
    VEC_EACH (i, &p->files)
        if (p->files.at[i].key == key)
            return &p->files.at[i];
    return NULL;
}

static void list_writers(const struct holders *h, uint64_t key, int pipes, process_list *out)
{
    const pointer_list *const list = map_get(&h->writers, key);
    for (size_t i = 0; list && i < list->len; i++) {
        struct process *p = list->at[i];
        const struct open_file *const input = process_stream(p, STDIN_FILENO);
        if (p->role == PROCESS_RELAY && input && input->kind == OPEN_PIPE && pipes < MOST_PIPES)
            list_writers(h, input->key, pipes + 1, out);
        /* An orphaned helper has been adopted by a process that does not have its files open. */
        p = p->role != PROCESS_HELPER ? p : p->stat.parent > 1 ? process_parent(h->table, p) : NULL;
        if (p && p->role <= PROCESS_SHELL)
            VEC_PUSH(out, p);
    }
}

static bool is_lasting_program(const struct holders *h, const struct process *p)
{
    return p->role == PROCESS_PROGRAM && h->table->now - p->started_at > BRIEF_SECONDS;
}

static bool comes_first(const struct holders *h, const struct process *a, const struct process *b)
{
    if (is_lasting_program(h, a) != is_lasting_program(h, b))
        return is_lasting_program(h, a);
    return a->stat.start != b->stat.start ? a->stat.start < b->stat.start : a->pid < b->pid;
}

static struct process *first_living(const struct holders *h, const process_list *writers)
{
    size_t first = writers->len;
    VEC_EACH (i, writers)
        if ((first == writers->len || comes_first(h, writers->at[i], writers->at[first])) &&
            process_sample(h->table, writers->at[i]))
            first = i;
    return first < writers->len ? writers->at[first] : NULL;
}

static bool has_other_program(const struct holders *h, const process_list *writers, int32_t pid)
{
    VEC_EACH (i, writers)
        if (is_lasting_program(h, writers->at[i]) && !process_is_within(h->table, writers->at[i], pid) &&
            process_sample(h->table, writers->at[i]))
            return true;
    return false;
}

struct holding holder_of(const struct holders *h, uint64_t key)
{
    const pointer_list *const direct = map_get(&h->writers, key);
    if (!direct)
        return (struct holding){0};
    struct holding found = {.file = file_of(direct->at[0], key)};
    process_list writers = {0};
    list_writers(h, key, 0, &writers);
    found.process = first_living(h, &writers);
    found.is_shared = found.process && has_other_program(h, &writers, found.process->pid);
    VEC_FREE(&writers);
    return found;
}

/* tee's own file, or else where its output goes. It has inherited any file that the job has too. */
static const struct open_file *output_of_relay(const struct process *relay, const struct process *job)
{
    for (size_t i = 0; strcmp(relay->stat.name, "tee") == 0 && i < relay->files.len; i++) {
        const struct open_file *const file = &relay->files.at[i];
        if (file->kind == OPEN_FILE && file->fd > STDERR_FILENO && !file_of(job, file->key))
            return file;
    }
    return process_stream(relay, STDOUT_FILENO);
}

const struct open_file *stream_destination(const struct holders *h, struct process *p, int fd)
{
    const struct open_file *file = process_stream(p, fd);
    /* A task's output reaches srun through Slurm's daemon. */
    const struct process *const srun =
        h->sruns.len ? map_get(&h->sruns, map_key(process_details(h->table, p)->job_id)) : NULL;
    if (srun && file && file->kind == OPEN_PIPE && !map_get(&h->readers, file->key))
        file = process_stream(srun, fd);
    for (int pipes = 0; file && file->kind == OPEN_PIPE && pipes < MOST_PIPES; pipes++) {
        const struct process *const relay = map_get(&h->readers, file->key);
        file = relay ? output_of_relay(relay, p) : NULL;
    }
    return file && file->kind == OPEN_FILE ? file : NULL;
}
