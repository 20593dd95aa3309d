#include "load/monitor/job_search.h"

#include "base/limits.h"
#include "base/path.h"
#include "base/words.h"
#include "load/monitor/log_search.h"

#include <math.h>
#include <unistd.h>

enum { LONGEST_REST_SECONDS = 60, LOOKS_IN_LIFE = 8 };

struct candidate {
    double start; /* as in struct proc_stat */
    double due;   /* Unix time */
    bool has_framework, has_logs, has_logger;
    bool is_job;
};

static bool has_framework(struct process_table *t, const struct process *p)
{
    static const char *const libraries[] = {"/libtorch",  "/libtensorflow", "/jaxlib/",     "/libmxnet",
                                            "/libpaddle", "/libxgboost",    "/lib_lightgbm"};
    bool found = process_has_gpu(p);
    if (found || !proc_read(p->pid, "maps", LIMIT_PROC_FILE_BYTES, &t->text))
        return found;
    for (size_t i = 0; !found && i < COUNT_OF(libraries); i++)
        found = bytes_has(buffer_bytes(&t->text), libraries[i]);
    return found;
}

static bool is_given(const struct job_search *s, struct bytes path)
{
    for (; path.len > 1; path = path_parent(path))
        if (map_get(&s->given, map_key(name_find(path))))
            return true;
    return false;
}

/* What lies under tftop's own directory is named from there. */
static void give(struct job_search *s, const struct name *path)
{
    if (is_given(s, name_bytes(path)))
        return;
    map_put_const(&s->given, map_key(path), path);
    const struct bytes here = path_trim(bytes_of(s->own_directory ? s->own_directory : ""));
    const bool is_under = here.len && path->len > here.len && path_is_within(name_bytes(path), here);
    VEC_PUSH(&s->paths, is_under ? name_intern(bytes_from(name_bytes(path), here.len + 1)) : path);
}

static void examine(struct job_search *s, const struct holders *h, struct process *p, struct candidate *c)
{
    name_list logs = {0};
    c->due = s->table.now + fmin((s->table.now - p->started_at) / LOOKS_IN_LIFE, LONGEST_REST_SECONDS);
    c->has_framework = c->has_framework || (p->role == PROCESS_PROGRAM && has_framework(&s->table, p));
    c->has_logger = log_search(h, p, c->has_framework, &logs) || c->has_logger;
    c->has_logs = c->has_logs || logs.len;
    c->is_job = c->has_logs || (c->has_framework && !process_details(&s->table, p)->is_interactive &&
                                !text_mentions(bytes_of(p->stat.name), "tensorboard"));
    VEC_EACH (i, &logs)
        give(s, logs.at[i]);
    VEC_FREE(&logs);
}

/* Ranks, workers and helpers are part of the job above them. */
static struct candidate *topmost_job(const struct job_search *s, const struct process *p)
{
    struct candidate *top = NULL;
    for (int i = 0; p && i < PROCESS_MOST_ANCESTORS; i++, p = process_parent(&s->table, p)) {
        struct candidate *const c = map_get(&s->candidates, (uint64_t)p->pid);
        top = c && c->is_job ? c : top;
    }
    return top;
}

static void count_jobs(struct job_search *s)
{
    struct map jobs = {0};
    struct map with_logs = {0};
    VEC_EACH (i, &s->table.all) {
        const struct candidate *const c = map_get(&s->candidates, (uint64_t)s->table.all.at[i]->pid);
        struct candidate *const top = c && c->is_job ? topmost_job(s, s->table.all.at[i]) : NULL;
        if (top)
            map_put(&jobs, map_key(top), top);
        if (top && c->has_logs)
            map_put(&with_logs, map_key(top), top);
    }
    s->jobs = (uint32_t)jobs.len;
    s->jobs_without_logs = (uint32_t)(jobs.len - with_logs.len);
    map_free(&jobs);
    map_free(&with_logs);
}

static struct candidate *candidate_for(struct map *earlier, const struct process *p)
{
    struct candidate *c = map_get(earlier, (uint64_t)p->pid);
    if (c && c->start == p->stat.start) {
        map_put(earlier, (uint64_t)p->pid, NULL);
        return c;
    }
    c = xmalloc(sizeof *c);
    *c = (struct candidate){p->stat.start,
                            p->stat.is_kernel_thread || !proc_is_own_users(p->pid) ? (double)INFINITY : 0};
    return c;
}

void job_search_update(struct job_search *s)
{
    struct map earlier = s->candidates;
    s->candidates = (struct map){0};
    s->own_directory = s->own_directory ? s->own_directory : proc_link(getpid(), "cwd");
    process_table_update(&s->table);
    struct holders h = holders_index(&s->table);
    VEC_EACH (i, &s->table.all) {
        struct process *const p = s->table.all.at[i];
        struct candidate *const c = candidate_for(&earlier, p);
        const struct process *const parent = process_parent(&s->table, p);
        const struct candidate *const above = parent ? map_get(&s->candidates, (uint64_t)parent->pid) : NULL;
        /* A job may have dozens of workers that load its data. */
        const bool is_loader =
            p->stat.is_fork && ((above && above->has_logger) || strcmp(p->stat.name, "pt_data_worker") == 0);
        map_put(&s->candidates, (uint64_t)p->pid, c);
        /* One that has just been looked at has its files listed. */
        if (c->due <= s->table.now && p->sampled_at == s->table.now && p->due > 0 && !is_loader &&
            p->role != PROCESS_TFTOP && p->role != PROCESS_RELAY)
            examine(s, &h, p, c);
    }
    holders_free(&h);
    map_free_values(&earlier);
    count_jobs(s);
}

void job_search_free(struct job_search *s)
{
    VEC_FREE(&s->paths);
    process_table_free(&s->table);
    map_free_values(&s->candidates);
    map_free(&s->given);
    free(s->own_directory);
}
